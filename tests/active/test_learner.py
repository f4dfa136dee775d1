from dataclasses import replace

import pytest

from chartmark.active.learner import Learner
from chartmark.core import Document, InvalidValueError, Review, UsageError
from chartmark.models import Pipeline, Recipe
from chartmark.simulation.oracle import Oracle
from chartmark.strategies import STRATEGIES
from tests.models.notes import DRUGS, SCHEMA, found, note, notes, renamed


def strategy(name="auto"):
    return STRATEGIES[name](STRATEGIES[name].Options())


def start(gold, unit="passage", seed=0):
    oracle = Oracle(list(gold), unit == "pair")
    pipeline = Pipeline(SCHEMA, Recipe(None if unit == "pair" else "fast", seed=seed))
    return Learner(oracle.known.values(), pipeline, unit), oracle


def turn(learner, oracle, count, name="auto"):
    tasks = learner.query(strategy(name), count)
    learner.teach(oracle.answer(tasks))
    learner.fit()
    return tasks


@pytest.mark.parametrize("name", list(STRATEGIES))
@pytest.mark.parametrize(("unit", "size"), [("pair", 12), ("passage", 12), ("note", 4)])
def test_from_no_labels_to_an_empty_pool_each_example_is_asked_once(name, unit, size):
    def run():
        learner, oracle = start([*notes(4), note("").confirmed()], unit)
        return [turn(learner, oracle, count, name) for count in (1, 2, 100, 5)]

    batches = run()
    assert [len(batch) for batch in batches] == [1, 2, size - 3, 0]
    assert len({task for batch in batches for task in batch}) == size
    assert run() == batches


@pytest.mark.parametrize("unit", ["pair", "passage", "note"])
def test_no_notes_no_tasks(unit):
    assert turn(*start([], unit), 5) == []


@pytest.mark.parametrize("count", [0, -1])
def test_asking_for_none_gives_none(count):
    assert start(notes(3))[0].query(strategy("random"), count) == []


def test_a_template_is_asked_once_but_its_variants_are_distinct():
    template = "She takes warfarin 5 mg every day."
    changes = [("takes", "never takes"), ("5", "50"), ("warfarin", "heparin")]
    variants = [template.replace(*change) for change in changes]
    texts = [template] * 200 + variants
    learner, oracle = start(Document(str(n), text).confirmed() for n, text in enumerate(texts))
    tasks = turn(learner, oracle, 2) + turn(learner, oracle, 2)
    assert sorted(texts[int(task.document)] for task in tasks) == sorted([template, *variants])


def test_a_label_in_one_note_of_fifty_gets_examples():
    common = [note(f"We gave [{DRUGS[n % 6]}|Drug] on day {n} here.") for n in range(294)]
    rare = [
        note(f"We saw a [{sign} rash|Sign] here.")
        for sign in ["red", "wet", "dry", "bad", "new", "old"]
    ]
    gold = [d.confirmed() for d in renamed(common + rare, "n")]
    learner, oracle = start(gold)
    for _ in range(5):
        turn(learner, oracle, 8)
    assert sum(e.label == "Sign" for d in learner.corpus.documents for e in d.entities) >= 3
    assert found(learner.pipeline("We saw a red rash here.")) == [("red rash", "Sign")]


def test_a_label_added_later_reopens_a_passage_until_it_is_checked():
    text = "She has a rash today."
    old, new = (Review(0, len(text), frozenset(x)) for x in (["Drug", "Dose"], ["Sign"]))
    learner = Learner([Document("a", text, reviewed=(old,))], Pipeline(SCHEMA, Recipe()))
    assert len(learner.query(strategy(), 5)) == 1
    learner.teach([Document("a", text, reviewed=(old, new))])
    assert learner.query(strategy(), 5) == []


def test_held_out_notes_are_never_asked_or_taught():
    splits = [None, "train", "validation", "test"]
    documents = [replace(d.bare(), split=s) for d, s in zip(notes(4), splits, strict=True)]
    learner = Learner(documents, Pipeline(SCHEMA, Recipe()), "note")
    assert {task.document for task in learner.query(strategy(), 9)} == {"0-0", "0-1"}
    first = documents[0]
    for wrong in (documents[3], replace(first, split="test"), replace(first, text="other")):
        with pytest.raises(InvalidValueError):
            learner.teach([wrong])


def test_mistakes_in_setting_up_are_named():
    pipeline = Pipeline(SCHEMA, Recipe())
    with pytest.raises(InvalidValueError, match="Two notes have the id"):
        Learner([note("a"), note("b")], pipeline)
    with pytest.raises(UsageError, match="Unknown unit"):
        Learner([], pipeline, "sentence")
    with pytest.raises(UsageError, match="Nothing to learn"):
        Learner([], Pipeline(SCHEMA, Recipe(None, None)))
    with pytest.raises(UsageError, match="entities are given"):
        Learner([], pipeline, "pair").query(strategy(), 1)


@pytest.mark.parametrize("name", list(STRATEGIES))
def test_a_query_can_leave_out_notes_repeats_and_what_was_asked_elsewhere(name):
    twins = renamed(list(notes(1)) * 2, "twin")
    learner, _ = start([*twins, *notes(1, seed=1)])
    among = ["twin0", "twin1"]
    assert len(learner.query(strategy(name), 99, among=among)) == 6
    first, *others = learner.query(strategy(name), 99, among=among, repeats=False)
    assert len(others) == 2
    left = learner.query(strategy(name), 99, among=among, repeats=False, asked={first.fingerprint})
    assert set(left) == set(others)
    assert learner.query(strategy(name), 99, among=[]) == []
