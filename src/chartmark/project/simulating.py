"""`simulate`: an active-learning experiment on a gold corpus, with its report."""

from dataclasses import dataclass
from pathlib import Path

from chartmark.active.experiment import Experiment
from chartmark.active.report import write_report
from chartmark.active.simulation import Simulation
from chartmark.active.steps import Step, write_steps
from chartmark.core import ChartmarkError, LossReport, Progress, infer_schema, silent
from chartmark.formats import ReadOptions, check_destination
from chartmark.formats.destination import publish, staging
from chartmark.project.sources import SchemaSource, StrPath, declared, read
from chartmark.project.training import teaching_notes


@dataclass(frozen=True, slots=True)
class Simulated:
    steps: list[Step]
    loss: LossReport


def simulate(
    train: StrPath,
    test: StrPath,
    out: StrPath,
    experiment: Experiment,
    *,
    schema: SchemaSource = None,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Simulated:
    """Run the experiment, and write `steps.csv` and `report.html` in the folder `out`."""
    folder, loss = Path(out), LossReport()
    check_destination(folder, folder=True, overwrite=overwrite)
    pool = teaching_notes(train, reading, loss, progress)
    scored = list(read(test, reading, loss=loss, progress=progress))
    # One source may hold every split, and be named twice.
    scored = [note for note in scored if note.split == "test"] or scored
    taught = {(note.id, note.text) for note in pool}
    if shared := [note.id for note in scored if (note.id, note.text) in taught]:
        raise ChartmarkError(
            f"{len(shared):,} test notes, such as {shared[0]!r}, are also training notes, "
            "so their scores would mean nothing. Give --test notes of its own."
        )
    known = declared(train, schema)[0] or infer_schema(pool)
    simulation = Simulation(pool, scored, known, experiment)
    partial = len(pool) - len(simulation.gold.documents)
    loss.add("note left out of the pool: only part of it is confirmed", partial)
    steps = []
    for step in simulation.run():
        steps.append(step)
        progress("Simulating", len(steps), simulation.total_steps)
    facts = {
        "Training notes": f"{Path(train).name} ({len(simulation.gold.documents):,})",
        "Test notes": f"{Path(test).name} ({len(scored):,})",
        "Task": f"{experiment.task}, asked by {experiment.asked_by}",
        "Schedule": f"{experiment.step:.1%} of the pool a step, up to {experiment.until:.0%}",
        "Seeds": f"{experiment.seeds}, from {experiment.seed}",
        "Language": experiment.language,
        "Options": ", ".join(f"{k}={v}" for k, v in experiment.settings.items()) or "defaults",
    }
    with staging(folder) as stage:
        write_steps(steps, stage / "steps.csv")
        write_report(steps, stage / "report.html", facts)
        publish([(stage / name, folder / name) for name in ("steps.csv", "report.html")], [], stage)
    return Simulated(steps, loss)
