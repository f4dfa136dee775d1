from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

from chartmark.active.learner import Learner
from chartmark.core import ChartmarkError, Schema, UsageError, silent
from chartmark.models import Pipeline, Recipe
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.journal import StepJournal
from chartmark.simulation.replay import Simulation
from chartmark.simulation.study import Study
from chartmark.strategies import STRATEGIES
from tests.models.notes import SCHEMA, note, notes, renamed

TRAIN, TEST = list(notes(12)), list(notes(4, seed=1))


def run(task, train=TRAIN, **options):
    experiment = Experiment(task, **{"seeds": 1, "step": 0.5, "until": 1} | options)
    with TemporaryDirectory() as folder:
        steps = Study(train, [TEST], SCHEMA, experiment).run(
            StepJournal(Path(folder, "j")), 1, silent
        )
    return [replace(step, seconds=0) for step in steps]


@pytest.mark.parametrize(
    ("task", "unit"),
    [("relations", "pair")]
    + [(t, u) for t in ("relations", "entities", "both") for u in ("passage", "note")],
)
def test_labelling_everything_costs_and_scores_as_the_passive_run(task, unit):
    passive, *steps = run(task, unit=unit)
    size, words = 12 if unit == "note" else 36, sum(len(d.text.split()) for d in TRAIN)
    assert [(s.strategy, s.examples, s.share) for s in (passive, *steps)] == [
        ("passive", size, 1),
        *((name, size * share, share) for name in ("auto", "random") for share in (0.5, 1)),
    ]
    for full in (passive, steps[1], steps[3]):
        assert (full.words, full.tar, full.car, full.f1, full.unit) == (words, 1, 1, 1, unit)
    assert replace(steps[0], strategy="random") == steps[2]
    assert (passive.entity_f1 is None) == (task == "relations")
    assert (passive.relation_f1 is None) == (task == "entities")


def test_an_entity_may_join_two_passages_once_it_is_revealed():
    odd = note("They gave her the [first pill. Then another one|Drug] came in the night.")
    steps = run("entities", [*TRAIN, odd.confirmed()], strategies=["random"])
    assert [step.step for step in steps] == [0, 1, 2]


def test_a_step_can_be_capped_and_the_passive_run_left_out():
    steps = run("relations", strategies=["random"], most=5, passive=False)
    assert [(step.strategy, step.examples) for step in steps] == [("random", 5), ("random", 10)]


def test_a_setting_can_be_for_one_model():
    settings = {"epochs": 2, "bilstm.epochs": 9, "forest.relations.trees": 7}
    experiment = Experiment("relations", ["fast", "bilstm", "forest"], settings=settings)
    assert [experiment.recipe(model).relation_options for model in experiment.models] == [
        {"epochs": 2},
        {"epochs": 9},
        {"trees": 7},
    ]


def test_tar_and_car_count_tokens_and_characters():
    pair = [*renamed(TRAIN[:1], "a"), replace(TRAIN[0].bare(), text="Well.").confirmed()]
    first = run("entities", pair, unit="note", strategies=["random"])[1]
    length, words = len(TRAIN[0].text), len(TRAIN[0].text.split())
    tokens, characters = (2, 5) if first.words == 1 else (words + 3, length)
    assert (first.tar, first.car) == (tokens / (words + 5), characters / (length + 5))


def test_a_seed_repeats_and_held_out_notes_change_nothing():
    extra = renamed(TEST, "t", split="test") + renamed(TEST, "p", predicted="m", reviewed=())
    steps = run("both", seeds=2, step=0.25, until=0.5)
    assert run("both", TRAIN + extra, seeds=2, step=0.25, until=0.5) == steps
    assert {step.seed for step in steps} == {0, 1}


@pytest.mark.parametrize(
    "options",
    [
        {"task": "entity"},
        {"unit": "pair"},
        {"unit": "word"},
        {"step": 0},
        {"step": float("nan")},
        {"until": 2},
        {"seeds": 0},
        {"most": 0},
        {"per_type": True},
        {"settings": {"fast.trees": 1}},
        {"models": []},
        {"models": ["x"]},
        {"strategies": ["x"]},
        {"settings": {"distance": 1}},
    ],
)
def test_a_senseless_experiment_is_refused(options):
    with pytest.raises(UsageError):
        Experiment(**{"task": "entities"} | options)


@pytest.mark.parametrize(
    ("train", "test", "schema", "message"),
    [
        (TRAIN, TEST, Schema(SCHEMA.entities), "no relations"),
        ([d.bare() for d in TRAIN], TEST, SCHEMA, "No training note"),
        (TRAIN, [d.bare() for d in TEST], SCHEMA, "No test note"),
        ([d.bare().confirmed() for d in TRAIN], TEST, SCHEMA, "no pair to ask"),
    ],
)
def test_nothing_to_simulate_is_said_plainly(train, test, schema, message):
    with pytest.raises(ChartmarkError, match=message):
        Simulation(train, test, schema, Experiment("relations")).passive("fast")


def test_the_default_schedule_is_twenty_points_up_to_half_of_the_pool_for_five_seeds():
    experiment = Experiment("relations")
    steps = Simulation(list(notes(40)), TEST, SCHEMA, experiment).active("fast", "random", 0)
    assert [step.share for step in steps] == pytest.approx([n / 40 for n in range(1, 21)])
    assert experiment.seeds == 5


def test_a_relation_with_its_own_pool_is_validated_on_that_relation_alone():
    experiment = Experiment("relations", per_type=True)
    own = Simulation(TRAIN, TEST, SCHEMA, experiment, validation=list(notes(4, 2))).only("dose")
    (pipeline := own.pipeline("fast", 0)).fit(own.gold)
    assert own.validation.evaluate(pipeline).relations.micro.f1 == 1


@pytest.mark.parametrize(
    ("picks", "fault"),
    [
        (None, "something other than"),
        ([0.5, 0.2], "something other than"),
        ([], "0 rows"),
        ([1, 1], "a row more than once"),
        ([0, -1], "a row outside"),
        ([0, 99], "a row outside"),
    ],
)
def test_a_strategy_that_breaks_the_contract_is_told_how(picks, fault):
    learner = Learner((d.bare() for d in TRAIN), Pipeline(SCHEMA, Recipe()), "note")
    with pytest.raises(ChartmarkError, match=f"returned {fault}.*2 distinct rows from 0 to 11"):
        learner.query(SimpleNamespace(select=lambda *_: picks), 2)


def test_a_strategy_without_options_is_told_what_it_needs(monkeypatch):
    monkeypatch.setitem(STRATEGIES._entries, "mine", lambda pool, count, rng: [0])
    with pytest.raises(UsageError, match="'mine' must be a class with `Options"):
        Experiment("relations", strategies=["mine"])
