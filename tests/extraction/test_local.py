import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from chartmark import ChartmarkError, extract
from chartmark.extraction import local
from tests.extraction.runs import Deadly, assert_a_deadly_note_fails_alone, beside, clean, contents

# Stops for good at the named moment, so that the test can kill it exactly there.
STALLING = """
import itertools, pathlib, sys, time
import chartmark
from chartmark.extraction import running

model, source, out, to, moment = sys.argv[1:]
running.batches = lambda notes: iter(lambda: list(itertools.islice(notes, 3)), [])
moves, replace = [], pathlib.Path.replace

def stall(task, done, total=None):
    if f"{task} {done}" == moment:
        print("stalled", flush=True)
        time.sleep(100)

def move(old, new):
    moves.append(replace(old, new))
    stall("Moved", len(moves))

pathlib.Path.replace = move
workers = 2 if moment.startswith("Extracting") else 1
chartmark.extract(model, source, out, to=to, workers=workers, progress=stall)
"""


def workers():
    return [p for p in psutil.Process().children() if "spawn_main" in " ".join(p.cmdline())]


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("to", ["jsonl", "tables"])
def test_workers_change_no_byte(model, source, out, to):
    seen = set()
    extract(model, source, out, to=to, workers=2, progress=lambda *_: seen.update(workers()))
    assert len(seen) == 2
    assert contents(out) == clean(model, source, to=to)


def test_a_small_source_starts_no_pool(model, source, out, monkeypatch):
    monkeypatch.delattr(local, "worker_pool")
    source.write_bytes(source.read_bytes().splitlines()[0])
    assert extract(model, source, out, workers=8).documents == 1


def test_a_killed_worker_loses_nothing(model, source, out):
    def kill(task, done, total):
        if (task, done) == ("Extracting", 48):
            workers()[0].kill()

    assert extract(model, source, out, workers=2, progress=kill).failed == 0
    assert contents(out) == clean(model, source)


def test_a_note_that_kills_its_worker_fails_alone(model, source, out, monkeypatch):
    assert_a_deadly_note_fails_alone(model, source, out, monkeypatch, workers=2)


def test_workers_that_die_whatever_the_note_end_the_run(model, source, out, monkeypatch):
    monkeypatch.setattr(local, "_annotate", Deadly("every note"))
    with pytest.raises(ChartmarkError, match=r"worker process died\. Run the same command"):
        extract(model, source, out, workers=2)


@pytest.mark.parametrize(
    ("to", "moment"),
    [
        ("jsonl", "Extracting 21"),
        ("jsonl", "Writing 30"),
        ("jsonl", "Moved 1"),
        ("brat", "Moved 50"),
    ],
)
def test_a_killed_run_goes_on(model, source, out, to, moment):
    if to == "brat":
        out.mkdir()  # Its files are then published one by one.
    command = [sys.executable, "-c", STALLING, model, source, out, to, moment]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        try:
            assert run.stdout.readline().strip() == b"stalled"
            children = psutil.Process(run.pid).children()
            with pytest.raises(ChartmarkError, match="Another run"):
                extract(model, source, out, to=to)
        finally:
            run.kill()
    assert len(children) >= 2 or not moment.startswith("Extracting")
    deadline = time.monotonic() + 30
    while any(map(running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert extract(model, source, out, to=to).reused == (21 if "21" in moment else 60)
    assert (contents(out), beside(out)) == (clean(model, source, to=to), ["out"])
