"""Extraction from end to end: beside CRFsuite and a linear SVM, on two workers, and at scale."""

import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import chartmark
from benchmarks.commands import run
from benchmarks.corpora import DDI, path, timed, words
from benchmarks.hospital import hospital
from benchmarks.peers import CrfSuite, LinearSvm
from chartmark import Document
from chartmark.metrics import evaluate

HEADER = ("Measure", "Case", "Result", "Ratio")

COPIES = 5
LONG_NOTES = 12_000
SHORT_NOTES = (100_000, 1_000_000)


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as name:
        model = Path(name, "model")
        chartmark.train(path(DDI.train_path), model)
        for measure in (_one_core, _one_note, _workers, _memory):
            with tempfile.TemporaryDirectory() as folder:
                yield from measure(model, Path(folder, "notes.jsonl"), Path(folder, "out.jsonl"))


def _one_core(model: Path, notes: Path, out: Path) -> Iterator[tuple[str, ...]]:
    """Both read and write JSONL. Only ours also loads its model and keeps a journal."""
    tagger, linker = CrfSuite().fit(DDI.train), LinearSvm().fit(DDI.train)
    raw = [Document(d.id + "+" * n, d.text) for n in range(COPIES) for d in DDI.test]
    chartmark.write(raw, notes, "jsonl")

    def peer() -> object:
        found = linker.predict(tagger.predict(chartmark.read(notes)))
        return chartmark.write(found, out, "jsonl", overwrite=True)

    def ours() -> object:
        return chartmark.extract(model, notes, out, overwrite=True)

    speeds = []
    for name, work in {"CRFsuite and a linear SVM": peer, "`extract`": ours}.items():
        speeds.append(words(raw) / timed(work, 2)[1])
        scores = evaluate(DDI.test, list(islice(chartmark.read(out), len(DDI.test))))
        f1 = f"entity F1 {scores.entities.micro.f1:.3f}, relation {scores.relations.micro.f1:.3f}"
        result = f"{speeds[-1]:,.0f} words a second; {f1}"
        yield "DDI test, one core", name, result, f"{speeds[-1] / speeds[0]:.1f}x"


def _one_note(model: Path, notes: Path, out: Path) -> Iterator[tuple[str, ...]]:
    chartmark.write(hospital(1), notes, "jsonl")
    seconds = min(run("extract", model, notes, "--out", out, "--overwrite")[0] for _ in range(3))
    yield "The whole command", "one note", f"{seconds:.2f} s", ""


def _workers(model: Path, notes: Path, out: Path) -> Iterator[tuple[str, ...]]:
    chartmark.write(hospital(LONG_NOTES), notes, "jsonl")
    times = []
    for workers in (1, 2):
        times.append(run("extract", model, notes, "--out", out, "--workers", workers)[0])
        out.unlink()
        result = f"{times[-1]:.1f} s", f"{times[0] / times[-1]:.2f}x"
        yield f"{LONG_NOTES:,} notes of 1,000 words", f"`--workers {workers}`", *result


def _memory(model: Path, notes: Path, out: Path) -> Iterator[tuple[str, ...]]:
    texts, peaks = [note.text[:80] for note in hospital(10_000, parts=1)], []
    for count in SHORT_NOTES:
        short = (Document(f"n{n}", text) for n, text in enumerate(islice(cycle(texts), count)))
        chartmark.write(short, notes, "jsonl", overwrite=True)
        seconds, megabytes = run("extract", model, notes, "--out", out, "--overwrite")
        peaks.append(megabytes)
        result = f"{megabytes:,.0f} MB in {seconds:.0f} s", f"{megabytes / peaks[0]:.2f}x"
        yield "Peak memory of the largest process", f"{count:,} short notes", *result
