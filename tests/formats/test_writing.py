import os
import shutil
from dataclasses import replace

import pytest

from chartmark.core import (
    ChartmarkError,
    Document,
    EntityType,
    InputError,
    Relation,
    Review,
    Schema,
)
from chartmark.formats import FORMATS, read, write
from tests.formats.samples import NOTE, counted, load, put, round_trip

PREDICTED = replace(NOTE, id="p", reviewed=(), predicted="fast", split="test")

WRITABLE = [name for name in FORMATS if FORMATS[name].holds.writable]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def failing():
    yield NOTE
    raise InputError("source", 2, "Broken")


@pytest.mark.parametrize("name", WRITABLE)
def test_a_failure_leaves_nothing_and_destroys_nothing(name, tmp_path):
    with pytest.raises(InputError):
        write(failing(), tmp_path / "new/out", name)
    assert contents(tmp_path) == {}
    write([PREDICTED], tmp_path / "out", name)
    before = contents(tmp_path)
    with pytest.raises(InputError):
        write(failing(), tmp_path / "out", name, overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", [name for name in WRITABLE if FORMATS[name].holds.readable])
def test_overwriting_must_be_asked_for_and_spares_the_source(name, tmp_path):
    out = tmp_path / "out"
    links = (Relation("Of", *NOTE.entities),)
    write([replace(PREDICTED, id=NOTE.id, relations=links)], out, name)
    with pytest.raises(ChartmarkError, match="--overwrite"):
        write([NOTE], out, name)
    with pytest.raises(ChartmarkError, match="replace the source"):
        write(read(out), out, name, overwrite=True, source=out)
    (copy,), _ = round_trip([replace(NOTE, relations=links)], out, name, overwrite=True)
    assert (copy.id, copy.predicted, copy.split) == (NOTE.id, None, None)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
@pytest.mark.parametrize("name", WRITABLE)
def test_only_the_owner_can_read_the_result(name, tmp_path):
    write([PREDICTED], tmp_path / "new/out", name)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_overwriting_a_folder_keeps_other_files_and_their_marks(tmp_path):
    write([NOTE, PREDICTED], tmp_path, "brat")
    put(tmp_path, {"thesis.doc": "mine"})
    back, loss = round_trip([Document("n1", "new text")], tmp_path, "brat", overwrite=True)
    assert back == [Document("n1", "new text"), PREDICTED]
    assert (tmp_path / "thesis.doc").read_text() == "mine"
    assert counted(loss, "earlier file") == 3


def test_a_failure_while_replacing_files_is_undone(tmp_path):
    put(tmp_path, {"n1.txt": "old", "p.ann/inner": "mine", "p.txt": "old"})
    before = contents(tmp_path)
    with pytest.raises(ChartmarkError, match="is a folder"):
        write([NOTE, PREDICTED], tmp_path, "brat", overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("name", "dest"), [("jsonl", "folder"), ("brat", "folder/file")])
def test_a_destination_of_the_wrong_kind_is_refused(name, dest, tmp_path):
    with pytest.raises(ChartmarkError, match="is not a"):
        write([NOTE], put(tmp_path, {"folder/file": "mine"}) / dest, name, overwrite=True)


def test_hard_ids_get_safe_distinct_names(tmp_path):
    ids = ["a/b", "a_b", "../x", "A", "a", "CON", "nul.x", "é" * 200, "a.", ".hidden", "c:\\d"]
    back, _ = round_trip([Document(id_, id_) for id_ in ids], tmp_path / "out", "text")
    assert {note.id: note.text for note in back} == {id_: id_ for id_ in ids}
    names = {path.stem.lower() for path in (tmp_path / "out").glob("*.txt")}
    assert len(names) == len(ids)
    assert all(name.replace("_", "").isalnum() and name != "con" for name in names)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_two_notes_with_one_id_are_refused(tmp_path):
    with pytest.raises(ChartmarkError, match="Two notes"):
        write([NOTE, NOTE], tmp_path / "out", "jsonl")


def test_there_is_no_sidecar_unless_needed(tmp_path):
    write([NOTE], tmp_path, "brat")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["n1.ann", "n1.txt"]


def test_the_sidecar_is_honoured_for_one_file_or_a_zip(tmp_path):
    write([PREDICTED], tmp_path / "out", "brat")
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "out")
    for source in (tmp_path / "out/p.ann", tmp_path / "out/p.txt", archive):
        assert load(source)[0] == [PREDICTED]


def test_a_sidecar_is_not_applied_to_notes_that_moved(tmp_path):
    out = tmp_path / "out.txt"
    write([PREDICTED], out, "pubtator")
    out.write_bytes(b"new|t|Added first\n\n" + out.read_bytes())
    with pytest.raises(InputError, match="edited, moved or removed"):
        load(out)


@pytest.mark.parametrize(("labels", "annotated"), [("Drug Dose", True), ("Drug Dose Form", False)])
def test_a_label_added_later_makes_a_note_incomplete(labels, annotated, tmp_path):
    known = frozenset({"Drug", "Dose"})
    note = replace(NOTE, reviewed=(Review(0, 10, known), Review(11, 15, known)))
    schema = Schema(tuple(map(EntityType, labels.split())))
    (copy,), loss = round_trip([note], tmp_path, "brat", schema=schema)
    assert copy.annotated == (tmp_path / "n1.ann").exists() == annotated
    assert counted(loss, "entity dropped") == (0 if annotated else 2)


def test_a_format_that_is_only_read_is_refused(tmp_path):
    with pytest.raises(ChartmarkError, match="can be read, not written"):
        write([], tmp_path / "out", "medcattrainer")
    assert not list(tmp_path.iterdir())
