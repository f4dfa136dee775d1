import numpy as np
import pytest

from chartmark import STRATEGIES, Learner, Pipeline, Recipe
from chartmark.active.committee import Committee
from chartmark.models import ENTITY_MODELS, RELATION_MODELS
from chartmark.simulation.oracle import Oracle
from chartmark.strategies.bald import information
from chartmark.text import Corpus, candidates
from tests.models.notes import SCHEMA, fitted, note, notes

RARE = note("Then [zolpex|Drug] eased [itch|Sign] away.", ("causes", 0, 1), id="rare").confirmed()


def test_members_disagree_about_what_one_note_alone_teaches():
    taught = [*notes(12), RARE]
    pipeline, asked = fitted(taught), Corpus([taught[0], RARE])
    committee = Committee(pipeline, Corpus(taught))
    pairs = committee.pairs(candidates(asked, pipeline.classes, 0), 12)
    assert information(pairs).argmax() == pairs.shape[1] - 1

    spans = pipeline.entities.predict(asked, np.arange(4))
    spread = committee.spans(asked, spans, 12).std(axis=0)
    rare = spans.firsts >= asked.tokens.bounds[1]
    assert spread[rare & spans.chosen].min() > spread[~rare & spans.chosen].max()


@pytest.mark.parametrize(
    ("entities", "relations", "unit"),
    [(name, None, "passage") for name in ENTITY_MODELS]
    + [(None, name, "pair") for name in RELATION_MODELS]
    + [("fast", "forest", "note")],
)
def test_every_strategy_works_with_every_model(entities, relations, unit, tiny):
    def options(name):
        if name == "transformer":
            return tiny(epochs=1)
        return {"epochs": 1, "units": 8} if name in ("bilstm", "bilstm-crf") else {}

    recipe = Recipe(entities, relations, options(entities), options(relations))
    oracle = Oracle(list(notes(12)), given_entities=not entities)
    learner = Learner(oracle.known.values(), Pipeline(SCHEMA, recipe), unit)
    for trained in (False, True):
        for kind in map(STRATEGIES.__getitem__, STRATEGIES):
            few = {"passes": 3} if "passes" in kind.Options.model_fields else {}
            tasks = learner.query(kind(kind.Options(**few)), 5)
            assert len(set(tasks)) == 5
        if not trained:
            learner.teach(oracle.answer(tasks))
            learner.fit()
