"""`evaluate`: predictions against gold annotations, or a project's model against its test notes."""

from pathlib import Path

from chartmark.core import SPLITS, Progress, UsageError, silent
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.metrics import Evaluation
from chartmark.metrics.design import sampled_labels
from chartmark.metrics.evaluation import Scorer
from chartmark.metrics.pairing import pair_up
from chartmark.project.sources import SchemaSource, declared, read
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Store, history, is_project


def evaluate(
    gold: StrPath,
    predicted: StrPath | None = None,
    *,
    lenient: bool = False,
    split: str = "auto",
    by: str | None = None,
    tables: WriteOptions | None = None,
    seen: StrPath | None = None,
    schema: SchemaSource = None,
    seed: int = 0,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score `predicted` against `gold`, with 95% intervals. Without it, score a project's model.

    By default only the gold's test notes are scored, or else its validation notes, or else all.
    `by` names a column to give the scores by as well. With `tables`, the note and patient tables
    that those options would make are scored too. `reading` describes `gold` and `seen`.
    Labels outside a `schema` are not scored.
    """
    if predicted is None:
        if not is_project(Path(gold)):
            raise UsageError("Name the predictions too. Only a project has a model of its own.")
        if seen or schema or split not in ("auto", *SPLITS[1:]):
            raise UsageError(
                "A project's own model is scored on its test or validation notes, with its own "
                "labels. For --seen, --schema or another --split, name the predictions."
            )
        return _own(Path(gold), lenient, split, by, tables, seed, progress)
    known = declared(gold, schema)[0]
    truth, guesses = read(gold, reading, progress=progress), read(predicted, progress=progress)
    if known and schema is not None:
        truth, guesses = map(known.trim, truth), map(known.trim, guesses)
    paired = pair_up(truth, guesses, split)
    rows = None
    if tables:
        from chartmark.analysis.verdicts import verdicts

        rows = verdicts(paired.gold, paired.predicted, known, tables, sampled_labels(paired.gold))
    found = Scorer(
        paired,
        lenient,
        None if seen is None else read(seen, reading, progress=progress),
        known.symmetric_labels if known else (),
        verdicts=rows,
        seed=seed,
    ).evaluation(by)
    if is_project(Path(gold)) and any(note.split == "test" for note in paired.gold):
        with Store(Path(gold)) as store, store.writing() as db:
            models = sorted({note.predicted or "unnamed" for note in paired.found.values()})
            history.record(db, local_user(), history.SCORED, {"model": ", ".join(models)})
    return found


def _own(
    project: Path,
    lenient: bool,
    split: str,
    by: str | None,
    tables: WriteOptions | None,
    seed: int,
    progress: Progress,
) -> Evaluation:
    from chartmark.project.current_model import HELD_OUT
    from chartmark.project.scores import assess

    splits = tuple(each for each in HELD_OUT if split in ("auto", each))
    with Store(project) as store:
        found = assess(
            store,
            local_user(),
            lenient=lenient,
            by=by,
            writing=tables,
            seed=seed,
            splits=splits,
            progress=progress,
        )
    first = next(iter(found.values()))
    return first if tables else first.without_tables()
