"""Our exports, loaded by the libraries and databases that they are meant for."""

import json
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import duckdb
import openpyxl
import pytest
from bioc import biocjson, biocxml, pubtator
from bioc.brat import decoder as brat
from label_studio_sdk.label_interface import LabelInterface

from chartmark import Document, Entity, LossReport, Relation, WriteOptions, write
from tests.analysis.notes import MEDICATION, drug_note
from tests.formats.samples import counted

TEXTS = ["Plan:\r\n", "Plan:  \nSee\r\nbelow. ", "\r\n\r\n", "Día 2 💊\t", ""]
NOTE_NLP = """CREATE TABLE note_nlp (
    note_nlp_id integer PRIMARY KEY, note_id {} NOT NULL, section_concept_id integer,
    snippet text CHECK (length(snippet) <= 250), "offset" text CHECK (length("offset") <= 50),
    lexical_variant text NOT NULL CHECK (length(lexical_variant) <= 250),
    note_nlp_concept_id integer, note_nlp_source_concept_id integer,
    nlp_system text CHECK (length(nlp_system) <= 250), nlp_date date NOT NULL,
    nlp_datetime timestamp, term_exists text CHECK (length(term_exists) <= 1),
    term_temporal text CHECK (length(term_temporal) <= 50),
    term_modifiers text CHECK (length(term_modifiers) <= 2000))"""


def note(number, opening, predicted):
    at = len(opening)
    drug = Entity("Drug", ((at, at + 8),), {"Negated": "true"}, "D1")
    dose = Entity("Dose", ((at + 9, at + 14),), code="D2")
    links = (Relation("Dose-Drug", dose, drug),)
    made = Document(str(number), f"{opening}warfarin 5\r\nmg daily", (drug, dose), links)
    return replace(made, predicted="fast 1") if predicted else made.confirmed()


@pytest.fixture(params=[False, True], ids=["confirmed", "predicted"])
def export(request, tmp_path):
    def written(name):
        notes = [note(number, text, request.param) for number, text in enumerate(TEXTS)]
        write(notes, tmp_path / "out", name)
        return tmp_path / "out"

    return written


def words(text, spans):
    return [text[start:end].split() for start, end in spans]


WORDS = [["warfarin"], ["5", "mg"]]


def test_bioc_reads_our_pubtator(export):
    found = pubtator.loads(export("pubtator").read_text(encoding="utf-8"))
    assert len(found) == len(TEXTS)
    for article in found:
        quotes = [article.text[a.start : a.end] for a in article.annotations]
        assert quotes == [a.text for a in article.annotations] == ["warfarin", "5  mg"]
        assert [(a.id, len(article.relations)) for a in article.annotations] == [
            ("D1", 1),
            ("D2", 1),
        ]


@pytest.mark.parametrize(("name", "reader"), [("bioc", biocxml), ("bioc-json", biocjson)])
def test_bioc_reads_our_bioc(export, name, reader):
    with export(name).open("rb") as file:
        found = reader.load(file).documents
    assert len(found) == len(TEXTS)
    for (passage,) in (document.passages for document in found):
        spans = [(a.total_span.offset, a.total_span.end) for a in passage.annotations]
        assert words(passage.text, spans) == WORDS
        assert len(passage.relations) == 1


def test_bioc_reads_our_brat(export):
    folder = export("brat")
    for number in range(len(TEXTS)):
        text, lines = ((folder / f"{number}.{x}").read_bytes().decode() for x in ("txt", "ann"))
        found = brat.loads(text, re.sub(r"(?m)^N.*\n", "", lines))  # It has no reader for codes.
        for entity in found.entities:
            assert entity.text == " ".join(text[s.begin : s.end] for s in sorted(entity.locations))
        assert [entity.text for entity in found.entities] == ["warfarin", "5 mg"]
        assert len(found.relations) == 1


def test_label_studio_accepts_our_tasks_under_the_setup_in_the_manual(export):
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    interface = LabelInterface(re.search(r"<View>.*</View>", manual, re.DOTALL)[0])
    interface.validate()
    tasks = json.loads(export("label-studio").read_bytes())
    works = [work for task in tasks for work in task.get("annotations") or task["predictions"]]
    assert len(works) == len(TEXTS)
    for work in works:
        assert interface.validate_prediction(work, return_errors=True) == []
    works[0]["result"][0]["value"]["labels"] = ["Unheard of"]
    assert interface.validate_prediction(works[0], return_errors=True)


def omop(folder, ids, kind="csv", text="Has x"):
    notes, loss = [drug_note(id, text, text) for id in ids], LossReport()
    options = WriteOptions(table_format=kind)
    write(notes, folder / f"out.{kind}", "omop", schema=MEDICATION, options=options, loss=loss)
    return folder / f"out.{kind}", loss


def loaded(path, columns, id_type="integer"):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute(NOTE_NLP.format(id_type))
        db.execute(f"COPY note_nlp FROM '{path}'")
        return db.execute(f"SELECT {columns} FROM note_nlp ORDER BY note_nlp_id").fetchall()


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_omop_loads_as_it_is(tmp_path, kind):
    path, loss = omop(tmp_path, ["-2", "a", "-1", "2147483647.000"], kind, '-ve "x",\0\r\n=y')
    assert loaded(path, "note_id") == [(-2,), (-3,), (-1,), (2147483647,)]
    assert set(loaded(path, "lexical_variant, nlp_system")) == {
        ('-ve "x",  =y', f"chartmark {version('chartmark')} v1")
    }
    assert not any("\0" in cell for row in loaded(path, "snippet, term_modifiers") for cell in row)
    assert loss.counts.total() == 1


def test_an_id_too_large_for_omop_is_reported_and_keeps_every_digit(tmp_path):
    ids = ["2147483648", "1234567890123456789"]
    path, loss = omop(tmp_path, ids)
    assert counted(loss, "note_id too large") == 2
    assert loaded(path, "note_id", "bigint") == [(int(id),) for id in ids]
    rows = openpyxl.load_workbook(omop(tmp_path, ids, "xlsx")[0]).active.values
    assert [str(row[1]) for row in rows][1:] == ids


def test_a_stand_in_fits_the_column_below_the_lowest_id(tmp_path):
    path, _ = omop(tmp_path, ["-2147483648", "-1", "a"])
    assert loaded(path, "note_id")[2] == (-2,)
