"""Labels, attributes and values under names that brat accepts, and back."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import Final

_ACCEPTED: Final = re.compile(r"(?!-+\Z)[A-Za-z0-9_-]+")
_COMMENT: Final = "# chartmark_name "
"""Starts a line of annotation.conf that gives a name as written, and then as it was in JSON."""


class Names:
    """Respells each name the same way every time, and no two alike."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._written = {name: name for name in known if _ACCEPTED.fullmatch(name)}
        self._taken = set(self._written)

    def __call__(self, name: str) -> str:
        if name not in self._written:
            letters = (
                c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
            )
            plain = re.sub(r"[^A-Za-z0-9_-]", "_", "".join(letters))
            choices = (plain if n == 1 else f"{plain}_{n}" for n in count(1))
            free = (x for x in choices if x not in self._taken and _ACCEPTED.fullmatch(x))
            self._written[name] = next(free)
            self._taken.add(self._written[name])
        return self._written[name]

    def comments(self) -> list[str]:
        changed = ((old, new) for old, new in self._written.items() if old != new)
        return [f"{_COMMENT}{new} {json.dumps(old)}" for old, new in changed]


def original_names(lines: Iterable[str]) -> dict[str, str]:
    """From the lines of an annotation.conf, by the name that was written."""
    found = {}
    for line in lines:
        if line.startswith(_COMMENT):
            written, _, quoted = line.removeprefix(_COMMENT).partition(" ")
            with suppress(ValueError):
                found[written] = str(json.loads(quoted))
    return found
