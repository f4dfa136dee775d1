"""`undo-import`: taking the latest import out again, while nobody has worked on it."""

from dataclasses import dataclass
from pathlib import Path

from chartmark.core import ChartmarkError
from chartmark.core.schema_file import schema_from_record
from chartmark.project.erasure import drop_what_was_learned, finish_erasing
from chartmark.project.label_changes import adopt_labels
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import (
    Connection,
    Store,
    annotations,
    erasure,
    held_out,
    history,
    imports,
    models,
    notes,
    settings,
)
from chartmark.store.imports import StoredImport
from chartmark.store.notes import NotFoundError

_NO_WORK = ("import", annotations.RELABEL, "task skipped", "undo import")


@dataclass(frozen=True, slots=True)
class LastImport:
    number: int
    time: str
    notes: int
    """Those that it added."""
    annotated: int
    """Notes that the project had already, and that it gave annotations or suggestions."""
    worked_on: int
    """Of all these, those that somebody has worked on since. With any, it cannot be undone."""
    final_model: bool
    """Whether the final model may have learned from it, and would go too."""


def last_import(store: Store) -> LastImport | None:
    with store.reading() as db:
        return _last(db)


def _last(db: Connection) -> LastImport | None:
    if (found := imports.latest(db)) is None:
        return None
    added, annotated, suggested = _parts(db, found)
    others = (annotated | suggested) - added
    worked = history.notes_changed_since(db, found.event, besides=_NO_WORK) & (added | others)
    trained = max(history.occurrences(db, history.KEPT), default=0) > found.event
    final = trained and bool(annotated and models.kept(db, "final"))
    return LastImport(found.number, found.time, len(added), len(others), len(worked), final)


def _parts(db: Connection, found: StoredImport) -> tuple[set[int], set[int], set[int]]:
    return (
        set(imports.notes_of(db, found.number, "note")),
        set(imports.notes_of(db, found.number, "annotations")),
        set(imports.notes_of(db, found.number, "suggestions")),
    )


def undo_import(
    project: StrPath, *, number: int | None = None, dry_run: bool = False, author: str | None = None
) -> LastImport:
    """Remove the notes, annotations, suggestions and labels that the latest import brought.

    With `number`, only if that is still the latest. With `dry_run`, only say what would go.
    """
    with Store(Path(project)) as store:
        with store.reading() if dry_run else store.writing() as db:
            last, found = _last(db), imports.latest(db)
            if not (last and found) or number not in (None, last.number):
                raise NotFoundError("There is no such import left to undo.")
            if last.worked_on:
                raise ChartmarkError(
                    f"The last import cannot be undone: there is work on {last.worked_on:,} of its "
                    "notes. To correct patients or dates, import the notes again."
                )
            if not dry_run:
                _undo(db, found, last, author or local_user())
        finish_erasing(store)
    return last


def _undo(db: Connection, found: StoredImport, last: LastImport, author: str) -> None:
    (added, annotated, suggested), schema = _parts(db, found), settings.load(db).schema
    for number in annotated - added:
        note = notes.load(db, number)
        annotations.save(db, note, note.document.bare(), schema, author, "undo import")
    notes.drop_suggestions(db, suggested)
    erasure.remove(db, sorted(added))
    held_out.withhold_afresh(db)
    drop_what_was_learned(db, final=last.final_model)
    _restore_settings(db, found, author)
    imports.remove(db, found.number)
    history.record(db, author, "undo import", {"notes": last.notes}, teaches=True)


def _restore_settings(db: Connection, found: StoredImport, author: str) -> None:
    """Those that nobody has changed since, and the labels only if nobody can have used them."""
    now = settings.values(db)
    before = {name: old for name, (old, new) in found.settings.items() if now[name] == new}
    labels = {name: before.pop(name, now[name]) for name in ("known", "retired", "labels_inferred")}
    if labels["known"] != now["known"] and not history.notes_changed_since(
        db, found.event, besides=_NO_WORK
    ):
        adopt_labels(db, schema_from_record(labels["known"]), labels["retired"], author)
        before["labels_inferred"] = labels["labels_inferred"]
    settings.change(db, **before)
