"""Awkward notes on their whole way through a project."""

import pytest

import chartmark
from tests.project.projects import edit, make, mark


@pytest.mark.parametrize("to", ["jsonl", "brat"])
@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("💊 warfarin 5 mg", (2, 10)),
        ("Meds:\r\nwarfarin", (7, 15)),
        ("\n\n\t e\u0301\u00a0 warfarin '; -- =SUM(A1)", (8, 16)),
    ],
)
def test_text_and_offsets_survive_import_editing_and_export(tmp_path, text, span, to):
    project = make(tmp_path)
    (tmp_path / "note.txt").write_bytes(text.encode())
    chartmark.import_notes(project, tmp_path / "note.txt")
    with chartmark.Workbench(project) as bench:
        sheet = bench.next_task("note")
        bench.save(sheet.task, edit(sheet, "confirm", entities=[mark(sheet, "warfarin", "Drug")]))

    chartmark.convert(project, tmp_path / "out", to=to)

    (note,) = chartmark.read(tmp_path / "out")
    assert (note.text, [entity.fragments for entity in note.entities]) == (text, [(span,)])


def test_a_table_with_every_oddity_at_once_gives_the_clean_notes(tmp_path):
    long = "word " * 200_000
    saved = f'\ufeffExport\r\n\r\nID;TEXT\r\n00123;"a;\r\nb"\r\n;\r\n1E5;{long}\r\n'
    (tmp_path / "NOTES.CSV").write_bytes(saved.encode())
    project = make(tmp_path)

    chartmark.import_notes(project, tmp_path / "NOTES.CSV")

    assert {n.id: n.text for n in chartmark.read(project)} == {"00123": "a;\r\nb", "1E5": long}
