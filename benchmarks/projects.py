"""Every command that works on a project, and what every page loads, at two sizes."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from itertools import chain
from pathlib import Path

import chartmark
from benchmarks.commands import run
from benchmarks.hospital import annotated, hospital
from tests.serving import Server

HEADER = ("Command or page", "Seconds", "At 10x", "Peak memory, MB", "At 10x")
NOTES, ANNOTATED = 3000, 100

COMMANDS = {
    "init": "init p.chartmark --schema medication",
    "import": "import p.chartmark notes.jsonl",
    "terms": "terms p.chartmark Drug=terms.txt",
    "status": "status p.chartmark",
    "stats": "stats p.chartmark",
    "train": "train p.chartmark --out model",
    "extract --to tables": "extract model gold.jsonl --out tables --to tables",
    "evaluate": "evaluate p.chartmark --tables",
    "sample": "sample p.chartmark --label ADE --keyword bleed --notes 100",
    "mistakes": "mistakes p.chartmark",
    "agreement": "agreement gold.jsonl second.jsonl",
    "augment": "augment gold.jsonl --terms Drug=terms.txt --out more.jsonl",
    "simulate": "simulate gold.jsonl --test gold.jsonl --task entities --out study --seeds 1",
    "history": "history p.chartmark --out history.csv",
    "report": "report p.chartmark --out report.html",
    "export": "export p.chartmark corpus.jsonl",
    "backup": "backup p.chartmark copy.chartmark",
    "erase": "erase copy.chartmark p7 --yes",
}
PAGES = {
    "Annotate": ("POST /tasks/next", "GET /tasks/recent"),
    "Find": ("GET /notes", "GET /search?q=warfarin"),
    "Dashboard": ("GET /status", "GET /rounds", "GET /training"),
    "Review": ("GET /disputes", "GET /mistakes"),
    "Scores": ("GET /scores", "GET /sample"),
    "Record": ("GET /history", "GET /report"),
    "Team": ("GET /agreement", "GET /users"),
    "Set up": ("GET /project", "GET /schema/usage"),
}


def _prepare(times: int) -> None:
    gold = list(annotated(ANNOTATED * times))
    chartmark.write(gold, "gold.jsonl", "jsonl")
    second = (note.map_entities(lambda e: e if e.start % 10 else None) for note in gold)
    chartmark.write(second, "second.jsonl", "jsonl")
    unsplit = (replace(note, split=None) for note in gold)
    chartmark.write(chain(hospital(NOTES * times), unsplit), "notes.jsonl", "jsonl")
    Path("terms.txt").write_text("".join(f"drug{n}ol\n" for n in range(1000 * times)))


def measures(times: int) -> Iterator[tuple[str, float, float | None]]:
    _prepare(times)
    for name, line in COMMANDS.items():
        yield f"`{name}`", *run(*line.split())
    with Server("p.chartmark") as server:
        server.wait_for(lambda: server.call("GET", "/training")["model"])
        for page, requests in PAGES.items():
            started = time.perf_counter()
            for method, path in map(str.split, requests):
                body = {} if method == "POST" else None
                server.client.request(method, path, json=body).raise_for_status()
            yield page, time.perf_counter() - started, None


def _in_a_new_folder(times: int) -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return list(measures(times))


def rows() -> Iterator[tuple[str, ...]]:
    for usual, large in zip(_in_a_new_folder(1), _in_a_new_folder(10), strict=True):
        memory = ("" if each[2] is None else f"{each[2]:,.0f}" for each in (usual, large))
        yield usual[0], f"{usual[1]:.2f}", f"{large[1]:.2f}", *memory
