import re

import pytest

from chartmark.core import TRUE, Document, Entity, InputError, Relation, Review, infer_schema
from chartmark.formats import read_schema
from tests.formats.samples import counted, load, put, quotes, round_trip

TEXT = "warfarin raised left and right arm pain"


def pair(folder, ann, text=TEXT):
    (note,), loss = load(put(folder, {"a.txt": text, "a.ann": ann}))
    return note, loss


def test_every_kind_of_line(tmp_path):
    note, loss = pair(
        tmp_path,
        "R1\tCauses Arg2:E1 Arg1:T1\t\r\n"
        "A1\tNegated E1\nA2\tStatus T1 Past\nA3\tSure R1\n"
        "N1\tReference T1 RxNorm:11289\twarfarin\n"
        "E1\tSign:T2 Site:T3\n*\tSame T1 T2 T3\n#1\tAnnotatorNotes T1\tcheck\n\n"
        "T1\tDrug 0 8\twarfarin\nT2\tSign 35 39\tpain\nT3\tSite 16 20;31 34\tleft arm\n"
        "T4\tDrug 0 8\twarfarin\nR2\tCauses Arg1:T4 Arg2:T2\nR3\tSame Arg1:T1 Arg2:T4",
    )
    assert note.entities == (
        Entity("Drug", ((0, 8),), {"Status": "Past"}, "RxNorm:11289"),
        Entity("Site", ((16, 20), (31, 34))),
        Entity("Sign", ((35, 39),), {"Negated": TRUE}),
    )
    assert [(r.label, r.head.label, r.tail.label, r.symmetric) for r in note.relations] == [
        ("Same", "Drug", "Site", True),
        ("Causes", "Drug", "Sign", False),
        ("Same", "Drug", "Sign", True),
        ("Same", "Site", "Sign", True),
    ]
    for words in ("comment", "event", "repeated entity", "repeated relation", "itself", "of a rel"):
        assert counted(loss, words) == 1


def test_fragments_out_of_order_touching_or_overlapping_are_merged(tmp_path):
    note, _ = pair(tmp_path, "T1\tX 31 34;0 4;4 6;5 8\tarm warf ar rin")
    assert note.entities[0].fragments == ((0, 8), (31, 34))


def test_missing_and_empty_annotation_files_differ(tmp_path):
    (alone, empty), _ = load(put(tmp_path, {"a.txt": "x", "b.TXT": "y", "b.ANN": ""}))
    assert not alone.annotated
    assert empty.reviewed == (Review(0, 1),)


@pytest.mark.parametrize("name", ["a.txt", "a.ann"])
def test_either_file_names_the_pair(name, tmp_path):
    note, _ = pair(tmp_path, "T1\tDrug 0 8\twarfarin")
    assert load(put(tmp_path, {"b.txt": "other"}) / name)[0] == [note]


def test_annotations_without_their_note_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt, is missing"):
        load(put(tmp_path, {"a.ann": ""}))


@pytest.mark.parametrize(("offsets", "text"), [("0 8", TEXT), ("1 9", "\ufeff" + TEXT)])
def test_a_byte_order_mark_is_text_only_if_offsets_count_it(offsets, text, tmp_path):
    note, _ = pair(tmp_path, f"\ufeffT1\tDrug {offsets}\twarfarin", "\ufeff" + TEXT)
    assert (note.text, quotes(note)) == (text, [("Drug", "warfarin")])


def test_an_entity_across_a_line_break_is_cut_there(tmp_path):
    note = Document("a", "chest\r\npain", (Entity("Sign", ((0, 11),)),)).confirmed()
    assert round_trip([note], tmp_path / "out", "brat")[0] == [note]
    assert (tmp_path / "out/a.ann").read_bytes() == b"T1\tSign 0 5;7 11\tchest pain\n"


@pytest.mark.parametrize(
    ("text", "offsets", "cause"),
    [
        ("Meds:\r\nwarfarin", "6 14", "from LF to CRLF"),
        ("Meds:\nwarfarin", "7 15", "from CRLF to LF"),
        ("Meds💊 warfarin", "7 15", "UTF-16"),
        ("Medsé warfarin", "7 15", "bytes"),
        ("Meds: warfarin", "6 13", "one too small"),
        ("Meds: aspirin!", "6 14", "edited"),
    ],
)
def test_wrong_offsets_name_the_line_and_likely_cause(text, offsets, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.ann:2: .*{cause}") as error:
        pair(tmp_path, f"T1\tHead 0 4\tMeds\nT2\tDrug {offsets}\twarfarin", text)
    assert "warfarin" not in str(error.value)


def eight_mentions(shifts):
    starts = [9 * n + shifts.get(n, 0) for n in range(8)]
    return "".join(f"T{n}\tDrug {s} {s + 8}\twarfarin\n" for n, s in enumerate(starts))


def test_a_lone_slip_is_kept_where_it_is_and_reported(tmp_path):
    note, loss = pair(tmp_path, eight_mentions({3: -1}), "warfarin " * 8)
    assert note.entities[3].fragments == ((26, 34),)
    assert counted(loss, "a.ann:4") == 1


@pytest.mark.parametrize("shifts", [{7: -1}, {3: -1, 4: -1}, {3: 4}])
def test_anything_more_than_a_slip_is_refused(shifts, tmp_path):
    with pytest.raises(InputError, match="not the text quoted"):
        pair(tmp_path, eight_mentions(shifts), "warfarin " * 8)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tDrug zero 8\twarfarin", "malformed"),
        ("T2\tDrug 8 0", "ends before"),
        ("T2\tDrug 0 99", "ends at 99"),
        ("T1\tSign 35 39\tpain", "same id"),
        ("R1\tCauses Arg1:T1 Arg2:T9", "no entity"),
        ("R1\tCauses T1", "malformed"),
        ("E1", "malformed"),
        ("warfarin", "not a brat annotation"),
    ],
)
def test_a_bad_line_is_located(line, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.ann:2: .*{cause}"):
        pair(tmp_path, f"T1\tDrug 0 8\twarfarin\n{line}")


@pytest.mark.parametrize("with_schema", [False, True])
def test_names_are_written_as_brat_accepts_them_and_read_back_as_they_were(tmp_path, with_schema):
    labels = ["Señal", "Senal", "Sign/Symptom", "症状", "疾病", "--", "<ANY>", "#1 a|b"]
    traits = {"côté gauche": "sx, dx"}
    entities = tuple(Entity(label, ((n, n + 1),), traits) for n, label in enumerate(labels))
    link = Relation("à côté", *entities[:2], symmetric=True)
    note = Document("a", "abcdefgh", entities, (link,)).confirmed()
    schema = infer_schema([note])
    back, _ = round_trip([note], tmp_path / "out", "brat", schema=schema if with_schema else None)
    assert (back, read_schema(tmp_path / "out").relations) == ([note], schema.relations)
    assert read_schema(tmp_path / "out").entities == schema.entities
    names = [line.split()[1] for line in (tmp_path / "out/a.ann").read_text().splitlines()]
    assert all(re.fullmatch(r"[\w-]*\w[\w-]*", name, re.ASCII) for name in names)


def test_a_quote_may_differ_in_letter_case(tmp_path):
    (note,), _ = load(put(tmp_path, {"a.txt": "no édema", "a.ann": "T1\tSign 3 8\tÉdema"}))
    assert quotes(note) == [("Sign", "édema")]
