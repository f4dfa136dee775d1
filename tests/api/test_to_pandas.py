import chartmark
from chartmark.demo.corpus import demo_documents


def test_each_table_has_a_row_for_each_of_its_things():
    notes = demo_documents()[:5]
    entities = [entity for note in notes for entity in note.entities]
    sizes = {
        "mentions": len(entities),
        "relations": sum(len(note.relations) for note in notes),
        "heads": sum(entity.label == "Drug" for entity in entities),
        "notes": 5,
    }
    frames = {name: chartmark.to_pandas(iter(notes), name, schema="medication") for name in sizes}
    assert {name: len(frame) for name, frame in frames.items()} == sizes
    first = frames["mentions"].iloc[0]
    assert (first["text"], first["date"].date()) == (
        entities[0].quote(notes[0].text),
        notes[0].date,
    )


def test_a_note_with_no_findings_gives_an_empty_frame_with_columns():
    frame = chartmark.to_pandas(chartmark.Document("a", "Well."))
    assert frame.empty
    assert {"note", "label", "text", "confidence"} <= set(frame.columns)
