import csv
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import html

import chartmark
from tests.models.notes import note, notes, renamed

LINE = "simulate train.jsonl --out sim --unit note --seeds 1 --strategy random --test test.jsonl"
ODD = "=<b>Sign"


def write(name, documents):
    odd = (
        d.map_entities(lambda e: replace(e, label=ODD) if e.label == "Sign" else e)
        for d in documents
    )
    chartmark.write(odd, f"{name}.jsonl", "jsonl", overwrite=True)


def table(name):
    with Path("sim", name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def report():
    return html.fromstring(Path("sim/report.html").read_text("utf-8"))


@pytest.fixture
def run(command):
    copies = renamed(notes(3, seed=5), "copy", synthetic="0-0")
    write("train", [*notes(12), *renamed(notes(2, seed=2), "v", split="validation"), *copies])
    write("test", notes(4, seed=1))
    wrong = note("We started [warfarin|Dose] on [the ward|Drug].", ("dose", 0, 1)).confirmed()
    write("other", [wrong, *renamed(notes(2, seed=6), "x", synthetic="y")])
    return lambda options, status=0: command(f"{LINE} {options}", status)


def test_rounds_and_a_second_source_are_written_and_reported(run):
    said = run("--test other.jsonl --task both --step 0.25 --until 1 --words-per-minute 60")
    assert "F1 on other.jsonl" in said
    assert "scored on the validation notes" in said

    passive = table("steps.csv")[0]
    assert (passive["examples"], passive["f1"], passive["test2_f1"]) == ("12", "1.0", "0.0")
    assert passive["test2_entity_f1"] == "0.0"
    first, *_, last = rounds = table("rounds.csv")
    assert [row["round"] for row in rounds] == ["1", "2", "3", "4"]
    assert (first["notes"], first[f"entities:{ODD}"], first["corrections"]) == ("3", "6", "24")
    assert float(first["estimated_expert_seconds"]) == int(first["words"]) + 8 * 24
    assert {last[f"entity_{name}"] for name in ("f1", "macro_f1", "weighted_f1", "f1:Drug")} == {
        "1.0"
    }
    assert (first["levelled_off"], last["scored_on"]) == ("0", "validation")

    page = report()
    assert "reading at 60 words a minute, plus 8 seconds" in page.text_content()
    assert len(page.xpath("//table[@class='rounds']/tbody/tr")) == 4
    assert page.xpath("//tfoot//td/text()")[0] == "12"
    assert {ODD, "2. other.jsonl"} <= set(page.xpath("//th/text()"))
    assert "other.jsonl (1)" in page.xpath("//dd/text()")


def test_validation_notes_that_are_test_notes_decide_nothing(run):
    write("test", renamed(notes(2, seed=2), "v"))
    assert "scored on the test notes" in run("--task entities --step 0.5")
    assert [(r["scored_on"], r["levelled_off"]) for r in table("rounds.csv")] == [("test", "")]
    assert "Do not choose a round by them" in report().text_content()

    run("--task entities --step 0.5 --unit passage --overwrite")
    assert sorted(path.name for path in Path("sim").iterdir()) == [
        "report.html",
        "steps.csv",
        "study.json",
    ]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (list(notes(1)), "in other.jsonl, such as '0-0', are also training notes"),
        ([note("A [ward|Place].").confirmed()], "Test source 2 has nothing to score"),
        (renamed(notes(1, seed=3), "x", synthetic="y"), "Test source 2 has nothing to score"),
    ],
)
def test_a_bad_second_source_is_refused(run, other, message):
    write("other", other)
    assert message in run("--task entities --test other.jsonl", 1)
    assert not Path("sim").exists()


def test_python_takes_one_source_or_several(run):
    experiment = chartmark.Experiment("entities", strategies=["random"], seeds=1, step=0.5)
    one = chartmark.simulate("train.jsonl", "test.jsonl", "a", experiment)
    two = chartmark.simulate("train.jsonl", ("test.jsonl", Path("other.jsonl")), "b", experiment)
    assert [step.tests for step in one.steps] == [step.tests[:1] for step in two.steps]
    assert sum(n for reason, n in two.loss.counts.items() if "synthetic" in reason) == 5
    with pytest.raises(chartmark.ChartmarkError, match="at least one"):
        chartmark.simulate("train.jsonl", [], "c", experiment)
