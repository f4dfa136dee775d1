"""Scoring a project's own model on its held-out notes, and keeping the scores and the errors."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Final

from pydantic import BaseModel, TypeAdapter

from chartmark.analysis.verdicts import verdicts
from chartmark.core import ChartmarkError, Document, Progress, Split, silent
from chartmark.formats import WriteOptions
from chartmark.metrics import Evaluation, design
from chartmark.metrics.errors import Error, errors_in
from chartmark.metrics.evaluation import Scorer, columns_of
from chartmark.metrics.pairing import pair_up
from chartmark.project.current_model import HELD_OUT, basis, blind_model
from chartmark.project.sample_weights import marked, marks
from chartmark.store import Connection, Store, findings, history, notes, settings
from chartmark.store.doubles import waiting_notes

ERRORS: Final = TypeAdapter(list[Error])


class SplitScores(BaseModel):
    scores: dict[str, Any]
    """As `evaluate --json --tables` prints them."""
    notes: int
    patients: int
    sample_notes: int
    weighted_back: bool
    notices: list[str]


class Assessment(BaseModel):
    time: datetime
    model: str
    """`final`, `live` or `given`."""
    version: str
    recipe: dict[str, str | None]
    lenient: bool
    by: str | None
    columns: list[str]
    """Those that the scores could be given by."""
    splits: dict[str, SplitScores]
    basis: list[object]
    stale: bool = False
    """Whether the model or the held-out annotations have changed since."""


def read_assessment(db: Connection) -> Assessment | None:
    if (stored := findings.load(db, "scores")) is None:
        return None
    found = Assessment.model_validate_json(stored)
    return found.model_copy(update={"stale": found.basis != list(basis(db))})


def _gold(db: Connection, split: Split) -> Iterator[Document]:
    schema, sampled = settings.load(db).schema, marks(db)
    found = (marked(notes.load(db, number), sampled) for number in notes.worked_on(db, split))
    kept = (note for note in found if design.is_random(note) or design.is_sampled(note))
    return (schema.restrict(note) for note in kept if note.reviewed or note.judgements)


def has_gold(db: Connection) -> bool:
    return any(next(_gold(db, split), None) is not None for split in HELD_OUT)


def assess(
    store: Store,
    author: str,
    *,
    lenient: bool = False,
    by: str | None = None,
    writing: WriteOptions | None = None,
    seed: int = 0,
    splits: tuple[Split, ...] = HELD_OUT,
    progress: Progress = silent,
) -> dict[Split, Evaluation]:
    """The scores on each of these splits that has confirmed notes. The history counts the look."""
    with store.reading() as db:
        config, made_from, waiting = settings.load(db), basis(db), waiting_notes(db).values()
        golds = {split: gold for split in splits if (gold := list(_gold(db, split)))}
        unfinished = notes.patients_with_unread_notes(db)
    if not golds and (held := [note for note in waiting if note.split in splits]):
        raise ChartmarkError(
            f"There is nothing to score on yet. Annotated notes that wait for "
            f"{' or '.join(sorted({note.needs for note in held}))}: {len(held):,}."
        )
    if not golds:
        raise ChartmarkError(
            f"No {' or '.join(splits)} note is confirmed yet, so there is nothing to score on. "
            "The queue offers some as you work, and the Scores page at once."
        )
    schema, found, errors = config.schema, dict[Split, Evaluation](), {}
    symmetric = schema.symmetric_labels
    columns = columns_of(note for gold in golds.values() for note in gold)
    with blind_model(store) as (pipeline, model):
        for split, gold in golds.items():
            progress(f"Scoring {split} notes", 0, None)
            predicted = pipeline.pipe(gold, given_entities=not pipeline.entities)
            paired = replace(
                pair_up(gold, map(schema.restrict, predicted), split), unfinished=unfinished
            )
            rows = verdicts(
                gold,
                paired.predicted,
                schema,
                writing or WriteOptions(),
                design.sampled_labels(gold),
            )
            scorer = Scorer(paired, lenient, symmetric=symmetric, verdicts=rows, seed=seed)
            found[split] = scorer.evaluation(by if not found or by in columns_of(gold) else None)
            errors[split] = [e for d in gold for e in errors_in(d, paired.predicted(d), symmetric)]
    assessment = Assessment(
        time=datetime.now(UTC),
        model=model.kind,
        version=pipeline.version,
        recipe={layer: getattr(pipeline.recipe, layer) for layer in pipeline.layers()},
        lenient=lenient,
        by=by,
        columns=[column for column in columns if column != "split"],
        splits={split: _summary(evaluation) for split, evaluation in found.items()},
        basis=list(made_from),
    )
    with store.writing() as db:
        settings.check_no_erasure(db, config.erasures)
        if splits == HELD_OUT:
            findings.keep(db, "scores", assessment.model_dump_json())
            findings.keep(db, "test errors", ERRORS.dump_json(errors.get("test", [])).decode())
            findings.keep(
                db, "validation errors", ERRORS.dump_json(errors.get("validation", [])).decode()
            )
        if "test" in found:
            history.record(db, author, history.SCORED, {"model": pipeline.version})
    return found


def _summary(evaluation: Evaluation) -> SplitScores:
    return SplitScores(
        scores=evaluation.to_json(),
        notes=len(evaluation.notes),
        patients=len({note.patient or (note.id,) for note in evaluation.notes}),
        sample_notes=len(evaluation.sample.notes) if evaluation.sample else 0,
        weighted_back=evaluation.weighted_back,
        notices=evaluation.notices(),
    )
