"""Checked values from a record of JSON or TOML: ours, another tool's or a schema's.

A wrong one is an error that names its key, and never quotes text.
"""

import math
from collections.abc import Mapping
from typing import Any, Final, TypeVar, cast

from chartmark.core.errors import InvalidValueError

Record = dict[str, Any]
T = TypeVar("T")
_KINDS: Final = {str: "text", list: "a list", dict: "an object", bool: "true or false"}


def wrong(key: str, value: object, expected: str) -> InvalidValueError:
    if value is None:
        return InvalidValueError(f'"{key}" is missing; it must be {expected}.')
    return InvalidValueError(f'"{key}" must be {expected}, not {_KINDS.get(type(value), value)}.')


def typed(value: object, kind: type[T], key: str) -> T:
    if not isinstance(value, kind):
        raise wrong(key, value, _KINDS[kind])
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:  # JSON can hold what no file can.
            cause = f'"{key}" holds half of a UTF-16 pair at offset {error.start}; remove it.'
            raise InvalidValueError(cause) from None
    return cast(T, value)


def an_object(value: object, what: str = "The record") -> Record:
    if not isinstance(value, dict):
        raise InvalidValueError(f"{what} must be an object.")
    return value


def as_id(value: object, key: str) -> str:
    # Tables with a blank cell export their whole numbers as 12.0.
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    return typed(value, str, key)


def as_whole(value: object, key: str) -> int:
    if (type(value) is int or (type(value) is float and value.is_integer())) and 0 <= value < 1e12:
        return int(value)
    raise wrong(key, value, "a whole number from 0 up")


def text(record: Mapping[str, Any], key: str) -> str:
    return typed(record.get(key), str, key)


def optional(record: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """The empty value of the kind where the key is absent or null."""
    return kind() if record.get(key) is None else typed(record[key], kind, key)


def optional_id(record: Mapping[str, Any], key: str) -> str | None:
    value = record.get(key)
    return None if value is None or value == "" else as_id(value, key)


def each_object(items: list[Any], key: str) -> list[Record]:
    what = f'Each item of "{key}"'
    return [an_object(item, what) for item in items]


# The rest are for other tools' files, which quote numbers and have any empty value for none.


def whole(record: Mapping[str, Any], key: str) -> int:
    value = record.get(key)
    quoted = isinstance(value, str) and value.isdecimal() and len(value) < 13
    return int(str(value)) if quoted else as_whole(value, key)


def part(record: Mapping[str, Any], key: str) -> Record:
    return typed(record.get(key) or {}, dict, key)


def values(record: Mapping[str, Any], key: str) -> list[Any]:
    return typed(record.get(key) or [], list, key)


def objects(record: Mapping[str, Any], key: str) -> list[Record]:
    return each_object(values(record, key), key)


def name(record: Mapping[str, Any], *keys: str) -> str:
    """The text or number under the first of these keys that has one, or nothing."""
    for key in keys:
        found = record.get(key)
        if isinstance(found, int | float):
            return str(int(found) if type(found) is float and found.is_integer() else found).lower()
        if found:
            return text(record, key)
    return ""


def score(record: Mapping[str, Any]) -> float | None:
    """None unless it is a finite number."""
    found: Any = record.get("score")
    return found if type(found) in (int, float) and -math.inf < found < math.inf else None
