"""A project's labels and guidelines, which travel with its exports to start another."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from pydantic import BaseModel, ValidationError

from chartmark.core import ChartmarkError, InputError, Schema
from chartmark.core.schema_file import schema_from_record, schema_to_record
from chartmark.core.settings import check_settings
from chartmark.formats.common.sidecar import project_record
from chartmark.project.label_changes import adopt_labels
from chartmark.project.sources import project_settings
from chartmark.runtime import StrPath
from chartmark.store import Connection, settings
from chartmark.store.settings import Settings

_CHOICES: Final = ("guidelines", "cues", "language", "distance")
SETUP_SETTINGS: Final = ("known", "retired", "labels_inferred", *_CHOICES)
"""Those that an import may change."""


@dataclass(frozen=True)
class Setup:
    known: Schema
    retired: dict[str, list[str]] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)


class _Record(BaseModel):
    labels: dict[str, Any]
    retired: dict[str, list[str]] = {}
    guidelines: str = Settings.guidelines
    cues: str = Settings.cues
    language: str = Settings.language
    distance: int = Settings.distance


def setup_record(config: Settings) -> dict[str, Any]:
    choices = {name: getattr(config, name) for name in _CHOICES}
    return {"labels": schema_to_record(config.known), "retired": config.retired, **choices}


def read_setup(source: StrPath) -> Setup | None:
    """That of a project, or of the project that the source was exported from."""
    config = project_settings(source)
    if (found := setup_record(config) if config else project_record(Path(source))) is None:
        return None
    try:
        record = _Record.model_validate(found)
        check_settings(record.language, record.distance)
        if record.cues:
            # Imported here, so that an import of plain notes loads no model.
            from chartmark.clinical.cues import parse_cues

            parse_cues(record.cues)
        choices = {name: getattr(record, name) for name in _CHOICES}
        return Setup(schema_from_record(record.labels), record.retired, choices)
    except (ChartmarkError, ValidationError):
        cause = "The labels and guidelines that came with these notes are damaged"
        raise InputError(source, None, cause, "Export the notes again") from None


def take_setup(db: Connection, setup: Setup, author: str) -> None:
    """Fill in what nobody has chosen yet. Labels that a person chose stay as they are."""
    config = settings.load(db)
    unchosen = config.labels_inferred or not config.known.entities
    if unchosen and setup.known.entities:
        adopt_labels(db, setup.known.union(config.known), setup.retired, author)
    settings.change(
        db,
        **{
            name: value
            for name, value in setup.choices.items()
            if getattr(config, name) == getattr(Settings, name)
            and (unchosen or name == "guidelines")
        },
    )
