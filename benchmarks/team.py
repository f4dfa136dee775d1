"""Twenty annotators on a large project with retraining under way, and then a hundred kills."""

import os
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

import chartmark
from benchmarks.hospital import hospital
from tests.crowd import Crowd
from tests.project.teams import enrol
from tests.serving import Server

HEADER = ("Measure", "Result", "Target")
NOTES = int(os.environ.get("BENCHMARK_NOTES", 100_000))
NAMES = [f"person{number}" for number in range(20)]
SECONDS, KILLS = 120, 100


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        source, project = Path(folder, "notes.jsonl"), Path(folder, "large.chartmark")
        chartmark.write(hospital(NOTES, 2000), source, "jsonl")
        chartmark.init(project, schema="medication")
        chartmark.import_notes(project, source)
        enrol(project, **dict.fromkeys(NAMES, "annotator"))
        yield from load(project)
        yield from kills(project)
        started = time.perf_counter()
        chartmark.erase(project, "p1000")
        yield "Erasing one patient", f"{time.perf_counter() - started:.0f} s", ""


def _one(project: Path, query: str) -> object:
    with closing(sqlite3.connect(project)) as db:
        return db.execute(query).fetchone()[0]


def load(project: Path) -> Iterator[tuple[str, ...]]:
    models = "SELECT count(*) FROM models"
    with Server(project) as server:
        before = server.wait_for(lambda: _one(project, models))
        time.sleep(3)
        with Crowd(server.origin, NAMES, "Reason", 2).working() as crowd:
            time.sleep(SECONDS)
    trained = _one(project, models) - before
    yield f"In {SECONDS} s", f"{len(crowd.acknowledged):,} confirmed, {trained} models trained", ""
    for name, seconds in (
        ("Confirming", crowd.seconds["confirm"]),
        ("The next task", crowd.seconds["next"]),
    ):
        median, slow, worst = 1000 * np.percentile(seconds, (50, 95, 100))
        yield (
            f"{name}: median, 95th percentile, worst",
            f"{median:.0f}, {slow:.0f}, {worst:.0f} ms",
            "200 ms",
        )
    yield "Writes lost, doubled, refused", _audited(crowd, project), "0"


def kills(project: Path) -> Iterator[tuple[str, ...]]:
    rng, server = random.Random(0), Server(project)
    try:
        with Crowd(server.origin, NAMES, "Reason", 2).working() as crowd:
            for _ in range(KILLS):
                goal = len(crowd.acknowledged) + 1
                server.wait_for(lambda goal=goal: len(crowd.acknowledged) >= goal)
                # Every other kill takes the trainer too, which may be storing a model.
                time.sleep(rng.uniform(0, 1.5) if rng.random() < 0.85 else rng.uniform(4, 8))
                server.kill(children=rng.random() < 0.5)
                server = Server(project, server.port)
    finally:
        server.stop()
    name = f"{KILLS} kills among {len(crowd.acknowledged):,} confirmations: lost, doubled, refused"
    yield name, _audited(crowd, project), "0"
    yield "SQLite's integrity check afterwards", str(_one(project, "PRAGMA integrity_check")), "ok"


def _audited(crowd: Crowd, project: Path) -> str:
    return ", ".join(map(str, [*crowd.audit(project), crowd.faults.total(), *crowd.faults]))
