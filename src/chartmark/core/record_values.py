"""Checked values from a JSON record. A wrong one is an error that names its key."""

import math
from collections.abc import Mapping
from typing import Any, Final, TypeVar, cast

from chartmark.core.annotations import FALSE, TRUE, Span
from chartmark.core.errors import InvalidValueError

Record = dict[str, Any]
T = TypeVar("T")

_KINDS: Final = {str: "text", list: "a list", dict: "an object", bool: "true or false"}


def wrong(key: str, value: object, expected: str) -> InvalidValueError:
    if value is None:
        return InvalidValueError(f'"{key}" is missing; it must be {expected}.')
    return InvalidValueError(f'"{key}" must be {expected}, not {_KINDS.get(type(value), value)}.')


def whole_text(value: str, key: str) -> str:
    """JSON can hold half of a UTF-16 pair, which no file can."""
    try:
        value.encode()
    except UnicodeEncodeError as error:
        cause = f'"{key}" holds half of a UTF-16 pair at offset {error.start}; remove it.'
        raise InvalidValueError(cause) from None
    return value


def typed(value: object, kind: type[T], key: str) -> T:
    if not isinstance(value, kind):
        raise wrong(key, value, _KINDS[kind])
    if isinstance(value, str) and not value.isascii():
        whole_text(value, key)
    return cast(T, value)


def as_name(value: object, key: str) -> str:
    # Tables with a blank cell export their whole numbers as 12.0.
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    return typed(value, str, key)


def optional_name(record: Mapping[str, Any], key: str) -> str | None:
    value = record.get(key)
    return None if value is None or value == "" else as_name(value, key)


def listed(record: Mapping[str, Any], key: str) -> list[Any]:
    return [] if record.get(key) is None else typed(record[key], list, key)


def objects(record: Mapping[str, Any], key: str) -> list[Record]:
    items = listed(record, key)
    for item in items:
        if not isinstance(item, dict):
            raise InvalidValueError(f'Each item of "{key}" must be an object.')
    return items


def as_offset(value: object, key: str) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise wrong(key, value, "a whole number")


def as_span(value: object, key: str) -> Span:
    if not isinstance(value, list) or len(value) != 2:
        raise InvalidValueError(f'Each item of "{key}" must be a pair [start, end].')
    return as_offset(value[0], key), as_offset(value[1], key)


def score_in(item: Record) -> float | None:
    score = item.get("score")
    if score is not None and (type(score) not in (int, float) or not math.isfinite(score)):
        raise wrong("score", score, "a number")
    return score


def as_scalar(value: object, key: str) -> str:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return str(value) if isinstance(value, int | float) else typed(value, str, key)


def scalars(record: Mapping[str, Any], key: str) -> dict[str, str]:
    values = {} if record.get(key) is None else typed(record[key], dict, key)
    return {name: as_scalar(v, f"{key}.{name}") for name, v in values.items() if v is not None}


def name_set(item: Record, key: str) -> frozenset[str] | None:
    if item.get(key) is None:
        return None
    return frozenset(typed(name, str, key) for name in listed(item, key))
