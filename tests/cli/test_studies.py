import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import html

import chartmark
from chartmark.active.learner import Learner
from chartmark.runtime import plugins
from tests.models.notes import note, notes, renamed

LINE = "simulate train.jsonl --test test.jsonl --task relations --seeds 2 --step 0.1 --until 0.3"


@pytest.fixture(autouse=True)
def corpus(command):
    odd = note("Then [zolpex|Drug] eased [itch|Sign] away.", ("causes", 0, 1)).confirmed()
    chartmark.write(notes(20), "train.jsonl", "jsonl")
    chartmark.write([*notes(4, seed=1), *renamed([odd], "odd")], "test.jsonl", "jsonl")


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [row | {"seconds": ""} for row in csv.DictReader(file)]


@pytest.mark.parametrize("options", [{"task": "relations"}, {"task": "both", "unit": "note"}])
@pytest.mark.parametrize("stop", [2, 3])
def test_an_interrupted_study_goes_on_to_the_same_result(options, stop, monkeypatch):
    experiment = chartmark.Experiment(seeds=1, step=0.1, until=0.3, **options)

    def run(out, **more):
        steps = chartmark.simulate("train.jsonl", "test.jsonl", out, experiment, **more).steps
        return [replace(step, seconds=0) for step in steps]

    def interrupt(task, done, total):
        if (task, done) == ("Simulating", stop):
            raise KeyboardInterrupt

    whole, query, asked = run("whole"), Learner.query, []
    with pytest.raises(KeyboardInterrupt):
        run("out", progress=interrupt)
    assert not Path("out/steps.csv").exists()
    assert b"warfarin" not in Path("out/.chartmark-resume").read_bytes()
    monkeypatch.setattr(Learner, "query", lambda *a, **k: asked.append(1) or query(*a, **k))
    assert run("out") == whole
    assert len(asked) == len(whole) - stop
    assert not Path("out/.chartmark-resume").exists()


def test_a_study_that_cannot_start_leaves_nothing(command):
    assert "no spaCy model" in command(
        f"{LINE} --out out --model forest --set parser=lost --workers 1", 1
    )
    assert not Path("out").exists()


def test_steps_from_other_data_are_not_reused(command):
    def interrupt(task, done, total):
        if (task, done) == ("Simulating", 4):
            raise KeyboardInterrupt

    experiment = chartmark.Experiment("relations", seeds=2, step=0.1, until=0.3)
    with pytest.raises(KeyboardInterrupt):
        chartmark.simulate("train.jsonl", "test.jsonl", "out", experiment, progress=interrupt)
    chartmark.write(notes(10), "train.jsonl", "jsonl", overwrite=True)
    command(f"{LINE} --out out")
    assert [row["examples"] for row in table("out/steps.csv")[:2]] == ["30", "3"]


def test_a_study_file_with_workers_gives_what_the_options_give(command):
    command(f"{LINE} --out one --model forest --strategy bald --set trees=9 --set passes=3")
    Path("plans").mkdir()
    Path("plans/study.toml").write_text(
        'train = "../train.jsonl"\ntest = "../test.jsonl"\nout = "two"\ntask = "relations"\n'
        'model = "forest"\nstrategies = ["bald"]\nseeds = 7\nstep = 0.1\nuntil = 0.3\n'
        "[set]\nforest.trees = 9\npasses = 50\n"
    )
    command("simulate plans/study.toml --workers 2 --seeds 2 --set passes=3")
    assert table("plans/two/steps.csv") == table("one/steps.csv")
    one, two = (json.loads(Path(out, "study.json").read_bytes()) for out in ("one", "plans/two"))
    assert one["data"] == two["data"]
    assert one["data"]["train"]["sha256"] != one["data"]["test"]["sha256"]
    assert two["options"]["forest"]["relations"]["trees"] == 9
    assert {"chartmark", "scikit-learn", "python"} < set(two["versions"])
    assert "no spaCy model was named" in Path("one/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("seeds = ", 1, "not valid TOML"),
        ("sedes = 1", 1, "Unknown key 'sedes'"),
        ("seeds = 'many'", 1, "Bad value for 'seeds'"),
        ("model = 'fast'\nmodels = []", 1, "twice"),
        ("train = 'train.jsonl'", 2, "Missing --test"),
    ],
)
def test_a_faulty_study_file_is_named(command, text, status, message):
    Path("study.toml").write_text(text)
    assert message in command("simulate study.toml", status)


def test_each_type_has_its_own_pool_and_the_means_are_weighted(command):
    command(f"{LINE} --out out --per-type --strategy random")
    whole, types = table("out/steps.csv"), table("out/types.csv")
    dose, causes = (
        [row for row in types if row["pool"] == f"relation {x}"] for x in ("dose", "causes")
    )
    assert [rows[0]["examples"] for rows in (whole, dose, causes)] == ["60", "20", "40"]
    for row, a, b in zip(whole, dose, causes, strict=True):
        assert (row["f1:dose"], row["f1:causes"]) == (a["f1"], b["f1"])
        assert float(row["tar"]) == pytest.approx((float(a["tar"]) + 2 * float(b["tar"])) / 3, 1e-4)
        mean = (4 * float(a["f1"]) + 5 * float(b["f1"])) / 9
        assert float(row["weighted_f1"]) == pytest.approx(mean, abs=1e-5)
    page = html.fromstring(Path("out/report.html").read_text("utf-8"))
    assert page.xpath("//table[@class='composition']//tr[th='causes']/td/text()")[::2] == [
        "20",
        "5",
    ]
    names = page.xpath("//table[@class='classes']/tbody/tr/th/text()")
    assert names == ["causes", "dose", "Detection", "Micro", "Macro", "Weighted"]


def test_the_documented_plug_in_runs_in_workers_and_saves_a_model(command, monkeypatch):
    page = Path(__file__).parents[2] / "docs/plug-ins.md"
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert [len(example.splitlines()) < 30 for example in examples] == [True, True]
    Path("mine.py").write_text("\n".join(examples))
    monkeypatch.setenv(plugins.VARIABLE, "")
    for registry in (chartmark.STRATEGIES, chartmark.RELATION_MODELS):
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    assert "no such plug-in" in command(f"--plugin lost.py {LINE} --out out", 1)
    mine = "--model label-prior --strategy cheap-doubt --strategy batch-bald"
    command(f"--plugin mine.py {LINE} --out out {mine} --workers 2")
    rows = table("out/steps.csv")
    assert [row["strategy"] for row in rows].count("cheap-doubt") == 6
    assert float(rows[0]["f1:dose"]) == 1
    command("train train.jsonl --out model --relations label-prior")
    assert chartmark.load("model")("We started warfarin 5 mg on the ward.").relations
