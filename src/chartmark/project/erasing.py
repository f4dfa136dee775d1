"""`erase`: removing a patient's notes from a project for good."""

from dataclasses import dataclass
from pathlib import Path

from chartmark.core import ChartmarkError, UsageError
from chartmark.project.sources import StrPath
from chartmark.project.users import local_user
from chartmark.store import (
    Connection,
    Store,
    erasure,
    final_models,
    findings,
    history,
    models,
    notes,
    settings,
)
from chartmark.store.database import StorageError
from chartmark.store.notes import NotFoundError


@dataclass(frozen=True, slots=True)
class Erased:
    notes: int
    models: list[str]
    """Which of the `live`, `given` and `final` models go with them."""
    similar: list[str]
    """Patient ids that differ only in case or zeros. Their notes stay."""


def erase(
    project: StrPath,
    patient: str | None = None,
    *,
    note: str | None = None,
    dry_run: bool = False,
    author: str | None = None,
) -> Erased:
    """Remove a patient's notes, or one note, with all work on them and every model that may have
    learned from them. It cannot be undone, and later imports leave them out.

    With `dry_run`, only say what would go.
    """
    if (patient is None) == (note is None):
        raise UsageError("Name either a patient or, with --note, one note.")
    with Store(Path(project)) as store:
        finish_erasing(store)
        with store.reading() if dry_run else store.writing() as db:
            numbers, result = _concerned(db, patient, note)
            if dry_run:
                return result
            erasure.erase(db, numbers, patient)
            drop_what_was_learned(db, final="final" in result.models)
            models.forget(db, "given")
            settings.change(db, use_given_model=False)
            detail = {"notes": result.notes, "models": result.models}
            history.record(db, author or local_user(), "erase", detail, teaches=True)
        try:
            finish_erasing(store)
        except StorageError as error:
            raise ChartmarkError(
                f"The notes are removed, but traces remain in the file. {error} Put that right, "
                "and the next `erase` or `serve` wipes them."
            ) from None
    return result


def drop_what_was_learned(db: Connection, *, final: bool) -> None:
    """After notes are taken out. Work on them that is under way is not stored either."""
    models.forget(db, "trained")
    findings.forget(db)
    final_models.purge(db, unfinished_only=not final)
    settings.change(db, erasures=settings.load(db).erasures + 1)


def _concerned(db: Connection, patient: str | None, note: str | None) -> tuple[list[int], Erased]:
    similar = erasure.spellings(db, patient) if patient else []
    numbers = erasure.notes_of(db, patient) if patient else [notes.number_of(db, note or "") or 0]
    if not any(numbers):
        what = f"patient {patient!r}" if patient is not None else f"note {note!r}"
        hint = f" Did you mean {' or '.join(map(repr, similar))}?" * bool(similar)
        raise NotFoundError(f"The project has no {what}.{hint}")
    # Hours may have gone into a final model, and a held-out note is provably not in it.
    taught = any(notes.load(db, number).document.split == "train" for number in numbers)
    kept = {
        "live": models.latest(db, "trained"),
        "given": models.latest(db, "given"),
        "final": taught and final_models.details(db),
    }
    return numbers, Erased(len(numbers), [name for name, held in kept.items() if held], similar)


def finish_erasing(store: Store) -> None:
    """Wipe what deleting leaves in the file, unless that is done. A crash may have cut it short."""
    with store.reading() as db:
        config = settings.load(db)
    if config.scrubbed != config.erasures:
        store.scrub()
        with store.writing() as db:
            settings.change(db, scrubbed=config.erasures)
