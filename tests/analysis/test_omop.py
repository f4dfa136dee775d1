from datetime import date

from chartmark import LossReport, WriteOptions, write
from chartmark.distant.concepts import Concept
from tests.analysis.notes import MEDICATION, drug_note, entity, pick, predicted, rows_of


def note_nlp(folder, notes, **more):
    write(notes, folder / "note_nlp.csv", "omop", schema=MEDICATION, **more)
    return rows_of(folder / "note_nlp.csv")


def test_columns_and_required_fields(tmp_path):
    options = WriteOptions(concepts=(Concept("aspirin", code="1191", omop_id=1112807),))
    (row,) = note_nlp(tmp_path, [drug_note("12", "On ASPIRIN.", "ASPIRIN")], options=options)
    assert " ".join(row) == (
        "note_nlp_id note_id section_concept_id snippet offset lexical_variant "
        "note_nlp_concept_id note_nlp_source_concept_id nlp_system nlp_date nlp_datetime "
        "term_exists term_temporal term_modifiers"
    )
    assert list(row.values())[:7] == ["1", "12", "0", "On ASPIRIN.", "3", "ASPIRIN", "1112807"]
    assert (date.today() - date.fromisoformat(row["nlp_date"])).days in (0, 1)
    assert {"label=Drug", "code=1191"} <= set(row["term_modifiers"].split(";"))


def test_a_term_exists_if_the_patient_has_it_or_had_it(tmp_path):
    names = ["status", "historical", "negated", "other_person", "hypothetical"]
    notes = [drug_note(str(n), "x", "x", **{name: "true"}) for n, name in enumerate(names)]
    notes.append(predicted("9", "x", entity("x", "x")))
    assert pick(note_nlp(tmp_path, notes), "term_exists", "term_temporal") == [
        ("Y", "present"),
        ("Y", "past"),
        *[("N", "")] * 3,
        ("", ""),
    ]


def test_an_id_that_is_no_integer_cannot_join_another_note(tmp_path):
    loss = LossReport()
    rows = note_nlp(tmp_path, [drug_note(id, "x", "x") for id in ("007", "7", "a")], loss=loss)
    assert pick(rows, "note_id") == [("-1",), ("7",), ("-2",)]
    assert rows[0]["term_modifiers"].startswith("source_note_id=007;")
    assert list(loss.counts.values()) == [2]


def test_cells_fit_their_columns(tmp_path):
    text = "=" + "long " * 100 + "end"
    (row,) = note_nlp(tmp_path, [drug_note("1", text, text, status="s" * 3000)])
    assert row["lexical_variant"].startswith("=")
    assert len(row["lexical_variant"]) == 250 >= len(row["snippet"])
    assert len(row["term_modifiers"]) <= 2000
