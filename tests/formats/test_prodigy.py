import json
from dataclasses import replace

import pytest

from chartmark.core import InputError, Relation, Schema
from chartmark.formats import write
from tests.formats.samples import DOSE, DRUG, NOTE, counted, load, put, quotes

SPAN = {"start": 2, "end": 10, "label": "Drug"}


def tasks(tmp_path, *changes):
    base = {"text": NOTE.text, "spans": [SPAN], "_input_hash": 1, "_task_hash": 2}
    return load(put(tmp_path, {"a.jsonl": "\n".join(json.dumps(base | c) for c in changes)}))


@pytest.mark.parametrize(
    "change",
    [{"answer": "reject"}, {"answer": "ignore"}, {"answer": "accept", "_view_id": "choice"}],
)
def test_only_an_accepted_span_task_is_gold(change, tmp_path):
    (note,), loss = tasks(tmp_path, change)
    assert not note.annotated
    assert counted(loss, "unannotated") == 1


def test_an_unanswered_task_is_predicted(tmp_path):
    (note,), _ = tasks(tmp_path, {"spans": [SPAN | {"source": "rules"}]})
    assert (note.predicted, note.entities) == ("rules", (DRUG,))


def test_a_yes_confirms_only_its_span(tmp_path):
    (note,), _ = tasks(tmp_path, {"answer": "accept", "_view_id": "ner"})
    assert note.entities == (DRUG,)
    assert not Schema().fully_reviewed(note)


def test_the_latest_accepted_version_wins(tmp_path):
    late = {"answer": "accept", "_timestamp": 1700000002, "spans": [SPAN | {"label": "Late"}]}
    early = {"answer": "accept", "_timestamp": 1700000001}
    (note,), loss = tasks(tmp_path, late, early, {"answer": "reject", "_timestamp": 1700000003})
    assert quotes(note) == [("Late", "warfarin")]
    assert counted(loss, "set aside") == 2


def test_sentences_of_one_note_get_their_own_ids(tmp_path):
    notes, _ = tasks(tmp_path, {"meta": {"id": "n"}}, {"meta": {"id": "n"}, "text": "a warfarin"})
    assert len({note.id for note in notes}) == 2


def test_written_spans_and_relations_point_at_tokens(tmp_path):
    write([replace(NOTE, relations=(Relation("Of", DOSE, DRUG),))], tmp_path / "a", "prodigy")
    task = json.loads((tmp_path / "a").read_bytes())
    assert "".join(token["text"] + " " * token["ws"] for token in task["tokens"]) == NOTE.text
    assert [(s["token_start"], s["token_end"]) for s in task["spans"]] == [(1, 1), (2, 3)]
    assert [(r["head"], r["child"]) for r in task["relations"]] == [(3, 1)]


def test_a_task_without_text_is_refused(tmp_path):
    with pytest.raises(InputError, match='"text" is missing'):
        tasks(tmp_path, {"text": None})
