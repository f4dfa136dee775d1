"""Checks on a project's choices that must not wait for the compiled text code to load."""

import re
from typing import Final

from chartmark.core.errors import UsageError

MAX_DISTANCE: Final = 4
"""Sentence boundaries between two related entities."""


def check_language(code: str) -> None:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", code):
        raise UsageError(f"{code!r} is not a language code. Give one such as en, it or es.")
