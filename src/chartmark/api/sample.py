"""`sample`: test notes drawn by stratum, to score an event that a random draw would hardly meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from chartmark.clinical.assertions import denials
from chartmark.core import (
    ChartmarkError,
    Document,
    Progress,
    Schema,
    UsageError,
    silent,
    unknown_name,
)
from chartmark.metrics.planning import Stratum, plans
from chartmark.project.current_model import blind_model
from chartmark.project.sample_weights import reviewed
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Connection, Store, annotations, history, notes, search, settings, strata
from chartmark.store.doubles import Waiting, waiting_notes
from chartmark.store.strata import STRATA

MARGINS: Final = (5, 10, 15, 20)
"""Half-widths of a 95% interval, in points, that a plan is given for."""


@dataclass(frozen=True, slots=True)
class StratumCount:
    name: str
    notes: int
    drawn: int
    reviewed: int
    found: int
    """Reviewed notes that hold the event."""


@dataclass(frozen=True, slots=True)
class Sample:
    labels: list[str]
    keywords: list[str]
    strata: list[StratumCount]
    needed: dict[int, int | None]
    """The notes that each of `MARGINS` needs, or None if all of the test notes are too few."""
    narrowest: float
    """The margin, in points, that all of them would give."""
    waiting: list[Waiting]
    """The drawn notes that are annotated, and count once a second person has been over them."""


def sample(
    project: StrPath,
    labels: Sequence[str] = (),
    *,
    keywords: Sequence[str] = (),
    size: int | None = None,
    author: str | None = None,
    progress: Progress = silent,
) -> Sample | None:
    """Sort the test notes into strata for `labels`, draw `size` notes, or only say how it stands.

    New strata replace any earlier sample; what was annotated for that is kept.
    """
    if keywords and not labels:
        raise UsageError("Keywords sort notes for some labels, so give --label too.")
    author = author or local_user()
    with Store(Path(project)) as store:
        if labels:
            _stratify(store, sorted(set(labels)), list(keywords), author, progress)
        if size is not None:
            with store.writing() as db:
                _draw(db, size, author)
        with store.reading() as db:
            return read_sample(db)


def _holds(note: Document, labels: Sequence[str], schema: Schema) -> bool:
    """Whether it has one of the labels on something that no attribute denies."""
    denying = denials(schema.attributes, ())
    affirmed = {
        entity
        for entity in note.entities
        if not any(value in denying.get(name, ()) for name, value in entity.attributes.items())
    }
    linked = (r for r in note.relations if r.head in affirmed and r.tail in affirmed)
    return any(e.label in labels for e in affirmed) or any(r.label in labels for r in linked)


def _stratify(
    store: Store, labels: list[str], keywords: list[str], author: str, progress: Progress
) -> None:
    with store.reading() as db:
        config = settings.load(db)
        numbers = [row["note"] for row in notes.in_lot_order(db, "test", finished=True)]
    known = (*config.schema.entity_labels, *config.schema.relation_labels)
    for label in set(labels).difference(known):
        raise unknown_name("label", label, known)
    if not numbers:
        raise ChartmarkError("The project has no test notes to sample from.")
    found = dict.fromkeys(numbers, STRATA[2])
    with blind_model(store) as (pipeline, _), store.reading() as db:
        for words in {*keywords, *_names(db, labels)}:
            hits = search.matching(db, words, prefix=words in keywords, split="test")
            found |= dict.fromkeys(hits, STRATA[1])
        if not set(labels) & set(config.schema.relation_labels):
            pipeline.relations = None
        predicted = pipeline.pipe(notes.load(db, number).document.bare() for number in numbers)
        for done, (number, note) in enumerate(zip(numbers, predicted, strict=True)):
            progress("Sorting the test notes", done, len(numbers))
            if _holds(note, labels, config.schema):
                found[number] = STRATA[0]
            elif any(entity.label in labels for entity in note.entities):
                found[number] = STRATA[1]
    with store.writing() as db:
        if not settings.load(db).same_ground(config):
            raise ChartmarkError("The labels or the notes changed meanwhile. Start again.")
        strata.replace(db, found)
        settings.change(db, sample_labels=labels, sample_keywords=keywords, sample_sizes={})
        detail = {"labels": labels, "strata": strata.sizes(db), "model": pipeline.version}
        history.record(db, author, "sort test notes", detail)


def _names(db: Connection, labels: Sequence[str]) -> set[str]:
    """Words that were confirmed with these labels in training notes."""
    numbers = {n for label in labels for n in annotations.training_notes_with(db, label, 200)}
    taught = (notes.load(db, number).without_drafts for number in numbers)
    return {e.quote(d.text).casefold() for d in taught for e in d.entities if e.label in labels}


def _strata(db: Connection) -> dict[str, Stratum]:
    config, sizes = settings.load(db), strata.sizes(db)
    # First guesses: the model is right seven times in ten, and few events have no keyword.
    unseen = 0.1 * max(1, sizes.get(STRATA[0], 0)) / sizes.get(STRATA[2], 1)
    guesses, found = dict(zip(STRATA, (0.7, 0.05, min(unseen, 0.05)), strict=True)), {}
    for name, size in sizes.items():
        done = [
            _holds(n.without_drafts, config.sample_labels, config.schema)
            for n in reviewed(db, config, name)
        ]
        found[name] = Stratum(size, name == STRATA[0], guesses[name], len(done), sum(done))
    return found


def _draw(db: Connection, size: int, author: str) -> None:
    if not (found := _strata(db)):
        raise UsageError("There are no strata to draw from. Name the event first, with --label.")
    for counts, _ in plans(list(found.values())):
        if sum(counts) >= size:
            break
    sizes = dict(zip(found, counts, strict=True))
    settings.change(db, sample_sizes=sizes)
    chances = {name: sizes[name] / stratum.size for name, stratum in found.items()}
    history.record(db, author, "draw sample", {"notes": sizes, "probabilities": chances})


def read_sample(db: Connection) -> Sample | None:
    config = settings.load(db)
    if not (found := _strata(db)):
        return None
    margins = [(sum(counts), 100 * margin) for counts, margin in plans(list(found.values()))]
    sizes = config.sample_sizes.items()
    drawn = {row["note"] for name, size in sizes for row in strata.first(db, name, size, ())}
    return Sample(
        config.sample_labels,
        config.sample_keywords,
        [
            StratumCount(
                name, s.size, min(s.size, config.sample_sizes.get(name, 0)), s.reviewed, s.found
            )
            for name, s in found.items()
        ],
        {goal: next((n for n, margin in margins if margin <= goal), None) for goal in MARGINS},
        round(margins[-1][1], 1),
        [note for number, note in waiting_notes(db).items() if number in drawn],
    )
