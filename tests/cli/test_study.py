import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

import chartmark
from tests.models.notes import notes, renamed
from tests.project.projects import answer, bare, make
from tests.project.teams import PASSWORD, enrol

TEST = [
    replace(d, patient=f"secret{n}", meta={"Hospital": "AB"[n % 2]})
    for n, d in enumerate(renamed(notes(24, seed=1), "secret", split="test"))
]


@pytest.fixture
def project(tmp_path):
    return make(tmp_path, [*notes(12), *TEST, *bare(notes(6, seed=2))]).name


def test_a_project_is_scored_with_its_own_model(command, project):
    printed = command(f"evaluate {project} --by hospital --tables")
    assert "== hospital = 'A': 12 notes ==" in printed
    assert "Sensitivity" in printed
    assert "too few to tell" in printed
    found = json.loads(command(f"evaluate {project} --json"))
    assert list(found) == ["entities", "attributes", "relations"]
    low, high = found["relations"]["labels"]["dose"]["interval"]
    assert 0.8 < low < high == 1
    assert "No validation note is confirmed" in command(f"evaluate {project} --split validation", 1)
    assert "Name the predictions" in command("evaluate source.jsonl", 2)


def test_sample_and_mistakes(command, project):
    assert "no sample yet" in command(f"sample {project}", 1)
    assert "Choose from: Drug" in command(f"sample {project} --label Bleed", 2)
    assert "model-positive" in command(f"sample {project} --label Sign --notes 10")
    assert json.loads(command(f"sample {project} --json"))["strata"][0]["drawn"] == 10
    assert command(f"mistakes {project} --least 0.99") == "0 likely mistakes.\n"
    assert "“" in command("mistakes source.jsonl --least 0 --top 1")


def test_accounts(command, project, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\r\n" * 3 + "short\n"))
    assert command(f"user add {project} ann") == "Added ann as admin.\n"
    assert command(f"user add {project} bob") == "Added bob as annotator.\n"
    command(f"user password {project} BOB")
    assert "10 to 200 characters" in command(f"user add {project} cy", 2)
    command(f"user role {project} bob reviewer")
    command(f"user remove {project} ann")
    assert "no account named 'ann'" in command(f"user remove {project} ann", 1)
    assert json.loads(command(f"user list {project} --json")) == [
        {"name": "bob", "role": "reviewer"}
    ]


def test_agreement_history_and_report(command, project):
    assert "annotated twice" in command(f"agreement {project}", 1)
    enrol(Path(project), **{"=ann()": "admin", "bob": "annotator"})
    gold = {d.id: d for d in notes(6, seed=2)}
    for name in ("=ann()", "bob"):
        with chartmark.Workbench(project, name) as bench:
            for _ in range(3):
                sheet = bench.next_task()
                bench.save(
                    sheet.task, answer(sheet, gold[sheet.note]).model_copy(update={"seconds": 600})
                )
    assert "=ann() and bob" in command(f"agreement {project}")
    assert (
        json.loads(command(f"agreement {project} --json"))["overall"]["entities"]["overall"][
            "kappa"
        ]
        == 1
    )

    assert "entities +2" in command(f"history {project} --last 1")
    command(f"history {project} --out events.csv")
    with Path("events.csv").open(encoding="utf-8-sig", newline="") as file:
        events = list(csv.DictReader(file))
    assert [int(event["event"]) for event in events] == list(range(1, len(events) + 1))
    assert "'=ann()" in {event["author"] for event in events}
    assert "--overwrite" in command(f"history {project} --out events.csv", 1)
    assert (
        command(f"history {project} --out own.jsonl --author bob --action save")
        == "Wrote 0 events to own.jsonl.\n"
    )

    command(f"report {project} --out report.html")
    page = " ".join(Path("report.html").read_text(encoding="utf-8").split())
    for fact in (
        "2 annotators confirmed 6 tasks in 1.0 hours",
        "3 agreed in full",
        "scored 1 time,",
        "24 test notes of 24 patients",
    ):
        assert fact in page
    assert not any(word in page for word in ("secret", "bob", "warfarin"))


def test_erasing_asks_first(command, project, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    command(f"erase {project} secret0", 1)
    assert chartmark.status(project).notes == 42
    assert "Erased 1 note." in command(f"erase {project} secret0 --yes")
    assert chartmark.status(project).notes == 41
