import csv

import openpyxl
import pytest

from chartmark.core import Document
from chartmark.formats import write
from chartmark.tabular import sinks
from tests.formats.samples import NOTE, counted, round_trip

TEXTS = ["=SUM(A1)", "'=x", "-a", "\t+", "#N/A", "a\r\nb\x00\x0c", "_x000D_", "_x0041\r", " ", ""]
NOTES = [Document(f"={n}/", text, meta={"=k": "+", "mrn": "2"}) for n, text in enumerate(TEXTS)]


@pytest.mark.parametrize("name", ["csv", "xlsx", "parquet"])
def test_any_text_reads_back_exactly(name, tmp_path):
    notes = [*NOTES, Document("long", "💊\x01_x0041_ é" * 9000 + "end"), NOTE]
    back, loss = round_trip(notes, tmp_path / f"out.{name}", name)
    assert back == [note.bare() for note in notes]
    assert counted(loss, "entity dropped") == 2
    assert len(list(tmp_path.iterdir())) == 1


def test_no_cell_is_a_formula(tmp_path):
    write(NOTES, tmp_path / "a.xlsx", "xlsx")
    write(NOTES, tmp_path / "a.csv", "csv")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@\t"))]


def test_further_rows_go_to_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(sinks, "SHEET_ROWS", 6)
    assert round_trip(NOTES, tmp_path / "a.xlsx", "xlsx")[0] == NOTES
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["Notes", "Notes 2"]
