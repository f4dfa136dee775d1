"""Schemas as TOML files, bundled templates and plain records of the same shape."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from itertools import product
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Final, TypeVar

from chartmark.core.errors import InputError, InvalidValueError, UsageError, unknown_name
from chartmark.core.fields import Record, typed, wrong
from chartmark.core.schema import AttributeType, EntityType, RelationType, Schema
from chartmark.core.toml_file import TomlKind

TEMPLATES: Final = ("medication", "n2c2", "made", "ddi", "italian-clinical")

SCHEMA_FILE: Final = TomlKind("schema", 5_000_000)

_KEYS: Final = {
    "entities": ("name", "description", "colour", "key", "head"),
    "relations": ("name", "description", "from", "to", "arguments", "symmetric"),
    "attributes": ("name", "description", "labels", "values"),
}

T = TypeVar("T")


def load_schema(name_or_path: str | PathLike[str]) -> Schema:
    """Read the template of this name, or else the TOML file at this path."""
    name = fspath(name_or_path)
    # The template wins, because a corpus folder is often named after its schema.
    path = Path(__file__).parent / "templates" / f"{name}.toml" if name in TEMPLATES else Path(name)
    if not path.is_file():
        raise UsageError(
            f"{name!r} is neither a schema file nor a template. "
            f"The templates are: {', '.join(TEMPLATES)}."
        )
    schema = SCHEMA_FILE.read(path, lambda text: schema_from_record(SCHEMA_FILE.tables(text)))
    if not schema.entities:
        raise InputError(
            path, None, "The schema has no entity labels", 'Add a line like entities = ["Drug"]'
        )
    return schema


def schema_from_record(record: Mapping[str, Any]) -> Schema:
    """Build a schema from parsed TOML or JSON, refusing unknown keys and wrong types."""
    _check_keys(record, tuple(_KEYS))
    return Schema(
        _entries(record, "entities", _entity),
        _entries(record, "relations", _relation),
        _entries(record, "attributes", _attribute),
    )


def schema_to_record(schema: Schema) -> dict[str, Any]:
    """The schema as values that TOML and JSON can both hold, in order, defaults left out."""
    return {
        section: [
            {
                field.name: _plain(value)
                for field in fields(entry)
                if (value := getattr(entry, field.name)) != field.default
            }
            for entry in getattr(schema, section)
        ]
        for section in _KEYS
    }


def _plain(value: object) -> object:
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _check_keys(table: object, keys: tuple[str, ...]) -> None:
    if not isinstance(table, Mapping):
        raise InvalidValueError(f"It must be a table with keys from: {', '.join(keys)}.")
    for key in table:
        if key not in keys:
            raise InvalidValueError(str(unknown_name("key", key, keys)))


def _entries(record: Mapping[str, Any], section: str, make: Callable[[Record], T]) -> tuple[T, ...]:
    if not isinstance(listed := record.get(section, []), list):
        wanted = f"a list, or tables headed [[{section}]] that each have a name"
        raise wrong(section, listed, wanted)
    found = []
    for number, entry in enumerate(listed, 1):
        table = {"name": entry} if isinstance(entry, str) else entry
        try:
            _check_keys(table, _KEYS[section])
            if not _text(table, "name").strip():
                raise InvalidValueError("It needs a name.")
            found.append(make(table))
        except InvalidValueError as error:
            name = f" ({table['name']!r})" if isinstance(table, Mapping) and "name" in table else ""
            raise InvalidValueError(f"Entry {number} of {section}{name}: {error}") from None
    return tuple(found)


def _text(table: Record, key: str) -> str:
    return typed(table.get(key, ""), str, key)


def _flag(table: Record, key: str) -> bool:
    return typed(table.get(key, False), bool, key)


def _names(table: Record, key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not _are_names(names := [value] if isinstance(value, str) else value):
        raise InvalidValueError(f'"{key}" must be a name in quotes, or a list of them.')
    return tuple(dict.fromkeys(names))


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(x, str) and x.strip() for x in value)


def _entity(table: Record) -> EntityType:
    colour, key = _text(table, "colour"), _text(table, "key")
    if colour and not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", colour):
        raise InvalidValueError('"colour" must be a hex code such as "#332288".')
    if len(key) > 1:
        raise InvalidValueError('"key" must be a single character.')
    description, head = _text(table, "description"), _flag(table, "head")
    return EntityType(table["name"], description, colour or None, key or None, head)


def _relation(table: Record) -> RelationType:
    symmetric = _flag(table, "symmetric")
    return RelationType(table["name"], _arguments(table), symmetric, _text(table, "description"))


def _arguments(table: Record) -> tuple[tuple[str, str], ...]:
    heads, tails = _names(table, "from"), _names(table, "to")
    if "arguments" not in table:
        if not (heads and tails):
            raise InvalidValueError(
                "It needs the labels it links: 'from' and 'to', or 'arguments'."
            )
        return tuple(product(heads, tails))
    if heads or tails:
        raise InvalidValueError("It takes either 'from' and 'to', or 'arguments', not both.")
    pairs = table["arguments"]
    if not (isinstance(pairs, list) and all(_are_names(p) and len(p) == 2 for p in pairs)):
        raise InvalidValueError('"arguments" needs pairs such as [["Dose", "Drug"]].')
    return tuple((head, tail) for head, tail in pairs)


def _attribute(table: Record) -> AttributeType:
    labels, values = _names(table, "labels"), _names(table, "values")
    return AttributeType(table["name"], labels, values, _text(table, "description"))
