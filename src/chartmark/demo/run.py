"""The whole job on the demo notes: simulate, train, extract and score."""

from dataclasses import replace
from pathlib import Path

from chartmark import formats
from chartmark.active.experiment import Experiment
from chartmark.core import ChartmarkError, Progress, silent
from chartmark.demo.corpus import demo_documents
from chartmark.metrics import Evaluation
from chartmark.project.extracting import extract
from chartmark.project.scoring import evaluate
from chartmark.project.simulating import Simulated, simulate
from chartmark.project.training import train

_MARKER = ".chartmark-demo"


def _claim(folder: Path) -> None:
    """The demo replaces its own files, so it must never run among a user's `train.jsonl`."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise ChartmarkError(f"{folder} holds files that the demo did not make. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def run_demo(folder: Path, progress: Progress = silent) -> tuple[Simulated, Evaluation]:
    """Leave the notes, a report, a model and its predictions in the folder."""
    _claim(folder)
    notes = demo_documents()
    held_out = sorted({note.patient or note.id for note in notes})[::5]
    train_path, test_path = folder / "train.jsonl", folder / "test.jsonl"
    for path, split in ((train_path, False), (test_path, True)):
        part = [note for note in notes if ((note.patient or note.id) in held_out) == split]
        marked = (replace(note, split="test" if split else "train") for note in part)
        formats.write(marked, path, "jsonl", overwrite=True)
    experiment = Experiment("both", seeds=3, step=0.1, until=0.8)
    simulated = simulate(
        train_path,
        test_path,
        folder / "simulation",
        experiment,
        schema="medication",
        overwrite=True,
        progress=progress,
    )
    model, predicted = folder / "model", folder / "predicted.jsonl"
    train(train_path, model, schema="medication", overwrite=True, progress=progress)
    extract(model, test_path, predicted, overwrite=True, progress=progress)
    return simulated, evaluate(test_path, predicted)
