"""Reading and changing a project's settings."""

from typing import Any

from pydantic import Field

from chartmark.clinical.cues import bundled_cues, parse_cues
from chartmark.core import unknown_name
from chartmark.core.messages import Message
from chartmark.core.renaming import Renames
from chartmark.core.schema_file import schema_from_record, schema_to_record
from chartmark.core.settings import check_settings
from chartmark.project.label_changes import change_schema
from chartmark.project.live_model import project_cues
from chartmark.store import Store, annotations, history, search, settings, terms
from chartmark.strategies import STRATEGIES

_NO_LESSON = {"guidelines", "blind_share", "calibration", "double_share"}


class SettingsChange(Message):
    language: str | None = None
    distance: int | None = None
    """Most sentence boundaries between related entities. A passage is one sentence longer."""
    guidelines: str | None = Field(None, max_length=200_000)
    cues: str | None = None
    """The cue list that suggests attributes, as TOML. Empty restores the language's own."""
    priorities: list[str] | None = None
    """Labels that the queue favours."""
    strategy: str | None = None
    """How the queue is chosen."""
    blind_share: float | None = Field(default=None, ge=0, le=0.5)
    """Of the words that the queues hand out, those in test notes. Validation gets half as many."""
    calibration: int | None = Field(default=None, ge=0, le=1000)
    """In a team, each person's first tasks are annotated twice: this many."""
    double_share: float | None = Field(default=None, ge=0, le=1)
    """And after them, this share."""


class NewNames(Message):
    """New names by old name. Names that end up the same are merged."""

    entities: dict[str, str] = Field(default_factory=dict)
    relations: dict[str, str] = Field(default_factory=dict)
    attributes: dict[str, str] = Field(default_factory=dict)


class SchemaChange(Message):
    labels: dict[str, Any]
    """The labels to use, in the shape of a schema file. Any left out are retired."""
    revision: int
    """The `schema_revision` that this change was made from."""
    renames: NewNames = NewNames()
    recheck: bool = False
    """After a merge, ask again about text that was not checked for each part that has marks."""


class Usage(Message):
    """Confirmed annotations by label, retired labels included."""

    entities: dict[str, int]
    relations: dict[str, int]


class ProjectView(Message):
    name: str
    has_notes: bool
    labels: dict[str, Any]
    """The schema in use, in the shape of a schema file."""
    known: dict[str, Any]
    """The same with the retired labels."""
    schema_revision: int
    language: str
    distance: int
    guidelines: str
    cues: str
    """The cue list in use."""
    priorities: list[str]
    strategy: str
    strategies: list[str]
    test_share: float
    blind_share: float
    calibration: int
    double_share: float
    terms: dict[str, int]
    """The size of each label's term list."""
    given_model: bool
    """Whether suggestions still come from the model that the project was given."""


def view_project(store: Store) -> ProjectView:
    with store.reading() as db:
        config = settings.load(db)
        return ProjectView(
            name=store.path.stem,
            has_notes=search.last_number(db) > 0,
            labels=schema_to_record(config.schema),
            known=schema_to_record(config.known),
            schema_revision=config.schema_revision,
            strategies=list(STRATEGIES),
            test_share=config.test_share,
            terms=terms.counts(db),
            given_model=config.use_given_model,
            cues=project_cues(config).source,
            **{
                name: getattr(config, name)
                for name in SettingsChange.model_fields
                if name != "cues"
            },
        )


def change_settings(store: Store, choices: SettingsChange, author: str) -> None:
    check_settings("en" if choices.language is None else choices.language, choices.distance or 0)
    if choices.strategy is not None:
        STRATEGIES.check(choices.strategy)
    with store.writing() as db:
        config = settings.load(db)
        labels = (*config.known.entity_labels, *config.known.relation_labels)
        for label in set(choices.priorities or ()).difference(labels):
            raise unknown_name("label", label, labels)
        given = choices.model_dump(exclude_none=True)
        if cues := given.get("cues"):
            # The language's own list is not stored, so that it follows a change of language.
            usual = not cues.strip() or cues == bundled_cues(config.language).source
            given["cues"] = "" if usual else parse_cues(cues).source
        if values := {k: v for k, v in given.items() if v != getattr(config, k)}:
            settings.change(db, **values)
            history.record(db, author, "settings", values, teaches=not values.keys() <= _NO_LESSON)


def change_labels(store: Store, change: SchemaChange, author: str) -> None:
    schema, renames = schema_from_record(change.labels), Renames(**change.renames.model_dump())
    with store.writing() as db:
        change_schema(db, schema, renames, change.revision, author, recheck=change.recheck)


def label_usage(store: Store) -> Usage:
    with store.reading() as db:
        return Usage(
            entities=annotations.confirmed_counts(db, "entity"),
            relations=annotations.confirmed_counts(db, "relation"),
        )
