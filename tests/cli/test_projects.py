import json
import subprocess
import sys
from pathlib import Path

import pytest

import chartmark
from tests.models.notes import notes
from tests.project.projects import suggested


@pytest.fixture
def run(tmp_path, command):
    chartmark.write(notes(8), tmp_path / "notes.jsonl", "jsonl")
    chartmark.init("study", test_share=0)
    return command


def test_from_import_to_a_model_that_starts_another_project(run):
    assert "No model yet" in run("status study")
    assert "Imported 8 notes (8 train)" in run("import study notes.jsonl")
    assert json.loads(run("status study --json"))["relations"] == {"causes": 8, "dose": 8}
    run("backup study copy")
    assert run("export copy out --to brat") == "Wrote 8 notes to out.\n"
    run("train copy --out model")
    run("init next --model model --test-share 0")
    chartmark.write([d.bare() for d in notes(1, seed=1)], Path("new.jsonl"), "jsonl")
    run("import next new.jsonl")
    with chartmark.Workbench("next") as bench:
        assert suggested(bench.next_task())
    assert "With suggestions to review: 8 notes" in run("import next out --as suggestions")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("init study", 1, "already exists"),
        ("init x --schema nope", 2, "templates"),
        ("init x --language english", 2, "language code"),
        ("init x --test-share 10", 2, "--test-share"),
        ("init x --test-share nan", 2, "--test-share"),
        ("init x --distance 9", 2, "distance"),
        ("init x --model notes.jsonl", 1, "not a trained"),
        ("import notes.jsonl study", 1, "not a chartmark project"),
        ("import study missing", 1, "missing"),
        ("status missing", 1, "No such project"),
        ("serve missing --no-browser --port 0", 1, "No such project"),
        ("export notes.jsonl x", 1, "not a chartmark project"),
        ("export study study --overwrite", 1, "the source"),
        ("export study x --to nope", 2, "Choose from"),
        ("backup study notes.jsonl", 1, "--overwrite"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(run, line, status, message):
    before = set(Path().iterdir())
    (error,) = run(line, status).splitlines()
    assert message in error
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    "line", ["init new", "import study notes.jsonl", "status study", "backup study b"]
)
def test_project_commands_do_not_load_the_compiler(run, line):
    command = [sys.executable, "-X", "importtime", "-m", "chartmark", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"sqlite3", "numba"} == {"sqlite3"}


def test_the_demo_opens_with_suggestions_and_keeps_its_work(run, monkeypatch):
    sheets = []

    def serve(project, **_):
        with chartmark.Workbench(project) as bench:
            sheets.append(bench.next_task())

    monkeypatch.setattr(chartmark, "serve", serve, raising=False)
    before = set(Path().iterdir())
    for _ in range(2):
        run("demo --folder .")
    assert suggested(sheets[0])
    assert sheets[0] == sheets[1]
    assert set(Path().iterdir()) == before | {Path("demo.chartmark")}
