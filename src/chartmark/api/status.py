"""`status`: how far a project has come."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from chartmark.project.stopping import Outlook, read_outlook, taught_by_layer
from chartmark.runtime import StrPath
from chartmark.store import Store, annotations, models, settings, tallies, tasks
from chartmark.store.tallies import Acceptance


@dataclass(frozen=True, slots=True)
class Status:
    notes: int
    patients: int
    words: int
    splits: dict[str, int]
    """Notes in each split."""
    complete_notes: int
    confirmed_words: int
    entities: dict[str, int]
    """Confirmed entities for each label in use."""
    relations: dict[str, int]
    taught: dict[str, dict[str, int]]
    """For `entities` and `relations`, the same in training notes alone."""
    tasks: dict[str, int]
    """Tasks in each state."""
    active_seconds: float
    acceptance: list[Acceptance]
    """Confirmed tasks, oldest first, in up to 20 groups of equal size."""
    models: list[dict[str, Any]]
    """The latest 20 versions, newest first."""
    set_aside: list[dict[str, Any]]
    """The latest 200 skipped and flagged tasks."""
    outlook: Outlook | None
    """When to stop, once the workbench has trained a model."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def status(project: StrPath) -> Status:
    with Store(Path(project)) as store:
        return read_status(store)


def read_status(store: Store) -> Status:
    with store.reading() as db:
        schema = settings.load(db).schema
        entities = annotations.confirmed_counts(db, "entity")
        relations = annotations.confirmed_counts(db, "relation")
        return Status(
            **tallies.of_notes(db),
            **tallies.of_tasks(db),
            entities={label: entities.get(label, 0) for label in schema.entity_labels},
            relations={label: relations.get(label, 0) for label in schema.relation_labels},
            taught=taught_by_layer(db),
            acceptance=tallies.acceptance(db, 20),
            models=models.versions(db, 20),
            set_aside=tasks.finished(db, None, ["flagged", "skipped"], 200),
            outlook=read_outlook(db),
        )
