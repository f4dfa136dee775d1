"""Binary, per-type and distance-specific settings, which every relation model has."""

from dataclasses import replace

import numpy as np
import pytest

from chartmark.core import RelationType, Schema, UsageError
from chartmark.models import RELATION_MODELS, Pipeline, Recipe, load_pipeline, save_pipeline
from chartmark.models.relations import arranged
from chartmark.models.relations.base import RelationOptions
from chartmark.text import Corpus, PairClasses, candidates, possible_classes
from tests.models.notes import SCHEMA, fitted, note, notes, scored
from tests.models.relations import toy


def spies(classes, **options):
    """An arrangement of models that keep what they were taught, and answer evenly."""
    made = []

    class Spy:
        threshold = 0.5

        def __init__(self, classes, options, seed):
            self.classes = classes
            made.append(self)

        def fit(self, pairs, possible):
            self.pairs, self.possible = pairs, possible

        def probabilities(self, pairs):
            return (pairs.allowed / pairs.allowed.sum(axis=1, keepdims=True)).astype(np.float32)

    return arranged(Spy, classes, RelationOptions(**options), 0), made


def taught(schema, documents, distance=0):
    pairs = candidates(Corpus(documents), PairClasses(schema), distance)
    return pairs, possible_classes(pairs)[0]


@pytest.mark.parametrize("name", list(RELATION_MODELS))
@pytest.mark.parametrize(
    "options",
    [
        {"labelling": "binary"},
        {"labelling": "per-type"},
        {"distance_specific": True, "distance": 1},
    ],
    ids=str,
)
def test_each_arrangement_learns_and_is_saved(name, options, tiny, tmp_path):
    if name == "transformer":
        options = tiny(epochs=2, **options)
    model = fitted(list(notes(40)), entities=None, relations=name, relation_options=options)
    gold = list(notes(8, seed=1))
    found = list(model.pipe(gold, given_entities=True))
    assert [set(d.relations) for d in found] == [set(d.relations) for d in gold]
    save_pipeline(model, tmp_path / "model")
    again = load_pipeline(tmp_path / "model").pipe(gold, given_entities=True)
    assert scored(again) == scored(found)


def test_the_binary_model_sees_two_classes():
    pairs, possible = taught(SCHEMA, notes(3))
    model, (inner,) = spies(pairs.classes, labelling="binary")
    model.fit(pairs, possible)
    assert inner.possible.tolist() == [[False, True], [False, True], [True, False]] * 3


def test_the_type_rule_is_refused_where_labels_do_not_settle_the_relation():
    with pytest.raises(UsageError, match="Drug and Sign may have any of causes, treats"):
        Pipeline(toy.SCHEMA, Recipe(relation_options={"labelling": "binary"}))


def test_the_type_rule_keeps_the_direction_between_entities_of_one_label():
    schema = Schema(SCHEMA.entities, (RelationType("replaces", (("Drug", "Drug"),)),))
    gold = [
        note(f"[a|Drug] {words} [b|Drug]", *links, id=f"{n} {words}").confirmed()
        for n in range(20)
        for words, links in (
            ("in place of", [("replaces", 0, 1)]),
            ("gave way to", [("replaces", 1, 0)]),
            ("together with", []),
        )
    ]
    model = fitted(gold, schema, entities=None, relation_options={"labelling": "binary"})
    found = model.pipe(gold[:3], given_entities=True)
    assert [d.relations for d in found] == [d.relations for d in gold[:3]]


def test_each_label_has_its_own_pool_in_which_other_relations_are_negative():
    pairs, possible = toy.toy(100)
    model, (treats, causes, clashes) = spies(toy.CLASSES, labelling="per-type")
    model.fit(pairs, possible)
    assert len(treats.pairs) == len(causes.pairs) == len(pairs) - len(clashes.pairs)
    assert (~treats.possible[:, 0]).sum() == possible[:, 1:3].sum() > 0
    assert treats.possible[~causes.possible[:, 0], 0].all()


def test_each_distance_has_its_own_pairs():
    pairs, possible = taught(SCHEMA, notes(3), distance=2)
    model, made = spies(pairs.classes, distance_specific=True)
    model.fit(pairs, possible)
    assert [set(inner.pairs.distances) for inner in made] == [{0}, {1}, {2}, set(), set()]
    assert sum(len(inner.pairs) for inner in made) == len(pairs)


def test_a_part_without_examples_links_nothing_beside_one_with_a_low_threshold():
    unheard = RelationType("raises", (("Drug", "Drug"),), symmetric=True)
    schema = replace(SCHEMA, relations=(*SCHEMA.relations, unheard))
    rng = np.random.default_rng(0)
    noisy = [replace(d, relations=d.relations if rng.random() < 0.2 else ()) for d in notes(60)]
    model = fitted(noisy, schema, entities=None, relation_options={"labelling": "per-type"})
    assert model.relations.threshold < 0.25
    (found,) = model.pipe([note("[a|Drug] and [b|Drug]")], given_entities=True)
    assert found.relations == ()
