"""Checks on a project's settings that must not wait for the compiled text code to load."""

import re
from typing import Final

from chartmark.core.errors import UsageError

MAX_DISTANCE: Final = 4
"""Sentence boundaries between two related entities."""


def check_settings(language: str = "en", distance: int = 0, test_share: float = 0) -> None:
    check_language(language)
    if not 0 <= distance <= MAX_DISTANCE:
        raise UsageError(f"The sentence distance must be from 0 to {MAX_DISTANCE}.")
    if not 0 <= test_share <= 0.5:
        raise UsageError("--test-share must be from 0 to 0.5, as 0.1 for a tenth of the patients.")


def check_language(code: str) -> None:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", code):
        raise UsageError(f"{code!r} is not a language code. Give one such as en, it or es.")
