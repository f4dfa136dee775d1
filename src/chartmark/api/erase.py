"""`erase`: removing a patient's notes from a project for good."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from chartmark.core import ChartmarkError, UsageError
from chartmark.core.held_out import patient_key
from chartmark.project.erasure import drop_what_was_learned, finish_erasing
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Connection, Store, erasure, history, models, notes, settings
from chartmark.store.database import StorageError
from chartmark.store.notes import NotFoundError


@dataclass(frozen=True, slots=True)
class Erased:
    notes: int
    models: list[str]
    """Which of the `live`, `given` and `final` models go with them."""
    similar: list[str]
    """Patients who stay, though they share a note with this one or have an id that is alike."""
    also: list[str]
    """The patient's other ids, which go too: other spellings, and those with the same notes."""


def erase(
    project: StrPath,
    patient: str | None = None,
    *,
    note: str | None = None,
    keep: Collection[str] = (),
    dry_run: bool = False,
    author: str | None = None,
) -> Erased:
    """Remove a patient's notes, or one note, with all work on them and every model that may have
    learned from them. It cannot be undone, and later imports leave them out.

    The patient's other ids go too, except those to `keep`. With `dry_run`, only say what would go.
    """
    if (patient is None) == (note is None):
        raise UsageError("Name either a patient or, with --note, one note.")
    with Store(Path(project)) as store:
        finish_erasing(store)
        with store.reading() if dry_run else store.writing() as db:
            numbers, result = _concerned(db, patient, note, keep)
            if dry_run:
                return result
            erasure.erase(db, numbers, [patient, *result.also] if patient else [])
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


def _concerned(
    db: Connection, patient: str | None, note: str | None, keep: Collection[str]
) -> tuple[list[int], Erased]:
    same, similar = erasure.other_ids(db, patient) if patient else ([], [])
    numbers = erasure.notes_of(db, patient) if patient else [notes.number_of(db, note or "") or 0]
    if not any(numbers):
        what = f"patient {patient!r}" if patient is not None else f"note {note!r}"
        alike = erasure.spellings(db, patient_key(patient))
        hint = f" Did you mean {' or '.join(map(repr, alike))}?" * bool(alike)
        raise NotFoundError(f"The project has no {what}.{hint}")
    if unknown := set(keep).difference(same, similar):
        raise UsageError(f"{min(unknown)!r} is not one of the other ids that could be kept.")
    also, similar = [x for x in same if x not in keep], similar + [x for x in same if x in keep]
    numbers = sorted({*numbers, *(n for other in also for n in erasure.notes_of(db, other))})
    # Hours may have gone into a final model, and a held-out note is provably not in it.
    taught = any(notes.load(db, number).document.split == "train" for number in numbers)
    kept = {
        "live": models.kept(db, "live"),
        "given": models.kept(db, "given"),
        "final": taught and models.kept(db, "final"),
    }
    going = [name for name, held in kept.items() if held]
    return numbers, Erased(len(numbers), going, similar, also)
