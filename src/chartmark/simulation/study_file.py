"""A simulation described in a TOML file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Final

from pydantic import TypeAdapter, ValidationError

from chartmark.core import InputError, UsageError, unknown_name
from chartmark.core.toml_file import TomlKind
from chartmark.runtime import StrPath
from chartmark.simulation.experiment import Experiment

_FILE: Final = TomlKind("study file", 1_000_000)
_TYPES: Final[dict[str, Any]] = {
    "train": str,
    "test": list[str],
    "out": str,
    "schema": str,
    **{field.name: field.type for field in fields(Experiment)},
    "models": list[str],
    "strategies": list[str],
}
_ALIASES: Final = {"model": "models", "strategy": "strategies", "set": "settings"}


@dataclass(frozen=True)
class StudyPlan:
    """The arguments of `simulate`."""

    train: Path
    test: list[Path]
    out: Path
    experiment: Experiment
    schema: str | None = None


def read_study(path: StrPath, **overrides: Any) -> StudyPlan:
    """Paths in the file are relative to it. `overrides` win, and their `settings` are added."""
    values, home = _values(file := Path(path)), file.parent
    values |= {key: home / values[key] for key in ("train", "out") if key in values}
    values["test"] = [home / name for name in values.get("test", ())]
    settings = dict(_flattened(values.get("settings", {})))
    # These are a name unless they are found beside the file.
    for table, keys in ((values, ("schema",)), (settings, ("embeddings", "encoder", "parser"))):
        for key, name in table.items():
            if key.rpartition(".")[2] in keys and (beside := home / str(name)).exists():
                table[key] = str(beside)
    return plan(values | overrides | {"settings": settings | overrides.get("settings", {})})


def plan(given: Mapping[str, Any]) -> StudyPlan:
    for key in ("train", "test", "task", "out"):
        if not given.get(key):
            raise UsageError(f"Missing --{key}. Give it here, or as `{key}` in a study file.")
    own = {field.name: given[field.name] for field in fields(Experiment) if field.name in given}
    return StudyPlan(
        given["train"], given["test"], given["out"], Experiment(**own), given.get("schema")
    )


def _values(file: Path) -> dict[str, Any]:
    values = {}
    for written, value in _FILE.read(file, _FILE.tables).items():
        key = written.lower().replace("-", "_")
        if (key := _ALIASES.get(key, key)) not in _TYPES:
            raise InputError(file, None, str(unknown_name("key", written, _TYPES)))
        if key in values:
            raise InputError(file, None, f"The key {key!r} is given twice")
        listed = _TYPES[key] == list[str] and isinstance(value, str)
        try:
            values[key] = TypeAdapter(_TYPES[key]).validate_python([value] if listed else value)
        except ValidationError as error:
            cause = f"Bad value for {written!r}: {error.errors()[0]['msg']}"
            raise InputError(file, None, cause) from None
    return values


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads `relations.epochs = 3` as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
