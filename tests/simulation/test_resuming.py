import csv

import pytest

import chartmark
from tests.models.notes import notes, renamed


@pytest.mark.parametrize(
    "options",
    [
        {"task": "relations"},
        {"task": "relations", "per_type": True},
        {"task": "both", "unit": "note"},
    ],
)
def test_the_rule_to_stop_fires_alike_after_an_interruption_at_every_step(options, tmp_path):
    train, test = tmp_path / "train.jsonl", tmp_path / "test.jsonl"
    checked = renamed(notes(10, seed=2), "v", split="validation")
    chartmark.write([*notes(100), *checked], train, "jsonl")
    chartmark.write(notes(4, seed=1), test, "jsonl")
    # The last steps are too close together for each to be a checkpoint.
    grid = {"strategies": ["auto"], "seeds": 1, "step": 0.07, "until": 1, "passive": False}
    experiment, seen = chartmark.Experiment(**grid, **options), {0}

    def interrupt(task, done, total):
        if task == "Simulating" and done not in seen:
            seen.add(done)
            raise KeyboardInterrupt

    def run(out, **more):
        try:
            chartmark.simulate(train, test, tmp_path / out, experiment, **more)
        except KeyboardInterrupt:
            return run(out, **more)
        with (tmp_path / out / "steps.csv").open(encoding="utf-8", newline="") as file:
            return [row | {"seconds": ""} for row in csv.DictReader(file)]

    whole = run("whole")
    assert (whole[0]["stop"], whole[-1]["stop"]) == ("0", "1")
    assert run("broken", progress=interrupt) == whole
    assert len(seen) > len(whole)
