"""The choices that hold for the whole project."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from chartmark.core import LAYERS, ChartmarkError, Document, Schema
from chartmark.core.schema_file import schema_from_record, schema_to_record
from chartmark.store.database import Connection


@dataclass(frozen=True)
class Settings:
    known: Schema = field(default_factory=Schema)
    """Every label that was ever used, so that a retired one keeps its annotations."""
    retired: Mapping[str, list[str]] = field(default_factory=dict)
    """Names by layer."""
    schema_revision: int = 0
    labels_event: int = 0
    """When a label was last added. Text confirmed before then is worth asking about again."""
    labels_inferred: bool = False
    """Whether the labels are only those that imports used, and nobody has chosen them."""
    terms_revision: int = 0
    term_counts: Mapping[str, int] = field(default_factory=dict)
    language: str = "en"
    distance: int = 1
    guidelines: str = ""
    cues: str = ""
    """The project's own cue list. Empty for the one that comes with its language."""
    priorities: list[str] = field(default_factory=list)
    strategy: str = "auto"
    test_share: float = 0.1
    seed: int = 0
    use_given_model: bool = False
    blind_share: float = 0.15
    """Of the words that the queues hand out, those in test notes. Validation gets half as many."""
    calibration: int = 10
    """In a team, each person's first tasks are annotated twice: this many."""
    double_share: float = 0.1
    """And after them, this share."""
    sample_labels: list[str] = field(default_factory=list)
    sample_keywords: list[str] = field(default_factory=list)
    sample_sizes: Mapping[str, int] = field(default_factory=dict)
    """How many notes are drawn from each stratum."""
    erasures: int = 0
    """Work that began before the last erasure may hold what was erased, and is not stored."""
    scrubbed: int = 0
    """The erasures after which the file has been rewritten."""

    def same_ground(self, earlier: "Settings") -> bool:
        """Whether what was worked out under the earlier settings may still be stored."""
        return (self.schema_revision, self.erasures) == (earlier.schema_revision, earlier.erasures)

    @cached_property
    def schema(self) -> Schema:
        """The labels in use today."""
        return self.known.without(*(self.retired.get(layer, ()) for layer in LAYERS))

    def in_use(self, note: Document) -> Document:
        """The note without what is retired."""
        return self.schema.trim(note) if self.schema != self.known else note


def load(db: Connection) -> Settings:
    return _parsed(tuple(map(tuple, db.execute("SELECT name, value FROM settings"))))


@lru_cache(maxsize=4)
def _parsed(rows: tuple[tuple[str, str], ...]) -> Settings:
    values = {name: json.loads(value) for name, value in rows}
    values["known"] = schema_from_record(values.get("known", {}))
    return Settings(**{f.name: values[f.name] for f in fields(Settings) if f.name in values})


def values(db: Connection) -> dict[str, Any]:
    """Every setting as JSON would give it."""
    config = load(db)
    found = {each.name: getattr(config, each.name) for each in fields(Settings)}
    return found | {"known": schema_to_record(config.known)}


def change(db: Connection, **values: Any) -> None:
    if "known" in values:
        values["known"] = schema_to_record(values["known"])
    db.executemany(
        "REPLACE INTO settings VALUES (?, ?)", [(k, json.dumps(v)) for k, v in values.items()]
    )


def check_no_erasure(db: Connection, erasures: int) -> None:
    """Call it in the transaction that stores what was worked out from notes."""
    if load(db).erasures != erasures:
        raise ChartmarkError("Notes were erased meanwhile, so the result is not kept. Start again.")
