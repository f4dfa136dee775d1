from dataclasses import replace
from functools import partial

import pytest

from chartmark.core import ChartmarkError, Document, Entity
from chartmark.demo.corpus import demo_documents
from chartmark.models import pipeline as module
from chartmark.project.sources import load_schema
from chartmark.text import Corpus, candidate_chunks
from tests.models.notes import fitted, found, note, notes, renamed, scored


@pytest.fixture(scope="module")
def model():
    return fitted(notes(30))


@pytest.fixture(scope="module")
def demo():
    documents = list(demo_documents())
    return fitted(documents[:25], load_schema("medication")), documents[25:65]


def test_output_is_right_and_marked_as_predicted(model):
    gold = replace(next(notes(1, seed=1)), patient="p1")
    assert list(model.pipe([gold])) == [replace(gold, reviewed=(), predicted=model.version)]


def test_given_entities_are_kept_and_only_linked(model):
    given = note("Later [xyz|Drug] provoked a [qrs|Sign] at [home|Place].", ("dose", 2, 0))
    (predicted,) = model.pipe([given], given_entities=True)
    assert predicted.entities == given.entities
    assert [r.key for r in predicted.relations] == [
        (*(e.key for e in given.entities[:2]), "causes")
    ]


@pytest.mark.parametrize(("layer", "given"), [("entities", False), ("relations", True)])
def test_a_missing_layer_is_refused(layer, given):
    with pytest.raises(ChartmarkError, match="--given-entities"):
        list(fitted(notes(3), **{layer: None}).pipe(notes(1), given_entities=given))


@pytest.mark.parametrize(
    "fields", [{"split": "test"}, {"split": "validation"}, {"predicted": "m", "reviewed": ()}]
)
def test_held_out_and_predicted_notes_change_nothing(model, fields):
    wrong = note("We started [warfarin|Sign] today. Then. [ward|Drug].", ("causes", 1, 0))
    other = fitted([*notes(30), *renamed([wrong.confirmed()] * 30, "x", **fields)])
    assert other.distance == model.distance == 0
    assert scored(other.pipe(notes(5, 1))) == scored(model.pipe(notes(5, 1)))


def test_a_note_is_annotated_alike_in_any_company(demo):
    model, documents = demo
    alone = scored(next(model.pipe([document])) for document in documents)
    assert all(alone)
    assert scored(model.pipe(documents)) == alone
    assert scored(model.pipe(documents[::-1])) == alone[::-1]


def test_where_pairs_are_cut_into_chunks_changes_nothing(demo, monkeypatch):
    model, documents = demo
    whole = scored(model.pipe(documents))
    monkeypatch.setattr(module, "candidate_chunks", partial(candidate_chunks, limit=50))
    assert scored(model.pipe(documents)) == whole


def test_annotations_in_the_input_give_no_hint(demo):
    model, documents = demo
    hinted = [Document(d.id, d.text, (Entity("Drug", ((0, len(d.text)),)),)) for d in documents]
    assert scored(model.annotate(Corpus(hinted))) == scored(model.pipe(documents))


def test_a_note_with_thousands_of_entities_keeps_them_all(model):
    predicted = model(" ".join(d.text for d in notes(500, seed=1)))
    assert (len(predicted.entities), len(predicted.relations)) == (3000, 1000)


def test_a_passage_unlike_the_training_notes_has_less_confidence(model):
    text = "We started warfarin 5 mg on the ward. Perhaps apixaban or dry skin explains 7 of them."
    usual, strange = model.passages(text)
    assert (usual.start, usual.end, strange.start, strange.end) == (0, 37, 38, len(text))
    assert 0 <= strange.confidence < 0.9 < usual.confidence <= 1
    assert model.passages("") == []


def test_plain_texts_can_be_piped():
    first, second = fitted(list(notes(20))).pipe(["We started aspirin 5 mg on the ward.", ""])
    assert (first.id, second.id) == ("0", "1")
    assert found(first) == [("aspirin", "Drug"), ("5 mg", "Dose")]
