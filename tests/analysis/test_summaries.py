from datetime import date

import openpyxl
import pyarrow.parquet as pq
import pytest

import chartmark
from chartmark import Document, Review
from chartmark.analysis import scratch
from chartmark.demo.corpus import demo_documents
from chartmark.distant.concepts import Concept
from tests.analysis.notes import MEDICATION, drug_note, entity, pick, predicted, tables

APIXABAN = (Concept("apixaban", ("Éliquis",), "anticoagulant", "B01AF02"),)


def test_every_patient_has_a_row_that_claims_no_more_than_is_known(tmp_path):
    notes = [
        drug_note("1", "On ELIQUIS.", "ELIQUIS", "a"),
        drug_note("2", "Not on apixaban.", "apixaban", "b", negated="true"),
        predicted("3", "", patient="c"),
        Document("4", "On apixaban.", patient="d"),
        predicted("5", "Well.", patient="e"),
        Document("6", "On apixaban.", patient="e"),
        predicted("7", "apixaban", entity("apixaban", "apixaban"), patient="f"),
        Document("8", "Well. On apixaban.", reviewed=(Review(0, 5),), patient="g"),
        Document("9", "Well.", patient="h").confirmed(),
        Document("10", "Well.", reviewed=(Review(0, 5, frozenset({"ADE"})),), patient="i"),
    ]
    found = tables(tmp_path, notes, concepts=APIXABAN)
    assert pick(found["patients"], "anticoagulant", "Drug_affirmed") == [
        ("affirmed", "apixaban"),
        ("no finding", ""),
        ("no finding", ""),
        ("not assessed", ""),
        ("partly assessed", ""),
        ("mentioned", ""),
        ("partly assessed", ""),
        ("no finding", ""),
        ("partly assessed", ""),
    ]
    assert pick(found["notes"], "note", "result", "mentions")[3] == ("4", "not assessed", "")


@pytest.mark.parametrize("in_memory", [0, 1, 1000])
def test_copied_text_counts_once_at_its_earliest_date(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr(scratch, "_IN_MEMORY", in_memory)
    notes = [
        drug_note("undated", "Started aspirin today.", "aspirin"),
        drug_note("copy", "Seen again.\n- started  aspirin today", "aspirin", day=20),
        drug_note("first", "Started aspirin today. Well.", "aspirin", day=1),
        drug_note("new", "Still on Aspirin.", "Aspirin", day=9),
        drug_note("denied", "No aspirin.", "aspirin", day=25, negated="true"),
        drug_note("other", "Started aspirin today.", "aspirin", "q", day=30),
    ]
    found = tables(tmp_path, notes)
    wanted = "first_date", "last_date", "last_seen", "affirmed", "not_affirmed", "copies"
    assert pick(found["patient_concepts"], *wanted) == [
        ("2024-01-01", "2024-01-09", "2024-01-20", "2", "1", "2"),
        ("2024-01-30", "2024-01-30", "2024-01-30", "1", "0", "0"),
    ]
    assert [row["note"] for row in found["mentions"] if row["copied_from"] == "first"] == [
        "copy",
        "undated",
    ]
    assert pick(found["unmatched"], "term", "mentions") == [("aspirin", "6")]


def test_without_attributes_nothing_is_affirmed_but_the_rows_are_useful(tmp_path):
    note = predicted("n", "No aspirin.", entity("No aspirin.", "aspirin"), day=3)
    found = tables(tmp_path, [note], None)
    assert pick(found["patients"], "result", "Drug_mentioned", "first_date") == [
        ("mentioned", "aspirin", "2024-01-03")
    ]
    assert found["mentions"][0]["assertion"] == "not assessed"


def test_unmatched_terms_come_commonest_first(tmp_path):
    names = ["asa", "Eliquis", "Zinc", "zinc"]
    notes = [drug_note(str(n), name, name, None) for n, name in enumerate(names)]
    found = tables(tmp_path, notes, concepts=APIXABAN)
    assert pick(found["unmatched"], "term", "mentions") == [("zinc", "2"), ("asa", "1")]
    assert (len(found["notes"]), found["patients"]) == (4, [])


def test_the_three_file_formats_hold_the_demo_alike(tmp_path):
    notes = demo_documents()[:20]
    for kind in ("parquet", "xlsx"):
        options = chartmark.WriteOptions(table_format=kind)
        chartmark.write(notes, tmp_path / kind, "tables", schema=MEDICATION, options=options)
    plain = tables(tmp_path / "csv", notes)
    book = openpyxl.load_workbook(tmp_path / "xlsx" / "tables.xlsx")
    assert len(plain["mentions"]) == sum(len(note.entities) for note in notes)
    for name, rows in plain.items():
        typed = pq.read_table(tmp_path / "parquet" / f"{name}.parquet").to_pylist()
        assert [{k: "" if v is None else str(v) for k, v in r.items()} for r in typed] == rows
        assert book[name].max_row == len(rows) + 1
    first = pq.read_table(tmp_path / "parquet" / "mentions.parquet").to_pylist()[0]
    assert (type(first["date"]), type(first["start"])) == (date, int)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["csv", "parquet", "xlsx"]
