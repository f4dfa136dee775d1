"""One person under several ids: in one split, and erased as one."""

import datetime
from dataclasses import replace

import pytest

import chartmark
from chartmark import Document, WriteOptions
from chartmark.store import Store
from tests.models.notes import note, notes
from tests.project.projects import add, make, rows, stored
from tests.runtime.killed import WORD, holders

FORM = "Please read this leaflet before you go home." + " Ask us anything." * 5
OTHERS = [replace(d, patient=f"p{n}") for n, d in enumerate(notes(8))]


def visit(patient, person, number=1, drug="warfarin", **fields):
    text = f"Visit {number} of number {person}: [{drug}|Drug] [5 mg|Dose]." + " Nothing to add." * 6
    return note(text, id=f"{patient}-{number}", patient=patient, **fields).confirmed()


def form(patient, **fields):
    return Document(f"{patient}-form", FORM, patient=patient, **fields)


def theirs(patient, numbers=(1, 2)):
    return [visit(patient, "zero", number, WORD) for number in numbers]


@pytest.mark.parametrize("visits", [{"a": [1], "b": [1, 2]}, dict.fromkeys("abc", (1, 2))])
def test_one_import_gives_every_id_of_a_person_one_split(tmp_path, visits):
    source = [visit(f"{x}{n}", n, v) for x in visits for n in range(50) for v in visits[x]]
    source += [form(f"a{n}") for n in range(50)]
    splits = []
    for name, ordered in {"forward": source, "backward": source[::-1]}.items():
        found = stored(make(tmp_path / name, ordered, test_share=0.3))
        splits.append({(d.patient[1:], d.split) for d in found.values()})
    assert len(splits[0]) == 50
    assert splits[0] == splits[1]
    assert 25 > sum(split == "test" for _, split in splits[0]) > 5


def test_an_id_with_no_split_takes_that_of_the_other(tmp_path):
    project = make(tmp_path, [visit("a", 0), visit("b", 0, split="test")])
    assert stored(project)["a-1"].split == "test"


def test_rare_forms_do_not_chain_a_ward_into_one_split(tmp_path):
    ward = [visit(f"p{n}", "any", number) for n in range(300) for number in (n, n + 1)]
    found = stored(make(tmp_path, ward, test_share=0.3))
    assert {d.split for d in found.values()} == {"train", "validation", "test"}


def leaky():
    given = {"a": "test", "b": "train"}
    two = [replace(d, split=x) for id, x in given.items() for d in theirs(id, (1, id))]
    return [*(replace(d, split="train") for d in OTHERS), *two]


def test_a_source_that_splits_a_person_is_not_trained_on_their_notes(tmp_path):
    chartmark.write(leaky(), source := tmp_path / "notes.jsonl", "jsonl")
    assert chartmark.train(source).documents == len(OTHERS)


def test_a_project_withholds_them_even_if_it_had_them_already(tmp_path):
    project, query = make(tmp_path, leaky()), "SELECT id FROM notes WHERE withheld ORDER BY id"
    with Store(project) as store:
        assert rows(store, query) == [("b-1",), ("b-b",)]
        with store.writing() as db:
            db.execute("UPDATE notes SET withheld = 0")
        chartmark.Workbench(project).close()
        assert rows(store, query) == [("b-1",), ("b-b",)]


def test_erasure_takes_the_other_ids_and_leaves_those_who_share_a_form(tmp_path):
    ours = [*theirs("007"), *theirs("second", (1, 2, 3)), *theirs("7", [4]), form("007")]
    project = make(tmp_path, [*OTHERS, form("p1"), form("p2"), *ours])
    (tmp_path / "source.jsonl").unlink()
    assert chartmark.erase(project, "007", keep=["7"], dry_run=True).similar == ["7"]
    with pytest.raises(chartmark.ChartmarkError, match="'p1' is not one"):
        chartmark.erase(project, "007", keep=["p1"])
    result = chartmark.erase(project, "007")
    assert (result.notes, result.also, result.similar) == (7, ["7", "second"], [])
    assert (len(stored(project)), holders(tmp_path)) == (10, set())
    assert add(project, [*theirs("second", [9]), form("new")]).added == 1


@pytest.mark.parametrize("why", ["other days", "much else"])
def test_one_shared_text_that_may_be_a_form_is_named_and_stays(tmp_path, why):
    days = {"a": datetime.date(2020, 1, 1), "b": datetime.date(2021, 1, 1)}
    source = [form(id, date=day if why == "other days" else None) for id, day in days.items()]
    source += [visit(id, id, n) for id in days for n in range(4 * (why == "much else"))]
    result = chartmark.erase(project := make(tmp_path, source), "a")
    assert (result.also, result.similar) == ([], ["b"])
    assert len(stored(project)) == len(source) // 2


def short(patient):
    texts = (f"Day {n} on {WORD}, and doing as well as hoped." for n in range(3))
    return [Document(f"{patient}{n}", text, patient=patient) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("erased", "again"),
    [
        (theirs("old"), theirs("new", (3, 1))),
        (theirs("old"), [*theirs("new"), *theirs("newer")]),
        (short("old"), short("new")),
    ],
)
def test_an_erased_patient_does_not_return_under_new_ids(tmp_path, erased, again):
    project = make(tmp_path, [*OTHERS, *erased, form("old")])
    chartmark.erase(project, "old")
    result = add(project, [*again, *(form(f"q{n}") for n in range(3)), visit("r", 1)])
    assert result.added == 4
    assert result.loss.lines() == [f"{len(again)} x note left out: it or its patient was erased"]


def test_an_erased_note_stays_out_and_its_patient_stays_in(tmp_path):
    project = make(tmp_path, theirs("old"))
    chartmark.erase(project, note="old-1")
    add(project, [replace(theirs("old")[0], id="renumbered"), *theirs("new", (1, 2, 3))])
    assert set(stored(project)) == {"old-2", "new-2", "new-3"}


@pytest.fixture
def study(tmp_path):
    project = make(tmp_path / "in", [*OTHERS, *theirs("a/b")])
    chartmark.train(project, tmp_path / "in/model")
    return project, tmp_path / "in/model", tmp_path / "out/result"


@pytest.mark.parametrize("to", ["jsonl", "tables", "omop", "brat", "ddi"])
def test_an_update_drops_erased_notes_and_keeps_those_of_other_sources(study, to):
    project, model, out = study
    other = project.with_name("other.jsonl")
    chartmark.write([Document("elsewhere", "We gave aspirin 5 mg.")], other, "jsonl")
    chartmark.extract(model, project, out, to=to)
    chartmark.extract(model, other, out, to=to, update=True)
    assert holders(out.parent)
    chartmark.erase(project, "a/b")
    result = chartmark.extract(model, project, out, to=to, update=True)
    assert (result.documents, holders(out.parent)) == (len(OTHERS) + 1, set())
    assert not any(b"a/b" in p.read_bytes() for p in out.parent.rglob("*") if p.is_file())


@pytest.mark.parametrize(
    ("first", "then"),
    [("brat", "brat"), ("text", "ddi"), ("xmi", "xmi"), ("xlsx", "csv"), ("csv", "parquet")],
)
def test_overwriting_removes_what_held_erased_notes_and_nothing_else(study, first, then):
    project, _, out = study

    def export(to):
        tabled = to in ("csv", "xlsx", "parquet")
        options = WriteOptions(table_format=to) if tabled else None
        chartmark.export(project, out, "tables" if tabled else to, writing=options, overwrite=True)

    export(first)
    (out / "protocol.txt").write_text("Ours.")
    assert holders(out)
    chartmark.erase(project, "a/b")
    export(then)
    assert not holders(out)
    assert not any(b"a/b" in path.read_bytes() for path in out.iterdir())
    assert (out / "protocol.txt").exists()


def test_other_tables_stay_in_a_folder_if_nothing_was_erased(study):
    project, _, out = study
    add(project, [Document("mistake", "Well.")])
    chartmark.undo_import(project)
    chartmark.export(project, out, "tables", writing=WriteOptions(table_format="xlsx"))
    chartmark.export(project, out, "tables", overwrite=True)
    assert (out / "tables.xlsx").exists()
