import datetime
import re
from collections import Counter
from importlib.resources import files

import pytest

from chartmark.core import TRUE, InvalidValueError, Review
from chartmark.core.schema_file import load_schema
from chartmark.demo.corpus import demo_documents, parse_notes

DETAILS = ("Strength", "Dosage", "Duration", "Frequency", "Form", "Route", "Reason", "ADE")
FLAGS = ("negated", "hypothetical", "historical", "other_person")
STATUSES = ("started", "continued", "changed", "stopped")

SAMPLE = """\
=== P1 2024-03-04
For [gout|Reason +1 +2]: [naproxen|Drug started][500mg|Strength] or
[colchicine|Drug hypothetical]. No [rash|ADE negated -2].

=== P2 2024-05-06
Well.
"""


@pytest.fixture(scope="module")
def notes():
    return demo_documents()


@pytest.fixture(scope="module")
def entities(notes):
    return [entity for note in notes for entity in note.entities]


def read_terms(label):
    return (files("chartmark.demo") / "terms" / f"{label}.txt").read_text("utf-8").splitlines()


def test_markup_becomes_text_entities_and_relations():
    note, empty = parse_notes("clinic", SAMPLE)

    assert (note.id, note.patient, note.date) == ("clinic-01", "P1", datetime.date(2024, 3, 4))
    assert note.text == "For gout: naproxen500mg or\ncolchicine. No rash."
    assert [(e.quote(note.text), e.label, dict(e.attributes)) for e in note.entities] == [
        ("gout", "Reason", {}),
        ("naproxen", "Drug", {"status": "started"}),
        ("500mg", "Strength", {}),
        ("colchicine", "Drug", {"hypothetical": TRUE}),
        ("rash", "ADE", {"negated": TRUE}),
    ]
    assert [(r.head.quote(note.text), r.tail.quote(note.text)) for r in note.relations] == [
        ("gout", "naproxen"),
        ("gout", "colchicine"),
        ("500mg", "naproxen"),
        ("rash", "naproxen"),
    ]
    assert (empty.id, empty.text, empty.entities) == ("clinic-02", "Well.", ())


def test_windows_line_endings_give_the_same_notes():
    windows = SAMPLE.replace("\n", "\r\n")
    assert list(parse_notes("clinic", windows)) == list(parse_notes("clinic", SAMPLE))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("[gout|Reason] [naproxen|Drug]", "no drug -1"),
        ("[naproxen|Drug] [gout|Reason +1]", r"no drug \+1"),
        ("[naproxen|Drug begun]", "Unknown mark 'begun'"),
    ],
)
def test_a_slip_in_the_markup_is_refused(body, message):
    with pytest.raises(InvalidValueError, match=message):
        list(parse_notes("clinic", f"=== P1 2024-03-04\n{body}"))


def test_notes_are_many_and_distinct(notes):
    assert len(notes) >= 120
    assert len({note.id for note in notes}) == len({note.text for note in notes}) == len(notes)


def test_patients_have_a_few_notes_on_different_days(notes):
    counts = Counter(note.patient for note in notes)
    assert len(counts) >= 60
    assert 1 < max(counts.values()) <= 4
    assert len({(note.patient, note.date) for note in notes}) == len(notes)


def test_notes_are_fully_reviewed_and_in_no_split(notes):
    for note in notes:
        assert note.reviewed == (Review(0, len(note.text)),), note.id
        assert note.split is None, note.id


def test_a_few_notes_name_no_medication(notes):
    assert 3 <= sum(not note.entities for note in notes) <= 12


def test_no_markup_is_left_in_the_text(notes):
    assert [note.id for note in notes if re.search(r"[][|\r]|===", note.text)] == []


def test_no_mention_has_whitespace_at_an_edge(notes):
    for note in notes:
        for entity in note.entities:
            words = entity.quote(note.text)
            assert words == words.strip(), (note.id, entity.start)


def test_every_detail_leads_to_a_drug_under_its_own_label(notes):
    for note in notes:
        for relation in note.relations:
            assert relation.tail.label == "Drug", note.id
            assert relation.label == f"{relation.head.label}-Drug", note.id
        details = {entity for entity in note.entities if entity.label != "Drug"}
        assert {relation.head for relation in note.relations} == details, note.id


def test_every_label_is_well_represented(entities):
    counts = Counter(entity.label for entity in entities)
    assert set(counts) == {"Drug", *DETAILS}
    assert min(counts.values()) >= 50
    assert counts["ADE"] >= 70


def test_every_attribute_value_is_well_represented(entities):
    counts = Counter(pair for entity in entities for pair in entity.attributes.items())
    assert set(counts) == {(flag, TRUE) for flag in FLAGS} | {("status", s) for s in STATUSES}
    assert min(counts.values()) >= 20


def test_annotations_fit_the_medication_template(notes, entities):
    schema = load_schema("medication")
    attributes = {attribute.name: attribute for attribute in schema.attributes}

    assert {e.label for e in entities} == set(schema.entity_labels)
    assert {r.label for note in notes for r in note.relations} == set(schema.relation_labels)
    for entity in entities:
        assert all(attributes[name].applies_to(entity.label) for name in entity.attributes)


@pytest.mark.parametrize("label", ["Drug", "Route", "Form", "Frequency"])
def test_a_term_list_is_tidy_and_only_overlaps_the_notes(notes, label):
    terms = read_terms(label)
    listed = {term.lower() for term in terms}
    used = {e.quote(n.text).lower() for n in notes for e in n.entities if e.label == label}

    assert len(listed) == len(terms)
    assert all(term and term == term.strip() for term in terms)
    assert len(listed & used) >= 15
    # A list that matched the notes exactly would leave the model nothing to learn.
    assert listed - used
    assert used - listed
