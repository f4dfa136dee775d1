"""Schemas as TOML files, bundled templates and plain records of the same shape."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import product
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Final, TypeVar

from chartmark.core.errors import InputError, InvalidValueError, UsageError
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
    top = _Table(record, "The schema", tuple(_KEYS))
    return Schema(
        tuple(map(_entity, top.entries("entities"))),
        tuple(map(_relation, top.entries("relations"))),
        tuple(map(_attribute, top.entries("attributes"))),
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


class _Table:
    """A table whose values are checked as they are taken, with errors that say which table."""

    def __init__(self, values: object, place: str, keys: tuple[str, ...]) -> None:
        self.place = place
        if not isinstance(values, Mapping):
            raise self.fault(f"must be a table with keys from: {', '.join(keys)}")
        self.values = values
        for key in values:
            if key not in keys:
                raise self.fault(f"has the unknown key {key!r}. Choose from: {', '.join(keys)}")

    def fault(self, what: str) -> InvalidValueError:
        return InvalidValueError(f"{self.place} {what}.")

    def take(self, key: str, kind: type[T], wanted: str) -> T:
        """The key's value, or the empty value of its type where the key is absent."""
        value = self.values.get(key, kind())
        if not isinstance(value, kind):
            raise self.fault(f"needs {wanted} for {key!r}")
        return value

    def text(self, key: str) -> str:
        return self.take(key, str, "text in quotes")

    def flag(self, key: str) -> bool:
        return self.take(key, bool, "true or false, without quotes,")

    def names(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        names = [value] if isinstance(value, str) else value
        if not _are_names(names):
            raise self.fault(f"needs a name in quotes, or a list of them, for {key!r}")
        return tuple(dict.fromkeys(names))

    def entries(self, section: str) -> Iterator["_Table"]:
        wanted = f"a list, or tables headed [[{section}]] that each have a name,"
        for number, entry in enumerate(self.take(section, list, wanted), 1):
            values = {"name": entry} if isinstance(entry, str) else entry
            name = values.get("name") if isinstance(values, Mapping) else None
            place = f"Entry {number} of {section}" + (f" ({name!r})" if name else "")
            table = _Table(values, place, _KEYS[section])
            if not table.text("name").strip():
                raise table.fault("needs a name")
            yield table


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(x, str) and x.strip() for x in value)


def _entity(table: _Table) -> EntityType:
    colour, key = table.text("colour"), table.text("key")
    if colour and not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", colour):
        raise table.fault("needs a hex code such as \"#332288\" for 'colour'")
    if len(key) > 1:
        raise table.fault("needs a single character for 'key'")
    return EntityType(
        table.text("name"),
        table.text("description"),
        colour or None,
        key or None,
        table.flag("head"),
    )


def _relation(table: _Table) -> RelationType:
    return RelationType(
        table.text("name"), _arguments(table), table.flag("symmetric"), table.text("description")
    )


def _arguments(table: _Table) -> tuple[tuple[str, str], ...]:
    heads, tails = table.names("from"), table.names("to")
    if "arguments" not in table.values:
        if not (heads and tails):
            raise table.fault("needs the labels it links: both 'from' and 'to', or 'arguments'")
        return tuple(product(heads, tails))
    if heads or tails:
        raise table.fault("takes either 'from' and 'to', or 'arguments', not both")
    pairs = table.values["arguments"]
    if not (isinstance(pairs, list) and all(_are_names(p) and len(p) == 2 for p in pairs)):
        raise table.fault("""needs pairs such as [["Dose", "Drug"]] for 'arguments'""")
    return tuple((head, tail) for head, tail in pairs)


def _attribute(table: _Table) -> AttributeType:
    return AttributeType(
        table.text("name"), table.names("labels"), table.names("values"), table.text("description")
    )
