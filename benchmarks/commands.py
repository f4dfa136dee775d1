"""Wall time and peak memory of whole commands, at the usual size and at ten times that."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chartmark
from benchmarks.corpora import DDI, path

HEADER = ("Command", "Input", "Seconds", "Peak memory, MB")


def run(*arguments: object) -> tuple[float, float]:
    """Seconds, and the most megabytes that any one of the command's processes held."""
    # Linux starts a child's peak at its parent's size, so a small process stands in between.
    meter = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "chartmark", *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-Sc", meter, *command], check=True, capture_output=True)
    return time.perf_counter() - started, int(done.stdout) / 1024


def measure(*arguments: object) -> tuple[str, str]:
    seconds, megabytes = run(*arguments)
    return f"{seconds:.2f}", f"{megabytes:,.0f}"


def rows() -> Iterator[tuple[str, ...]]:
    yield "`--help`", "", *measure("--help")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spanish = (path("ct-ebm-sp/train"), "--language", "es", "--out", folder / "es")
        yield "`train`", "CT-EBM-SP", *measure("train", *spanish)
        for times in (1, 10):
            notes, model, found = (folder / f"{stem}{times}" for stem in ("notes", "model", "out"))
            copies = (replace(d, id=f"{d.id}-{n}") for n in range(times) for d in DDI.train)
            chartmark.write(copies, notes, "jsonl")
            size = "DDI train" if times == 1 else f"DDI train x {times}"
            yield "`stats`", size, *measure("stats", notes)
            yield (
                "`convert --to brat`",
                size,
                *measure("convert", notes, folder / f"brat{times}", "--to", "brat"),
            )
            yield "`train`", size, *measure("train", notes, "--out", model)
            yield "`extract`", size, *measure("extract", folder / "model1", notes, "--out", found)
            yield "`evaluate`", size, *measure("evaluate", notes, found)
