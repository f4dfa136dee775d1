"""What every registered attribute model must do, seen through the pipeline."""

from dataclasses import replace

import pytest

import chartmark
from chartmark.core import FALSE, TRUE, AttributeType, Document, Entity, Review
from chartmark.models import ATTRIBUTE_MODELS, load_pipeline, save_pipeline
from tests.models.notes import SCHEMA, SIGNS, fitted, note, notes

TRAITS = replace(
    SCHEMA,
    attributes=(
        AttributeType("negated", ("Sign",)),
        AttributeType("severity", ("Sign",), ("mild", "severe")),
    ),
)
WORDING = [
    ("Has a", {}),
    ("Has a slight", {"severity": "mild"}),
    ("Has a terrible", {"severity": "severe"}),
    ("No", {"negated": TRUE}),
    ("Zero", {"negated": TRUE}),
]


def marked(count):
    for number in range(count):
        words, attributes = WORDING[number % 5]
        plain = note(f"{words} [{SIGNS[number % 3]}|Sign] today.", id=str(number))
        yield plain.map_entities(lambda e, a=attributes: replace(e, attributes=a)).confirmed()


def of(pipeline, markup):
    return dict(next(pipeline.pipe([note(markup)], given_entities=True)).entities[0].attributes)


@pytest.fixture(params=list(ATTRIBUTE_MODELS))
def fit(request):
    return lambda documents: fitted(
        documents, TRAITS, entities=None, relations=None, attributes=request.param
    )


def test_learns_flags_and_values_keeps_unseen_cues_and_survives_saving(fit, tmp_path):
    trained = fit(marked(100))
    save_pipeline(trained, tmp_path / "model")
    for pipeline in (trained, load_pipeline(tmp_path / "model")):
        assert of(pipeline, "Zero [gout|Sign].") == {"negated": TRUE, "severity": FALSE}
        assert of(pipeline, "Denies [gout|Sign].")["negated"] == TRUE
        assert of(pipeline, "Has a terrible [gout|Sign].")["severity"] == "severe"
        assert of(pipeline, "No [aspirin|Drug].") == {}


def test_text_not_reviewed_for_an_attribute_does_not_teach_its_absence(fit):
    plain = note("Zero [rash|Sign] today.")
    review = Review(0, len(plain.text), attributes=frozenset({"severity"}))
    unchecked = [replace(plain, id=f"u{n}", reviewed=(review,)) for n in range(300)]
    assert of(fit([*marked(100), *unchecked]), "Zero [rash|Sign] today.")["negated"] == TRUE


def test_a_corpus_that_never_marks_attributes_leaves_the_cues_and_assesses_nothing_else(fit):
    pipeline = fit([note("No [rash|Sign].", id=str(n)).confirmed() for n in range(50)])
    assert of(pipeline, "No [rash|Sign].") == {"negated": TRUE}
    assert pipeline.assessed() == ("negated",)


def test_given_attributes_are_replaced_and_odd_notes_pass(fit):
    wrong = Entity("Sign", ((0, 1),), {"negated": TRUE, "other": TRUE})
    odd = [Document("a", "x", (wrong,)), Document("b", " ", (wrong,)), Document("c", "")]
    found = fit([]).pipe(odd, given_entities=True)
    assert [[e.attributes for e in d.entities] for d in found] == [[{"negated": FALSE}], [{}], []]


def test_train_with_own_cues_gives_relations_that_hold_assessed_entities(tmp_path):
    chartmark.write(notes(30), tmp_path / "notes.jsonl", "jsonl")
    (tmp_path / "cues.toml").write_bytes(b'[negated]\r\nbefore = ["provoked"]\r\n')
    trained = chartmark.train(
        tmp_path / "notes.jsonl", tmp_path / "model", schema=TRAITS, cues=tmp_path / "cues.toml"
    )
    (relation,) = load_pipeline(tmp_path / "model")(
        "Later insulin provoked a rash at home."
    ).relations
    assert relation.tail.attributes == {"negated": TRUE}
    assert any("severity not assessed" in line for line in trained.loss.lines())
