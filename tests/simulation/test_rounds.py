from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from chartmark.active.learner import Learner
from chartmark.active.stopping import levelled_off
from chartmark.core import UsageError
from chartmark.models import Pipeline, Recipe
from chartmark.simulation import replay
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.replay import Simulation
from chartmark.strategies import STRATEGIES
from tests.models.notes import SCHEMA, note, notes, renamed

TRAIN, TEST = list(notes(16)), list(notes(4, seed=1))
WRONG = note("We started [warfarin|Sign] on the ward.", id="v", split="validation").confirmed()


def run(task="both", train=TRAIN, validation=(), **options):
    experiment = Experiment(task, **{"unit": "note", "step": 0.25, "until": 1} | options)
    study = Simulation(train, TEST, SCHEMA, experiment, validation=validation)
    return list(study.active("fast", "random", 0))


@pytest.mark.parametrize(("task", "each"), [("entities", 6), ("relations", 2), ("both", 8)])
def test_the_first_round_is_by_hand_and_later_ones_correct_the_last_model(task, each):
    steps = run(task, words_per_minute=30, seconds_per_correction=5)
    first, *_, last = rounds = [step.round for step in steps]

    assert first.corrections == (4 * each, 0, 0)
    assert sum(last.corrections) < each
    assert np.cumsum([r.words for r in rounds]).tolist() == [step.words for step in steps]
    for step, done in zip(steps, rounds, strict=True):
        assert (done.notes, done.counts["entities"]) == (4, {"Drug": 12, "Dose": 4, "Sign": 8})
        assert done.expert_seconds == 2 * done.words + 5 * sum(done.corrections)
        assert done.unaided_seconds == 2 * done.words + 5 * 4 * each
        assert (done.scored_on, done.scores, done.levelled_off) == ("test", step.tests[0], None)


def test_a_model_is_corrected_before_it_learns_the_notes():
    train = [note(f"Took [{w}|{w}] today.", id=w).confirmed() for w in ("Drug", "Sign")]
    _, second = run("entities", train, step=0.5)
    assert second.round.corrections.added + second.round.corrections.changed == 1


def test_counting_corrections_and_scoring_are_not_timed(monkeypatch):
    ticks, annotate = count(), Pipeline.annotate

    def slow(*arguments):
        for _ in range(100):
            next(ticks)
        return annotate(*arguments)

    monkeypatch.setattr(replay, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(Pipeline, "annotate", slow)
    steps = run("entities", validation=[WRONG], step=0.5)
    assert [(step.seconds, step.round.training_seconds) for step in steps] == [(2, 1), (2, 1)]


def test_rounds_are_scored_on_validation_notes_which_teach_nothing():
    steps, plain = run("entities", validation=[WRONG]), run("entities")
    assert {(s.round.scored_on, s.round.scores["entities"].micro.f1) for s in steps} == {
        ("validation", 0)
    }
    assert [replace(s, seconds=0, round=None) for s in steps] == [
        replace(s, seconds=0, round=None) for s in plain
    ]
    assert run(validation=[WRONG], step=1)[0].round.scored_on == "test"  # It has no relation.


@pytest.mark.parametrize(
    ("f1s", "met"),
    [
        ([0.5, 0.5], False),
        ([0.5, 0.505, 0.49], True),
        ([0.5, 0.52, 0.52], False),
        ([0.5, 0.5, 0.52], False),
        ([0, 0, 0], False),
    ],
)
def test_two_small_gains_running_mark_where_to_stop(f1s, met):
    assert levelled_off(f1s, 0.01) is met


def test_only_whole_notes_make_rounds():
    assert [step.round for step in run(unit="passage", step=1)] == [None]


def test_a_learner_never_asks_about_a_synthetic_note():
    copies = renamed(TEST, "copy", synthetic=TRAIN[0].id)
    learner = Learner((d.bare() for d in (*copies, TRAIN[0])), Pipeline(SCHEMA, Recipe()), "note")
    random = STRATEGIES["random"]
    assert [task.document for task in learner.query(random(random.Options()), 9)] == [TRAIN[0].id]


@pytest.mark.parametrize(
    "rate",
    [{"words_per_minute": 0}, {"seconds_per_correction": float("nan")}, {"min_gain": -1}],
)
def test_a_senseless_rate_is_refused(rate):
    with pytest.raises(UsageError):
        Experiment("entities", **rate)
