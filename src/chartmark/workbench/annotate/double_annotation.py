"""Having a text annotated twice: which texts, each person's version, and adopting one."""

import zlib
from dataclasses import replace
from typing import Final

from chartmark.core import FALSE, ChartmarkError, Document, Review
from chartmark.core.coverage import Coverage
from chartmark.core.errors import ForbiddenError
from chartmark.metrics.agreement import shared_reviews
from chartmark.store import (
    Connection,
    annotations,
    doubles,
    history,
    items,
    notes,
    settings,
    tasks,
    users,
)
from chartmark.store.doubles import version_of
from chartmark.store.notes import Note
from chartmark.store.settings import Settings
from chartmark.store.tasks import Queue, StoredTask
from chartmark.workbench.annotate.comparison import Comparison
from chartmark.workbench.annotate.other_tasks import follow

_MOST_ALONE: Final = 20
"""Versions teach nothing until they are settled, so one who works alone gets no more."""
_WHY: Final = "Two people annotate this apart, without suggestions, to measure agreement."


def wanted(db: Connection, task: StoredTask, note: Document, author: str, config: Settings) -> bool:
    """Whether a task that a queue deals should be one of two."""
    if task.double:
        return True
    asked = task.question
    begun = any(r.start < asked.end and asked.start < r.end for r in note.reviewed)
    if begun or task.requested or asked.queue in ("pair", "mistake") or users.count(db) < 2:
        return False
    done, alone = doubles.done_by(db, author)
    if alone >= max(config.calibration, _MOST_ALONE):
        return False
    draw = zlib.crc32(f"{config.seed} {note.id} {asked.start}".encode()) / 2**32
    return done < config.calibration or draw < config.double_share


def begin(db: Connection, task: StoredTask, author: str, config: Settings) -> dict[str, object]:
    """The columns that make a task a version. Its own reason might say what the model expects."""
    first = doubles.done_by(db, author)[0] < config.calibration
    return {
        "double": task.double or doubles.add(db, calibration=first),
        "reason": f"Calibration. {_WHY}" if first else _WHY,
    }


def second_versions(db: Connection, queue: Queue, author: str) -> list[StoredTask]:
    """New tasks for the texts that one other person has taken."""
    return [
        StoredTask(0, replace(other.question, queue=queue), double=other.double)
        for other in doubles.wanting(db, author)
        if queue in ("passage", "note", other.question.queue)
    ]


def as_seen(db: Connection, task: StoredTask, author: str) -> Note:
    """The note that the task edits: the project's, or its author's own version.

    A reviewer may open a version that was put aside, to answer its flag or to finish it.
    """
    if not task.double or task.state == "closed":
        return notes.load(db, task.question.note)
    put_aside = task.state in ("skipped", "flagged") and users.may(db, author, "reviewer")
    if task.author != author and not put_aside:
        raise ForbiddenError("This is another person's version of a text that is annotated twice.")
    return Note(task.question.note, task.revision, version_of(db, task))


def check_not_compared(db: Connection, task: StoredTask) -> None:
    if task.double and (task.state == "closed" or doubles.state(db, task.double) != "open"):
        raise ChartmarkError(
            "The two versions of this text have been compared, so yours can no longer change. "
            "Once they are settled, correct it in the whole note."
        )


def save(db: Connection, task: StoredTask, new: Document, author: str) -> Note:
    revision, number = task.revision + 1, task.question.note
    tasks.update(db, task.number, version=items.pack(new), revision=revision)
    history.record(db, author, "save version", {"task": task.number}, note=number)
    return Note(number, revision, new)


def comparison(db: Connection, number: int) -> Comparison:
    return Comparison(*(version_of(db, task) for task in doubles.versions(db, number)))


def compare_if_complete(db: Connection, number: int, author: str) -> None:
    """Versions that agree need no reviewer."""
    if doubles.state(db, number) == "open" and len(found := doubles.versions(db, number)) == 2:
        both = comparison(db, number)
        if both.differences:
            doubles.close(db, number, "disputed", author)
        else:
            authors = " and ".join(dict.fromkeys(str(task.author) for task in found))
            adopt(db, number, both.merged([], settings.load(db).schema), authors, "agreed")


def adopt(
    db: Connection, number: int, version: Document, author: str, state: doubles.State
) -> None:
    """Make the version the note's own, in place of whatever that has where the version is sure."""
    note = notes.load(db, doubles.versions(db, number)[0].question.note)
    own, settled = {e.key: e for e in version.entities}, Coverage(version)
    kept = note.document.map_entities(
        lambda e: own.get(e.key, None if settled.entity(e.key) else e)
    )
    entities = {entity.key: entity for entity in kept.entities} | own
    relations = {r.key: r for r in kept.relations if not settled.relation(*r.key)}
    relations |= {relation.key: relation for relation in version.relations}
    new = replace(
        kept,
        entities=tuple(entities.values()),
        relations=tuple(relations.values()),
        reviewed=tuple(dict.fromkeys((*kept.reviewed, *version.reviewed))),
    )
    drafts = note.drafts.intersection(items.keys(new)).difference(items.keys(version))
    schema = settings.load(db).schema
    saved = annotations.save(db, note, new, schema, author, f"adopt {state}", drafts)
    doubles.close(db, number, state, author)
    follow(db, note, saved, schema, author)


def check_not_overruled(db: Connection, old: Note, new: Note, author: str) -> None:
    """What two people agreed on, or a reviewer settled, is for a reviewer to change."""
    decided = doubles.decided_in(db, old.number)
    for number in () if not decided or users.may(db, author, "reviewer") else decided:
        reviews = shared_reviews(*(version_of(db, task) for task in doubles.versions(db, number)))
        lost = set(old.document.reviewed).difference(new.document.reviewed)
        if _says(old, reviews) != _says(new, reviews) or any(
            r.start < own.end and own.start < r.end for r in lost for own in reviews
        ):
            raise ForbiddenError(
                "Two people annotated this text and it is settled, so only a reviewer may change "
                "it. Flag it, with a comment."
            )


def _says(note: Note, reviews: tuple[Review, ...]) -> set[object]:
    """The note's confirmed annotations that these reviews cover."""
    work = note.without_drafts
    settled = Coverage(replace(work.bare(), reviewed=reviews))
    return {
        *(e.key for e in work.entities if settled.entity(e.key)),
        *(r.key for r in work.relations if settled.relation(*r.key)),
        *(
            (e.key, name, value)
            for e in work.entities
            for name, value in e.attributes.items()
            if value != FALSE and settled.attribute(e.key, name)
        ),
    }
