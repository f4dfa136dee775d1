"""`simulate`: an active-learning experiment on a gold corpus, with its report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chartmark.core import (
    ChartmarkError,
    Document,
    LossReport,
    Progress,
    UsageError,
    infer_schema,
    silent,
)
from chartmark.core.held_out import HeldOut
from chartmark.formats import ReadOptions
from chartmark.project.sources import SchemaSource, declared, read
from chartmark.project.training_notes import refuse_leaky_embeddings, teaching_notes
from chartmark.runtime import StrPath, as_paths
from chartmark.runtime.outputs import check_destination, staged
from chartmark.simulation.composition import ClassSize, composition
from chartmark.simulation.csv_files import write_rounds, write_steps
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.journal import StepJournal
from chartmark.simulation.report import write_report
from chartmark.simulation.report.headline import study_facts
from chartmark.simulation.steps import Step
from chartmark.simulation.study import Study, overall


@dataclass(frozen=True, slots=True)
class Simulated:
    steps: list[Step]
    loss: LossReport


def simulate(
    train: StrPath,
    test: StrPath | Sequence[StrPath],
    out: StrPath,
    experiment: Experiment,
    *,
    schema: SchemaSource = None,
    reading: ReadOptions | None = None,
    workers: int | None = 1,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Simulated:
    """Run the experiment, and write `report.html` and its data in the folder `out`.

    With several `test` sources, the curves are those of the first. `workers` is the number of
    processes, or None for every core. After an interruption, the same call goes on from there.
    """
    if workers is not None and workers < 1:
        raise UsageError("--workers must be at least 1.")
    folder, loss = Path(out), LossReport()
    sources = as_paths(test)
    if not sources:
        raise UsageError("Name at least one source of test notes.")
    existed = folder.is_dir()
    unfinished = existed and all(path.name.startswith(".chartmark-") for path in folder.iterdir())
    check_destination(folder, folder=True, overwrite=overwrite or unfinished)
    pool = teaching_notes(train, reading, loss, progress, reserved := HeldOut())
    tests = [_test_notes(source, pool, reading, loss, progress) for source in sources]
    tested = HeldOut(_as_test(note) for notes in tests for note in notes if not note.synthetic)
    for note in pool:
        tested.add(note)
    pool = list(tested.others(pool, loss))
    for model in experiment.models:
        refuse_leaky_embeddings(experiment.recipe(model), tested)
    validation = _validation_notes(train, tested, reading, loss) if reserved else []
    known = declared(train, schema)[0] or infer_schema(pool)
    study = Study(pool, tests, known, experiment, validation)
    loss.counts += study.loss.counts
    journal = StepJournal(folder / ".chartmark-resume")
    try:
        parts = study.run(journal, workers, progress)
    except ChartmarkError:
        if not journal.counts():
            journal.path.unlink()
            if not existed:
                folder.rmdir()
        raise
    steps = overall(parts)
    _write(study, steps, parts, Path(train).name, [s.name for s in sources], folder)
    journal.path.unlink()
    return Simulated(steps, loss)


def _write(
    study: Study, steps: list[Step], parts: list[Step], train: str, tests: list[str], folder: Path
) -> None:
    experiment, classes = study.experiment, dict[str, dict[str, ClassSize]]()
    for relation, simulation in study.simulations.items():
        classes |= composition(simulation, f" for {relation}" if relation else "")
    with staged(folder, [folder / "rounds.csv", folder / "types.csv"]) as draft:
        draft.mkdir()
        write_steps(steps, draft / "steps.csv")
        write_report(
            steps,
            draft / "report.html",
            study_facts(train, tests, study),
            sources=tests,
            experiment=experiment,
            composition=classes,
        )
        manifest = json.dumps(study.manifest, indent=2, default=str)
        (draft / "study.json").write_text(manifest + "\n", "utf-8", newline="\n")
        if experiment.asked_by == "note":
            write_rounds(steps, draft / "rounds.csv")
        if experiment.per_type:
            write_steps(parts, draft / "types.csv")


def _test_notes(
    source: StrPath,
    pool: Sequence[Document],
    reading: ReadOptions | None,
    loss: LossReport,
    progress: Progress,
) -> list[Document]:
    scored = list(read(source, reading, loss=loss, progress=progress))
    # One source may hold every split, and be named twice.
    scored = [note for note in scored if note.split == "test"] or scored
    taught = {(note.id, note.text) for note in pool}
    if shared := [note.id for note in scored if (note.id, note.text) in taught]:
        raise ChartmarkError(
            f"{len(shared):,} test notes in {source}, such as {shared[0]!r}, are also training "
            "notes, so their scores would mean nothing. Give --test notes of its own."
        )
    return scored


def _as_test(note: Document) -> Document:
    return replace(note.bare(), split="test")


def _validation_notes(
    train: StrPath, tested: HeldOut, reading: ReadOptions | None, loss: LossReport
) -> list[Document]:
    """Those of the training source, less any test notes: the rule to stop must not see them."""
    found = [note for note in read(train, reading) if note.split == "validation"]
    kept = [note for note in found if not tested.objection(replace(note, split=None))]
    loss.add("validation note used only as a test note: --test has it too", len(found) - len(kept))
    return kept
