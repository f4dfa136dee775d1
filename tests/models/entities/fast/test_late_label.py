from dataclasses import replace

import pytest

from chartmark.core import Review
from chartmark.demo.corpus import demo_documents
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
