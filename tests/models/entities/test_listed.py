from dataclasses import replace

import pytest

from chartmark.core import Review
from chartmark.distant import Dictionary, Term
from chartmark.models import ENTITY_MODELS, Pipeline, Recipe, load_pipeline, save_pipeline
from chartmark.text import Corpus
from tests.models.notes import DRUGS, SCHEMA, fitted, found, note, notes, renamed, scored

TERMS = Dictionary(
    {
        "Drug": [Term(name, name[:3]) for name in [*DRUGS, "folic acid", "ward", "zolpidem"]],
        "Retired": [Term("home")],
    }
)


def taught(documents, entities="fast", terms=TERMS, **options):
    pipeline = Pipeline(SCHEMA, Recipe(entities, entity_options=options))
    pipeline.use_terms(terms)
    pipeline.fit(Corpus(documents))
    return pipeline


def drugs(document):
    return [(e.quote(document.text), e.code) for e in document.entities if e.label == "Drug"]


@pytest.mark.parametrize("entities", list(ENTITY_MODELS))
def test_an_unfitted_model_predicts_the_listed_terms(entities):
    pipeline = Pipeline(SCHEMA, Recipe(entities))
    pipeline.use_terms(TERMS)
    predicted = pipeline("Folic acid at home")
    assert [(e.key, e.code, e.score) for e in predicted.entities] == [
        ((((0, 10),), "Drug"), "fol", 0.6)
    ]
    pipeline.use_terms(None)
    assert pipeline("Folic acid at home").entities == ()


@pytest.mark.parametrize("entities", list(ENTITY_MODELS))
def test_terms_are_saved_unless_left_out(entities, quick, tmp_path):
    pipeline = taught(notes(2), entities, **quick(entities))
    save_pipeline(pipeline, tmp_path / "m")
    loaded = load_pipeline(tmp_path / "m")
    save_pipeline(pipeline, tmp_path / "m", overwrite=True, terms=False)
    apart = load_pipeline(tmp_path / "m")
    assert apart.terms is None
    apart.use_terms(TERMS)
    for other in (loaded, apart):
        assert scored(other.pipe(notes(5, 1))) == scored(pipeline.pipe(notes(5, 1)))
        assert drugs(other("Then zolpidem.")) == [("zolpidem", "zol")]


def test_a_label_with_few_examples_keeps_its_terms_except_the_rejected():
    predicted = taught(notes(2))("Nothing but folic acid on the ward.")
    assert drugs(predicted) == [("folic acid", "fol")]


def test_text_that_was_not_checked_for_the_label_rejects_nothing():
    unchecked = replace(note("On the ward"), reviewed=(Review(0, 11, frozenset({"Sign"})),))
    assert drugs(taught([unchecked])("On the ward")) == [("ward", "war")]


def test_with_enough_examples_the_model_judges_for_itself():
    text = "We started warfarin 5 mg on the ward."
    pipeline = fitted(notes(30))
    before = scored([pipeline(text)])
    pipeline.use_terms(TERMS)
    assert scored([pipeline(text)]) == before
    assert drugs(pipeline(text)) == [("warfarin", "war")]


def test_being_listed_is_a_feature():
    """Only the list tells these made-up names apart."""
    names = [a + b + c for a in ("ba", "ko", "mi", "tu") for b in "lnrsv" for c in ("a", "ek", "o")]
    listed = sorted(names, key=lambda name: name[::-1])[::2]
    lessons = [note(f"Saw [{n}|Drug] now" if n in listed else f"Saw {n} now") for n in names]
    terms = Dictionary({"Drug": map(Term, [*listed, "zipho"])})
    pipeline = taught([d.confirmed() for d in renamed(lessons, "n")], terms=terms)
    assert found(pipeline("Saw zipho now")) == [("zipho", "Drug")]
    assert found(pipeline("Saw zupha now")) == []


def test_the_dictionary_model_takes_mentions_for_labels_with_no_list():
    predicted = taught(notes(9), "dictionary", Dictionary({"Drug": [Term("folic acid")]}))(
        "Warfarin and folic\nacid gave a RASH."
    )
    assert found(predicted) == [("folic\nacid", "Drug"), ("RASH", "Sign")]


def test_the_dictionary_model_drops_a_mention_that_is_mostly_unmarked():
    lessons = [note("A [cold|Sign] and a [rash|Sign]; cold hands, cold feet").confirmed()]
    assert found(fitted(lessons, entities="dictionary")("cold rash")) == [("rash", "Sign")]
