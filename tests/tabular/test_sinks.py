import csv
from datetime import date, datetime

import openpyxl
import pyarrow.parquet as pq

from chartmark import LossReport
from chartmark.tabular import sinks
from chartmark.tabular.sinks import Column

RISKY = ["=SUM(A1)", "+1+1", "-2+3", "@x", " =1", "\t=1"]


def test_csv_defuses_formulas_but_not_numbers(tmp_path):
    with sinks.csv_sink(tmp_path / "t", [Column("=é")]) as add:
        for cell in [*RISKY, "-2.5", -3, None]:
            add([cell])
    with (tmp_path / "t").open(encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["\ufeff'=é", *(f"'{text}" for text in RISKY), "-2.5", "-3", ""]


def test_a_workbook_keeps_text_as_text(tmp_path):
    loss, texts = LossReport(), [*RISKY, "#N/A", "00123"]
    with sinks.workbook_sinks(tmp_path / "t.xlsx", loss) as sheet:
        add = sheet("t", [Column("=a")])
        for cell in [*texts, "a\x00b", "💊" * 20_000, -3, date(2024, 1, 2)]:
            add([cell])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx")["t"]]
    assert [cell.value for cell in cells[:-4]] == ["=a", *texts]
    assert {cell.data_type for cell in cells[:-2]} == {"s"}
    assert [cell.value for cell in cells[-3:]] == ["💊" * 16_383, -3, datetime(2024, 1, 2)]
    assert list(loss.counts.values()) == [1]


def test_a_full_sheet_goes_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(sinks, "SHEET_ROWS", 3)
    with sinks.workbook_sinks(tmp_path / "t.xlsx", LossReport()) as sheet:
        add, _ = sheet("a", [Column("n", "integer")]), sheet("b", [Column("m")])
        for number in range(3):
            add([number])
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [(sheet.title, [row[0] for row in sheet.values]) for sheet in book] == [
        ("a", ["n", 0, 1]),
        ("a 2", ["n", 2]),
        ("b", ["m"]),
    ]


def test_parquet_keeps_every_row_across_batches(tmp_path):
    with sinks.parquet_sink(tmp_path / "t", [Column("n", "integer"), Column("s")]) as add:
        for number in range(9000):
            add([number, None])
    table = pq.read_table(tmp_path / "t")
    assert table["n"].to_pylist() == list(range(9000))
    assert str(table["s"].type) == "string"
