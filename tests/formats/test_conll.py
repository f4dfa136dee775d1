import pytest

from chartmark.core import Document, Entity, InputError, Review, UsageError
from chartmark.formats import WriteOptions
from tests.formats.samples import counted, load, put, quotes, round_trip

WORDS = ["vitamin", "K", "warfarin", "for", "deep", "vein", "clot"]
TAGS = {
    "iob1": "I-Drug I-Drug B-Drug O I-Sign I-Sign I-Sign",
    "iob2": "B-Drug I-Drug B-Drug O B-Sign I-Sign I-Sign",
    "bioes": "B-Drug E-Drug S-Drug O B-Sign I-Sign E-Sign",
    "bilou": "B-Drug L-Drug U-Drug O B-Sign I-Sign L-Sign",
}


def block(scheme="iob2", gap="\t"):
    return "".join(f"{w}{gap}{t}\n" for w, t in zip(WORDS, TAGS[scheme].split(), strict=True))


@pytest.mark.parametrize("scheme", TAGS)
@pytest.mark.parametrize(("name", "gap"), [("a.tsv", "\t"), ("a.txt", " NN  x "), ("a.IOB", " ")])
def test_every_scheme_is_read_and_written(scheme, name, gap, tmp_path):
    (note,), _ = load(put(tmp_path, {name: block(scheme, gap)}))
    assert quotes(note) == [("Drug", "vitamin K"), ("Drug", "warfarin"), ("Sign", "deep vein clot")]
    assert note.reviewed == (Review(0, len(note.text), None, frozenset(), frozenset()),)
    round_trip([note], tmp_path / "out", "conll", options=WriteOptions(scheme))
    assert (tmp_path / "out").read_text("utf-8") == f"-DOCSTART-\tO\n\n{block(scheme)}\n"


def test_blocks_are_documents_or_else_sentences(tmp_path):
    two = f"{block()}\n \n{block()}"
    apart, _ = load(put(tmp_path, {"a.conll": two}))
    assert [(note.id, note.sentences) for note in apart] == [("a-1", ()), ("a-2", ())]
    (joined,), _ = load(put(tmp_path, {"a.conll": f"-DOCSTART- -X- O\n\n{two}"}))
    assert (joined.sentences, len(joined.entities)) == (((0, 37), (38, 75)), 6)


def test_a_hash_is_a_token_only_when_tagged(tmp_path):
    (note,), loss = load(put(tmp_path, {"a.conll": "# sent_id = 1\n#\tO\n4\tB-Dose\n"}))
    assert (note.text, counted(loss, "comment")) == ("# 4", 1)


def test_a_header_row_is_skipped(tmp_path):
    (note,), _ = load(put(tmp_path, {"a.tsv": f"Token\tLabel\n{block()}"}))
    assert note.text == " ".join(WORDS)


def test_the_longest_of_overlapping_entities_is_kept(tmp_path):
    spans = [((0, 4),), ((0, 8),), ((0, 4), (9, 12))]
    note = Document("a", "left arm leg", tuple(Entity("Site", s) for s in spans)).confirmed()
    (copy,), loss = round_trip([note], tmp_path / "out", "conll")
    assert quotes(copy) == [("Site", "left arm")]
    assert counted(loss, "overlaps") == counted(loss, "fragments") == 1


@pytest.mark.parametrize(
    "text", ["Blood group O\n", "Hepatitis B-positive\nGroup O\nPlan B\nRest\n"]
)
def test_a_note_with_words_like_tags_is_a_note(text, tmp_path):
    assert load(put(tmp_path, {"a.txt": text}))[0] == [Document("a", text)]


@pytest.mark.parametrize("line", ["aspirin\tDrug", "aspirin", "O"])
def test_a_line_without_a_tag_is_located(line, tmp_path):
    with pytest.raises(InputError, match=r"a\.txt:8: .*tag"):
        load(put(tmp_path, {"a.txt": f"{block()}{line}\n"}))


def test_an_unknown_scheme_lists_the_choices():
    with pytest.raises(UsageError, match="iob2, iob1, bioes, bilou"):
        WriteOptions("bio")
