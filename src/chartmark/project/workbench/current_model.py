"""Which of a project's models is current: for suggestions, scores, tables and downloads alike."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Literal, NamedTuple

from chartmark.core import Schema, Split
from chartmark.core.renaming import Renames
from chartmark.distant import Dictionary
from chartmark.models import Pipeline
from chartmark.models.adapted import Adapted
from chartmark.project.workbench.knowledge import TermCache, project_cues, stored_pipeline
from chartmark.store import Connection, final_models, history, models, notes, settings
from chartmark.store.settings import Settings

HELD_OUT: Final[tuple[Split, ...]] = ("test", "validation")
Kind = Literal["final", "given", "live"]


@dataclass(frozen=True, slots=True)
class CurrentModel:
    kind: Kind
    name: int | str
    """Its number or, for the final model, the time at which it was trained."""
    event: int
    """Its labels are those of the project after this event."""
    behind: bool = False
    """Whether a live model has yet to learn the latest work."""


def current_model(db: Connection, *, final: bool = True) -> CurrentModel | None:
    """The final model, or else the given one while it is in use, or else the live one.

    Suggestions go without the `final` one, which may be slow.
    """
    if final and (details := final_models.details(db)):
        made = json.loads(details)
        return CurrentModel("final", made["time"], made["event"])
    if settings.load(db).use_given_model and (given := models.latest(db, "given")):
        return CurrentModel("given", given.number, max(history.occurrences(db, history.GIVEN)))
    if live := models.latest(db, "trained"):
        return CurrentModel("live", live.number, live.event, live.event < history.last_lesson(db))
    return None


class Basis(NamedTuple):
    """What scores and tables were made from. Any change shows that they are out of date."""

    model: str | int
    labels: int
    given: bool
    sample: Mapping[str, int]
    test: int
    validation: int


def basis(db: Connection) -> Basis:
    config, model = settings.load(db), final_models.details(db) or history.last_lesson(db)
    edits = [sum(notes.worked_on(db, split).values()) for split in HELD_OUT]
    return Basis(model, config.schema_revision, config.use_given_model, config.sample_sizes, *edits)


def load_quick(db: Connection, model: CurrentModel, project: Path, cache: TermCache) -> Pipeline:
    """A live or a given model, in the project's labels and with its term lists."""
    config, pipeline = settings.load(db), stored_pipeline(db, int(model.name), project)
    renames, terms = history.renames_since(db, model.event), cache.current(db, config)
    if model.kind == "live":
        pipeline.use_cues(project_cues(config))
        # It weighs the lists itself, but only under the names that it learned them by.
        if not renames and set(terms.labels if terms else ()) <= set(pipeline.schema.entity_labels):
            pipeline.use_terms(terms)
            terms = None
    if schema := adapted_schema(pipeline.schema, renames, terms, config):
        pipeline = Adapted(pipeline, schema, renames)
        pipeline.use_terms(terms)
    return pipeline


def adapted_schema(
    own: Schema, renames: Renames, terms: Dictionary | None, config: Settings
) -> Schema | None:
    """The project's labels less the relations that the model lacks, unless it has just those."""
    known = {renames.relations.get(name, name) for name in own.relation_labels}
    links = tuple(relation for relation in config.schema.relations if relation.name in known)
    schema = replace(config.schema, relations=links)
    return schema if renames or terms or schema != own else None
