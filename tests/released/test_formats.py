"""Whatever a released version stored opens whole in this one."""

import json
import shutil
from pathlib import Path

import pytest

import chartmark
from chartmark.project.current_model import write_current
from chartmark.store import database
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import notes, scored
from tests.project.projects import edit, live_model, rows

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def kept(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def within(old, new):
    """Whether the new value is the old one, with perhaps more keys."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_the_present_format_is_frozen_too():
    assert ARCHIVES[-1].stem == f"format-{len(database._migrations())}"


def test_the_project_exports_and_counts_as_it_did(kept):
    chartmark.export(kept / "study.chartmark", kept / "again.jsonl")
    assert (kept / "again.jsonl").read_bytes() == (kept / "corpus.jsonl").read_bytes()
    now = json.loads(json.dumps(chartmark.status(kept / "study.chartmark").to_json()))
    assert within(json.loads((kept / "status.json").read_text()), now)


def test_the_model_and_the_jsonl_read_as_they_did(kept):
    for model in (config.parent for config in kept.glob("*/config.json")):
        found = chartmark.load(model).pipe(chartmark.read(kept / "corpus.jsonl"))
        earlier = "predicted.jsonl" if model.name == "model" else f"{model.name}.jsonl"
        assert scored(found) == scored(chartmark.read(kept / earlier))
    chartmark.convert(kept / "corpus.jsonl", kept / "again.jsonl", "jsonl")
    assert (kept / "again.jsonl").read_bytes() == (kept / "corpus.jsonl").read_bytes()


def test_work_goes_on_where_it_was_left(kept):
    with chartmark.Workbench(kept / "study.chartmark", "ann") as bench:
        finals = rows(bench.store, "SELECT * FROM archives WHERE kind = 'final'")
        assert write_current(bench.store, kept / "now").kind == ("final" if finals else "live")
        for model in (chartmark.load(kept / "now"), live_model(bench.store)):
            assert model(next(notes(1)).text).entities
        (left,) = rows(bench.store, "SELECT task FROM tasks WHERE state = 'open'")
        sheet = bench.next_task()
        assert (sheet.task,) == left
        assert "Sign" in [mark.label for mark in sheet.entities if not mark.suggested]
        bench.save(sheet.task, edit(sheet, "confirm"))
        Trainer(bench.store).step()
        assert rows(bench.store, "PRAGMA integrity_check") == [("ok",)]
        assert not rows(bench.store, "PRAGMA foreign_key_check")
    assert chartmark.evaluate(kept / "study.chartmark").entities.micro.support
