import datetime
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given

from chartmark.core import TRUE, Document, InputError, Review
from chartmark.core.records import document_from_record, document_to_record
from tests.formats.samples import NOTE, corpora, counted, load, put, round_trip

ENTITY = {"id": 1, "label": "Drug", "start": 0, "end": 8}


@given(corpora())
def test_nothing_is_lost(documents):
    with tempfile.TemporaryDirectory() as folder:
        back, loss = round_trip(documents, Path(folder) / "out.jsonl", "jsonl")
        assert len(list(Path(folder).iterdir())) == 1
    assert back == documents
    assert [e.score for d in back for e in d.entities] == [
        e.score for d in documents for e in d.entities
    ]
    assert not loss.counts


def test_an_untouched_note_is_only_id_and_text():
    assert document_to_record(NOTE.bare()) == {"id": "n1", "text": NOTE.text}
    assert document_from_record({"id": "n1", "text": NOTE.text}) == NOTE.bare()


def test_entities_alone_mean_fully_reviewed():
    record = {"id": "a", "text": "abc", "entities": []}
    assert document_from_record(record).reviewed == (Review(0, 3),)
    assert document_from_record(record | {"reviewed": []}).reviewed == ()
    assert document_from_record(record | {"predicted": "fast"}).reviewed == ()


def test_records_as_other_programs_write_them(tmp_path):
    entity = ENTITY | {"attributes": {"Negated": True}}
    record = {"ID": 7, "Text": "warfarin", "patient": 12.0, "date": "2021-04-03 10:00:00"}
    record |= {"split": "Dev", "ward": 4, "tokens": [], "note": None, "entities": [entity, entity]}
    (note,), loss = load(put(tmp_path, {"a.JSONL": f"\ufeff\r\n{json.dumps(record)}\r\n\r\n"}))
    assert (note.id, note.patient, note.split) == ("7", "12", "validation")
    assert note.date == datetime.date(2021, 4, 3)
    assert note.meta == {"ward": "4", "time": "10:00:00"}
    assert [e.attributes for e in note.entities] == [{"Negated": TRUE}]
    assert counted(loss, "'tokens'") == counted(loss, "repeated entity") == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": None}, '"id" is missing'),
        ({"id": True}, '"id" must be text'),
        ({"text": ["warfarin"]}, '"text" must be text, not a list'),
        ({"text": "a\ud83d"}, "half of a UTF-16 pair at offset 1"),
        ({"date": "31/31/2021"}, "not a real day"),
        ({"split": "holdout"}, "train, validation, test"),
        ({"entities": "warfarin"}, '"entities" must be a list'),
        ({"entities": [[0, 8, "Drug"]]}, "must be an object"),
        ({"entities": [ENTITY | {"start": "0"}]}, '"start" must be a whole number'),
        ({"entities": ""}, '"entities" must be a list'),
        ({"relations": ""}, '"relations" must be a list'),
        ({"reviewed": False}, '"reviewed" must be a list'),
        ({"meta": []}, '"meta" must be an object'),
        ({"entities": [ENTITY | {"end": 99}]}, "ends at 99"),
        ({"entities": [ENTITY | {"end": 0}]}, "end after it starts"),
        ({"entities": [ENTITY | {"text": "arfarin"}]}, "not what the note has"),
        ({"entities": [ENTITY, ENTITY | {"end": 3}]}, "Two entities have the id"),
        ({"entities": [ENTITY], "relations": [{"label": "R", "head": 1, "tail": 2}]}, '"tail"'),
    ],
)
def test_a_bad_record_names_its_line_and_cause(change, cause, tmp_path):
    bad = json.dumps({"id": "b", "text": "warfarin"} | change)
    with pytest.raises(InputError, match=cause) as error:
        load(put(tmp_path, {"a.jsonl": f'{{"id": "a", "text": ""}}\n{bad}\n'}), format="jsonl")
    assert error.value.line == 2
    assert "arfarin" not in str(error.value)


@pytest.mark.parametrize("line", ['{"id": "a", "te', "[1]", "[" * 100_000])
def test_a_line_that_is_no_object_is_refused(line, tmp_path):
    with pytest.raises(InputError, match=r"a\.jsonl:1"):
        load(put(tmp_path, {"a.jsonl": line}))


def test_a_long_first_note_is_recognised_without_an_extension(tmp_path):
    note = Document("a", "word " * 10_000)
    assert round_trip([note], tmp_path / "out", "jsonl")[0] == [note]


def test_a_field_of_the_users_named_synthetic_is_not_the_mark(tmp_path):
    put(tmp_path, {"a.jsonl": '{"id": "a", "text": "x", "synthetic": "no", "split": "test"}'})
    (note,), _ = load(tmp_path)
    assert (note.synthetic, note.meta) == (None, {"synthetic": "no"})


@pytest.mark.parametrize("split", ["dev", "test"])
def test_synthetic_text_cannot_be_held_out(tmp_path, split):
    line = f'{{"id": "a", "text": "x", "synthetic_from": "b", "split": "{split}"}}'
    with pytest.raises(InputError, match="is synthetic, so it cannot be in the"):
        load(put(tmp_path, {"a.jsonl": line}))


@pytest.mark.parametrize("name", ["notes.json", "notes.jsonl"])
@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_records_reads_as_its_lines_do(tmp_path, name, indent):
    rows = [{"NOTE_ID": n, "note_text": "fever", "date": f"{n}/04/2021"} for n in (3, 13)]
    lines = "\n".join(map(json.dumps, rows))
    put(tmp_path, {name: json.dumps(rows, indent=indent), "lines.jsonl": lines})
    notes, _ = load(tmp_path / name)
    assert [(note.id, str(note.date)) for note in notes] == [
        ("3", "2021-04-03"),
        ("13", "2021-04-13"),
    ]
    assert notes == load(tmp_path / "lines.jsonl")[0]
