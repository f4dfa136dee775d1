import shutil
import zipfile

import pytest

from chartmark.core import MAX_NOTE_LENGTH, Document, InputError, UsageError
from chartmark.formats import read
from tests.formats.samples import counted, load, put

FILES = {
    "notes/b.TXT": "\ufeff\n\ntwo\u00a0 \t\r\n",
    "notes/x/a.txt": "one",
    "notes/y/a.txt": "other",
    "notes/y/a.ann": "",
    "notes/scan.pdf": b"%PDF\xff",
    "notes/.DS_Store": b"\0\xff",
    "notes/.git/c.txt": "hidden",
    "__MACOSX/notes/b.txt": b"\xff",
}


def test_a_folder_and_its_zip_give_the_same_notes(tmp_path):
    folder = put(tmp_path / "all", FILES)
    archive = tmp_path / "ALL.ZIP"
    shutil.move(shutil.make_archive(tmp_path / "all", "zip", folder), archive)
    for source in (folder, folder / "notes", archive):
        notes, loss = load(source)
        assert notes == [
            Document("b", "\n\ntwo\u00a0 \t\r\n"),
            Document("x/a", "one"),
            Document("y/a", "other").confirmed(),
        ]
        assert loss.counts == {"file in another format skipped (.pdf)": 1}


def test_an_exact_repeat_is_dropped(tmp_path):
    line = '{"id": 1, "text": "a"}\n'
    notes, loss = load(put(tmp_path, {"a.jsonl": line * 2, "b.jsonl": line}))
    assert (len(notes), counted(loss, "exact repeat")) == (1, 2)


@pytest.mark.parametrize("rest", ['"text": "b"', '"text": "a", "entities": []'])
def test_one_id_for_two_notes_is_refused(rest, tmp_path):
    with pytest.raises(InputError, match="Two notes have the id '1'"):
        load(put(tmp_path, {"a.jsonl": f'{{"id": 1, "text": "a"}}\n{{"id": 1, {rest}}}'}))


def test_a_named_format_overrides_recognition(tmp_path):
    put(tmp_path, {"a.txt": "1|t|Title\n1|a|", "b.dat": "words"})
    assert load(tmp_path)[0][0].id == "1"
    assert load(tmp_path, format="text")[0] == [Document("a", "1|t|Title\n1|a|")]
    assert load(tmp_path / "b.dat", format="text")[0] == [Document("b", "words")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(encoding, tmp_path):
    put(tmp_path, {"a.txt": "caffè".encode(encoding)})
    with pytest.raises(InputError, match=r"a\.txt: .*--encoding"):
        load(tmp_path)
    assert load(tmp_path, encoding=encoding)[0][0].text == "caffè"


@pytest.mark.parametrize("options", [{"format": "word"}, {"encoding": "latin-99"}])
def test_unknown_names_are_usage_errors(options, tmp_path):
    with pytest.raises(UsageError, match="Unknown"):
        load(tmp_path, **options)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nowhere", "no such file"),
        ("a.pdf", "--from"),
        ("", "Found no notes"),
        ("b.zip", "damaged"),
    ],
)
def test_a_source_without_notes_is_refused(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load(put(tmp_path, {"a.pdf": "x", "b.zip": "x"}) / name)


def test_a_note_over_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt: .*over the limit"):
        load(put(tmp_path, {"a.txt": "x" * (MAX_NOTE_LENGTH + 1)}))


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(60):
            archive.writestr(f"{number}.txt", b" " * 1_000_000)
    with pytest.raises(InputError, match="times its size"):
        load(tmp_path / "a.zip")


def test_bad_lines_and_files_are_listed_and_the_rest_go_on(tmp_path):
    lines = ['{"id": 1, "text": "a"}', "{oops", '{"id": 2}', '{"id": 3, "text": "c"}']
    put(tmp_path, {"a.jsonl": "\n".join(lines), "b.txt": b"caff\xe8", "c.txt": "fine"})
    failures = []
    assert [note.id for note in read(tmp_path, on_failure=failures.append)] == ["1", "3", "c"]
    places = [(error.path.name, error.line) for error in failures]
    assert places == [("a.jsonl", 2), ("a.jsonl", 3), ("b.txt", None)]


def test_a_source_with_nothing_readable_still_fails(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        list(read(put(tmp_path, {"a.txt": b"\xe8", "b.txt": b"\xe9"}), on_failure=print))
