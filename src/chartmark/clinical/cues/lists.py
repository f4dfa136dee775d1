"""Reading and checking a cue list, which is TOML with one table for each kind of cue."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any, Final

from chartmark.core import InvalidValueError
from chartmark.core.toml_file import TomlKind

_FILE: Final = TomlKind("cue list", 200_000)
_MOST_KINDS: Final = 30
_MOST_PHRASES: Final = 20_000
"""In one list, once its braces are multiplied out."""
_MOST_REACH: Final = 50
ROLES: Final = ("before", "after", "answers", "stops", "ignore", "sections")
_BRACES: Final = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Kind:
    """One meaning, such as negation, with its phrases by role."""

    name: str
    names: tuple[str, ...]
    """Other names of attributes or values that it stands for."""
    reach: int
    phrases: Mapping[str, tuple[str, ...]]

    @property
    def empty(self) -> bool:
        return not any(self.phrases[role] for role in ("before", "after", "answers", "sections"))


@dataclass(frozen=True, eq=False)
class Cues:
    source: str = ""
    kinds: tuple[Kind, ...] = ()
    stops: tuple[str, ...] = ()
    joiners: tuple[str, ...] = ()


def bundled_cues(language: str) -> Cues:
    """The list that comes with chartmark for this language, or an empty one."""
    code = re.split("[-_]", language.lower())[0]
    file = files("chartmark.clinical.cues") / f"{code}.toml"
    return parse_cues(file.read_text("utf-8") if file.is_file() else "")


def read_cues(path: Path) -> Cues:
    return _FILE.read(path, parse_cues)


@lru_cache(maxsize=8)
def parse_cues(source: str) -> Cues:
    tables = _FILE.tables(source)
    stops, joiners = (_phrases(tables.pop(key, []), key) for key in ("stops", "joiners"))
    if len(tables) > _MOST_KINDS:
        raise InvalidValueError(f"A cue list may have at most {_MOST_KINDS} kinds of cue.")
    return Cues(source, tuple(_kind(*item) for item in tables.items()), stops, joiners)


def _kind(name: str, table: Any) -> Kind:
    if not isinstance(table, dict):
        raise InvalidValueError(f"In the cue list, put {name!r} under a kind such as [negated].")
    keys = (*ROLES, "reach", "names")
    for key in table.keys() - keys:
        raise InvalidValueError(f"The cues [{name}] have a key {key!r}. Use: {', '.join(keys)}.")
    reach = table.get("reach", 8)
    if type(reach) is not int or not 0 <= reach <= _MOST_REACH:
        raise InvalidValueError(f"{name}.reach must be a whole number from 0 to {_MOST_REACH}.")
    lists = {key: _phrases(table.get(key, []), f"{name}.{key}") for key in (*ROLES, "names")}
    return Kind(name, lists.pop("names"), reach, lists)


def _phrases(given: Any, key: str) -> tuple[str, ...]:
    if not isinstance(given, list) or not all(isinstance(p, str) and len(p) <= 400 for p in given):
        raise InvalidValueError(f'{key} must be a list of short phrases, as ["no", "denies"].')
    found = tuple(islice((one for p in given for one in _spelled_out(p)), _MOST_PHRASES + 1))
    if len(found) > _MOST_PHRASES:
        raise InvalidValueError(f"{key} stands for more than {_MOST_PHRASES:,} phrases.")
    return tuple(filter(str.strip, found))


def _spelled_out(phrase: str) -> Iterator[str]:
    """`sospes{o,a}` stands for `sospeso` and `sospesa`."""
    if braces := _BRACES.search(phrase):
        for option in braces[1].split(","):
            yield from _spelled_out(phrase[: braces.start()] + option + phrase[braces.end() :])
    else:
        yield phrase
