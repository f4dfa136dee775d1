import csv
import io
from itertools import combinations

import pytest

from chartmark.core import InputError
from chartmark.core.coverage import Coverage
from chartmark.formats import read
from tests.formats.samples import counted, load, put, quotes

HEADER = list("12345678")
TAKE = 'Take "heparin", 5 mg and aspirin.'
ROWS = [
    [
        "Dose-Drug",
        'Take "heparin", [s1] 5 mg [e1] and aspirin.',
        'Take " [s2] heparin [e2] ", 5 mg and aspirin.',
        *("Dose", "Drug", "T2", "T1", "007"),
    ],
    ["NonRel", "[s1] Rash [e1]", "On [s2] iron [e2]", "ADE", "Drug", "T2", "T1", "b"],
    [
        "NonRel",
        'Take "heparin", [s1] 5 mg [e1] and aspirin.',
        'Take "heparin", 5 mg and [s2] aspirin [e2] .',
        *("Dose", "Drug", "T2", "T3", "007"),
    ],
]


def table(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def saved(**dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([HEADER, *ROWS])
    return text.getvalue()


def notes(folder, rows):
    return load(put(folder, {"train.tsv": table(rows)}) / "train.tsv")


def distances(note):
    def line(entity):
        return note.text.count("\n", 0, entity.start)

    return [line(pair.second) - line(pair.first) for pair in note.judgements]


def test_rows_of_one_file_name_make_a_note_that_knows_only_its_pairs(tmp_path):
    (first, second), loss = notes(tmp_path, [HEADER, *ROWS])
    assert (first.id, first.text, first.reviewed) == ("007", TAKE, ())
    assert quotes(first) == [("Drug", "heparin"), ("Dose", "5 mg"), ("Drug", "aspirin")]
    heparin, dose, aspirin = (entity.key for entity in first.entities)
    assert [relation.key for relation in first.relations] == [(dose, heparin, "Dose-Drug")]
    known = Coverage(first)
    assert known.relation(dose, heparin, "Dose-Drug")
    assert known.relation(dose, aspirin, "Dose-Drug")
    assert not known.relation(heparin, aspirin, "Dose-Drug")
    assert not known.entity(heparin)
    assert (second.text, second.sentences) == ("On iron\nRash", ((0, 7), (8, 12)))
    assert not loss.counts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", table(ROWS)),
        ("a.TSV", "\ufeff" + table([HEADER, *ROWS]).replace("\n", "\t\r\n\r\n")),
        ("a.txt", table([["Pairs"], ["label", "text", "text_b"], *ROWS])),
        ("a.tsv", table(ROWS).replace("[s", "[S").replace("[e", "[E").replace("NonRel", "NONREL")),
        ("a.tsv", table([HEADER, *ROWS[:1], HEADER, *ROWS[1:]])),
        ("a.tsv", saved(delimiter="\t")),
        ("a.tsv", saved(delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("a.tsv", table([["", *HEADER], *([str(n), *row] for n, row in enumerate(ROWS))])),
        ("a.tsv", table([[row[0], "", *row[1:]] for row in [HEADER, *ROWS]])),
        ("a.csv", saved()),
        ("a.csv", saved(delimiter=";")),
    ],
)
def test_files_as_people_save_them_read_the_same(name, text, tmp_path):
    found, _ = load(put(tmp_path / "other", {name: text}))
    assert found == notes(tmp_path, [HEADER, *ROWS])[0]


def test_a_quote_that_never_closes_is_text(tmp_path):
    row = ["pos", '" [s1] a [e1] b', '" a [s2] b [e2]']
    assert [n.text for n in notes(tmp_path, [row, ROWS[1][:3]])[0]] == ['" a b', "Rash\nOn iron"]


def test_three_columns_suffice(tmp_path):
    (first, second), _ = notes(tmp_path, [row[:3] for row in ROWS])
    assert (first.id, second.id, first.text) == ("train-1", "train-2", TAKE)
    assert [entity.label for entity in first.entities] == ["Entity"] * 3


def test_a_table_of_notes_that_mentions_markers_stays_one(tmp_path):
    text = "Seen, [s1] a [e1], [s2] b [e2]"
    (note,), _ = notes(tmp_path, [["id", "text", "ward"], ["n", text, "4"]])
    assert (note.text, note.entities) == (text, ())


@pytest.mark.parametrize(("ids", "copies"), [(["T3", "T4"], 2), (["T1", "T2"], 1)])
def test_ids_tell_a_repeated_sentence_from_a_repeated_row(ids, copies, tmp_path):
    start = ["pos", "[s1] a [e1] b", "a [s2] b [e2]", "X", "Y"]
    (note,), loss = notes(tmp_path, [[*start, "T1", "T2", "n"], [*start, *ids, "n"]])
    assert (note.text.count("a b"), distances(note)) == (copies, [0] * copies)
    assert counted(loss, "repeated row") == 2 - copies


@pytest.mark.parametrize(
    ("links", "repeats"),
    [([(3, 2), (1, 4), (4, 3), (5, 1)], False), (list(combinations(range(1, 7), 2)), True)],
)
def test_the_sentences_of_every_row_are_neighbours(links, repeats, tmp_path):
    rows = [
        ["pos", f"[s1] w{a} [e1] .", f"[s2] w{b} [e2] .", "X", "X", f"T{a}", f"T{b}", "n"]
        for a, b in links
    ]
    (note,), loss = notes(tmp_path, rows)
    assert distances(note) == [1] * len(links)
    found = {(r.head.quote(note.text), r.tail.quote(note.text)) for r in note.relations}
    assert found == {(f"w{a}", f"w{b}") for a, b in links}
    assert bool(counted(loss, "sentence repeated")) == repeats


def test_odd_labels_are_counted(tmp_path):
    rows = [ROWS[0], ["no_relation", *ROWS[0][1:]], ["", *ROWS[2][1:]]]
    (note,), loss = notes(tmp_path, rows)
    assert (len(note.entities), len(note.relations), len(note.judgements)) == (3, 1, 1)
    assert [counted(loss, w) for w in ("read as NonRel", "another row", "unknown")] == [1, 1, 1]


@pytest.mark.parametrize("line", [2, 3])
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["pos", "secret", "secret", *ROWS[1][3:]], r"must hold \[s1\]"),
        (["pos", "[s1] secret [e1]", "[e2] secret [s2]", *ROWS[1][3:]], r"must hold \[s2\]"),
        (["pos", "[s1] [e1] secret", "[s2] secret [e2]", *ROWS[1][3:]], "Nothing stands"),
        (["pos", "[s1] secret [e1]", "[s2] secret [e2]", "X"], "4 cells"),
    ],
)
def test_a_bad_row_is_located_without_its_words(cells, cause, line, tmp_path):
    rows = [HEADER, *ROWS]
    rows.insert(line - 1, cells)
    with pytest.raises(InputError, match=rf"train.tsv:{line}: .*{cause}") as caught:
        notes(tmp_path, rows)
    assert "secret" not in str(caught.value)
    failures = []
    assert len(list(read(tmp_path / "train.tsv", on_failure=failures.append))) == 2
    assert [failure.line for failure in failures] == [line]
