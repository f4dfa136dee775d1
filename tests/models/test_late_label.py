import csv
from dataclasses import replace

import pytest

import chartmark
from chartmark.core import Review
from chartmark.demo.corpus import demo_documents
from chartmark.models import load_pipeline, save_pipeline
from chartmark.project.sources import load_schema
from tests.models.notes import fitted


@pytest.mark.parametrize("checked", [0, 1])
def test_a_label_that_few_notes_were_checked_for_does_not_claim_ordinary_words(checked):
    schema, notes = load_schema("n2c2"), demo_documents()
    old = frozenset(schema.entity_labels) - {"Route"}
    earlier = [
        replace(
            note.map_entities(lambda e: e if e.label in old else None),
            reviewed=(Review(0, len(note.text), old),),
        )
        for note in notes[40:]
    ]
    pipeline = fitted(earlier + notes[:checked], schema, relations=None)

    def routes(documents):
        return sum(entity.label == "Route" for note in documents for entity in note.entities)

    assert routes(pipeline.pipe(notes[1:40])) <= routes(notes[1:40])


@pytest.mark.parametrize("checked", [0, 1])
@pytest.mark.parametrize("label", ["ADE", "ADE-Drug", "negated"])
def test_a_name_with_examples_and_nothing_against_them_does_not_spread(label, checked):
    schema, notes = load_schema("medication"), demo_documents()
    layers = schema.entity_labels, schema.relation_labels, schema.attribute_names
    others = [frozenset(names) - {label} for names in layers]
    earlier = [replace(d, reviewed=(Review(0, len(d.text), *others),)) for d in notes[40:]]
    pipeline = fitted(earlier + notes[:checked], schema)

    def count(documents):
        marks = [mark for d in documents for mark in (*d.entities, *d.relations)]
        held = (e.attributes.get(label) == "true" for d in documents for e in d.entities)
        return sum(mark.label == label for mark in marks) + sum(held)

    found = pipeline.pipe(notes[1:40], given_entities=label != "ADE")
    assert 0.5 < count(list(found)) / count(notes[1:40]) < 2


@pytest.mark.parametrize("detail", ["ADE", "Route", "Reason"])
def test_a_relation_with_no_example_yet_is_not_assessed(detail, tmp_path):
    schema, notes, label = load_schema("medication"), demo_documents(), f"{detail}-Drug"
    others = frozenset(schema.relation_labels) - {label}
    earlier = [
        replace(
            note,
            relations=tuple(r for r in note.relations if r.label in others),
            reviewed=(Review(0, len(note.text), relations=others),),
        )
        for note in notes[40:]
    ]
    save_pipeline(fitted(earlier, schema, entities=None), tmp_path / "model")
    found = load_pipeline(tmp_path / "model").pipe(notes[:40], given_entities=True)
    assert {relation.label for note in found for relation in note.relations} == others

    chartmark.write(notes[:40], source := tmp_path / "notes.jsonl", "jsonl")
    chartmark.extract(
        tmp_path / "model", source, tmp_path / "out", to="tables", given_entities=True
    )
    with (tmp_path / "out" / "heads.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] == "Drug"]
    assert {row[detail] for row in rows} == {"not assessed"}
    assert "not assessed" not in {row["Strength"] for row in rows}
