from dataclasses import replace

import numpy as np
import pytest

from chartmark.core import Document, Entity, Review, infer_schema
from chartmark.models import ENTITY_MODELS, load_pipeline, save_pipeline
from chartmark.text import Corpus
from tests.models.notes import DRUGS, SCHEMA, fitted, found, note, notes, renamed, scored

# Only a tagger reads context, nests entities, or holds one of any length.
taggers = pytest.mark.parametrize(
    "learn", [name for name in ENTITY_MODELS if name != "dictionary"], indirect=True
)


@pytest.fixture(scope="module", params=list(ENTITY_MODELS))
def learn(request, quick):
    def fit(documents, schema=None):
        recipe = {"entities": request.param, "entity_options": quick(request.param)}
        return fitted(documents, schema or infer_schema(documents), **recipe)

    return fit


@pytest.fixture(scope="module")
def model(learn):
    return learn(list(notes(30)))


@taggers
def test_it_learns_and_gives_each_entity_a_confidence(model):
    gold = list(notes(10, seed=1))
    predicted = list(model.pipe(gold))
    assert [d.entities for d in predicted] == [d.entities for d in gold]
    assert all(0.5 < e.score <= 1 for d in predicted for e in d.entities)


@taggers
def test_context_finds_a_name_that_it_never_saw(model):
    assert ("apixaban", "Drug") in found(model("We started apixaban 5 mg on the ward."))


@pytest.mark.parametrize("before", ["💊 ", "Meds:\r\n", "İlaç Straße e\u0301: ", "\n\n\u00a0\t"])
def test_offsets_survive_odd_text(model, before):
    text = f"{before}We started warfarin 5 mg on the ward."
    assert Entity("Drug", ((len(before) + 11, len(before) + 19),)) in model(text).entities


@pytest.mark.parametrize(
    "text", ["", " \n", "...", "?!", "(", "( )", "\ud83d", "\u0301"], ids=ascii
)
def test_a_note_without_words_has_no_entities(model, text):
    assert model(text).entities == ()


def test_spans_are_sorted_and_within_the_sentences_asked_for(model):
    corpus = Corpus(d.bare() for d in notes(3, seed=1))
    spans = model.entities.predict(corpus, np.array([1, 5]))
    assert (
        set(corpus.sentence_of(spans.firsts)) == set(corpus.sentence_of(spans.lasts - 1)) == {1, 5}
    )
    assert spans.firsts.tolist() == sorted(spans.firsts)
    assert ((spans.probabilities >= 0) & (spans.probabilities <= 1)).all()


def test_seed_and_saving_keep_every_score(learn, model, tmp_path):
    save_pipeline(model, tmp_path / "model")
    others = learn(list(notes(30))), load_pipeline(tmp_path / "model")
    for other in others:
        assert scored(other.pipe(notes(5, 1))) == scored(model.pipe(notes(5, 1)))


@pytest.mark.parametrize("text", [None, "", "Nothing of note here."])
def test_with_no_entity_to_learn_it_finds_none(learn, text, tmp_path):
    documents = [] if text is None else [note(text).confirmed()]
    save_pipeline(learn(documents, SCHEMA), tmp_path / "model")
    assert load_pipeline(tmp_path / "model")("Nothing of note here.").entities == ()


@taggers
def test_three_entities_inside_one_word(learn):
    glued = [note(f"On [{d}|Drug][{len(d)}0mg|Dose][/day|Rate] now.") for d in DRUGS * 3]
    model = learn([d.confirmed() for d in glued])
    expected = [("metformin", "Drug"), ("500mg", "Dose"), ("/day", "Rate")]
    assert found(model("On metformin500mg/day now.")) == expected


@taggers
def test_nested_entities_are_predicted(learn):
    model = learn([note(f"Has [[{d}|Drug] allergy|Sign] now.").confirmed() for d in DRUGS * 3])
    assert found(model("Has digoxin allergy now.")) == [
        ("digoxin", "Drug"),
        ("digoxin allergy", "Sign"),
    ]


@pytest.mark.parametrize("how", ["range", "label"])
def test_what_nobody_checked_is_not_learned_as_absent(learn, how):
    """The same notes, confirmed in full, do teach the model to leave the sign out."""
    review = Review(0, 21) if how == "range" else Review(0, 29, frozenset({"Drug"}))
    old = renamed([note("Later [digoxin|Drug] gave a rash now")] * 200, "old")
    new = renamed([note("Later [digoxin|Drug] gave a [rash|Sign] now").confirmed()] * 4, "new")
    partly = learn([replace(d, reviewed=(review,)) for d in old] + new)
    wholly = learn([d.confirmed() for d in old] + new)
    assert found(partly(old[0].text)) == [("digoxin", "Drug"), ("rash", "Sign")]
    assert found(wholly(old[0].text)) == [("digoxin", "Drug")]


def test_a_sentence_of_2000_tokens_is_read_to_its_end(model):
    text = "we started warfarin 5 mg on the ward , " * 223
    for sentences in ((), ((0, len(text)),)):
        (predicted,) = model.pipe([Document("a", text, sentences=sentences)])
        assert found(predicted).count(("warfarin", "Drug")) == 223


@taggers
def test_an_entity_of_600_tokens_is_learned(learn):
    long = note(f"Says [begin {'on ' * 598}finish|Quote] today")
    whole = replace(long, sentences=((0, len(long.text)),)).confirmed()
    (predicted,) = learn(renamed([whole] * 5, "n")).pipe([whole])
    assert predicted.entities == whole.entities


def test_entities_of_white_space_do_no_harm(learn):
    odd = [Document(t, t, (Entity("Drug", ((len(t) - 1, len(t)),)),)) for t in (" ", "end ")]
    model = learn([*notes(20), *(d.confirmed() for d in odd)])
    assert ("warfarin", "Drug") in found(model("We started warfarin 5 mg on the ward."))
