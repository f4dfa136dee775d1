import json
import shutil
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest

from chartmark.core import Document, InputError, UsageError
from chartmark.formats import ReadOptions, read
from tests.formats.samples import counted, load, put

FRAME = pd.DataFrame(
    {
        "NOTE_ID": ["00123", "1E5"],
        "mrn": [7, None],
        "Note Date": [datetime(2021, 4, 3, 10, 30), datetime(2021, 4, 13)],
        "ward": ["4 East", None],
        "split": ["Dev", None],
        "note_text": ['💊 a, "b"\nc', "=SUM(A1)"],
    }
)
SAVERS = {
    "tsv": lambda frame, path: frame.astype({"mrn": "Int64"}).to_csv(path, sep="\t", index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, engine="openpyxl"),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
}
SAVERS["json"], SAVERS["txt"] = SAVERS["jsonl"], SAVERS["tsv"]


def table(tmp_path, text, **options):
    return load(put(tmp_path, {"notes.csv": text}) / "notes.csv", **options)[0]


@pytest.mark.parametrize("kind", SAVERS)
def test_shards_of_any_kind_give_the_same_notes(kind, tmp_path):
    folder = put(tmp_path / "shards", {"_SUCCESS": ""})
    for number in range(2):
        SAVERS[kind](FRAME[number : number + 1], folder / f"part-{number}.{kind}")
    details = {
        "patient": "7",
        "split": "validation",
        "meta": {"ward": "4 East", "time": "10:30:00"},
    }
    for source in (folder, shutil.make_archive(tmp_path / "all", "zip", folder)):
        assert load(source)[0] == [
            Document("00123", '💊 a, "b"\nc', date=date(2021, 4, 3), **details),
            Document("1E5", "=SUM(A1)", date=date(2021, 4, 13)),
        ]


@pytest.mark.parametrize(
    "header",
    [
        "note_id,person_id,note_date,note_text,note_datetime,note_title",
        "ROW_ID,SUBJECT_ID,CHARTDATE,TEXT,HADM_ID,CHARTTIME",
        "NOTE_ID,PAT_ID,CONTACT_DATE,NOTE_TEXT,PAT_MRN_ID,PAT_ENC_CSN_ID",
        "ID referto,Codice paziente,Data referto,Testo,Data di nascita,Note",
        "id_informe,NHC,Fecha,Texto del informe,Edad paciente,Servicio",
    ],
)
def test_obvious_columns_are_recognised(header, tmp_path):
    (note,) = table(tmp_path, f"{header}\nn,p,2021-04-03,words,x,y\n")
    assert (note.id, note.patient, note.date, note.text) == ("n", "p", date(2021, 4, 3), "words")
    assert list(note.meta.values()) == ["x", "y"]


@pytest.mark.parametrize(
    ("header", "role", "choice"),
    [
        ("id,b,c", "text", "c"),
        ("id,text,note_text", "text", "note_text"),
        ("id,text,PatientDurableKey", "patient", "PatientDurableKey"),
        ("note_id,text,id", "patient", "id"),
        ("id,text,admission_date", "date", "admission_date"),
    ],
)
def test_a_doubt_lists_the_choices(header, role, choice, tmp_path):
    text = f"{header}\n1,2,2021-04-03\n"
    with pytest.raises(UsageError, match=f"--{role}-column one of: .*{choice}"):
        table(tmp_path, text)
    (note,) = table(tmp_path, text, **{f"{role}_column": choice})
    assert str(getattr(note, role)) == "2021-04-03"


def test_a_patient_key_is_found_in_any_record(tmp_path):
    records = [{"id": n, "text": "a"} for n in range(60)] + [{"id": "z", "text": "", "MRN": 7}]
    notes, _ = load(put(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, records))}))
    assert notes[-1].patient == "7"


def test_made_ids_follow_the_row_and_not_its_place(tmp_path):
    january = table(tmp_path, "mrn,text\n1,same\n1,same\n2,same\n")
    february = table(tmp_path, "mrn,text\n1,new\n2,same\n")
    assert len({note.id for note in january + february}) == 4
    assert february[1] == january[2]


def test_lines_are_joined_in_order_across_files(tmp_path):
    head = "note_id,line,pat_id,note_text\n"
    put(
        tmp_path, {"a.csv": head + "b,10,,ten\na,1,q,only\nb,2,,two\n", "b.csv": head + "b,1,p,one"}
    )
    with pytest.raises(UsageError, match="--line-column"):
        list(read(tmp_path, on_failure=print))
    assert load(tmp_path, line_column="LINE")[0] == [
        Document("b", "one\ntwo\nten", patient="p"),
        Document("a", "only", patient="q"),
    ]


def test_a_note_with_a_bad_line_is_left_out_whole(tmp_path):
    rows = "a,1,p,x\na,?,p,y\nb,1,p,x\nb,2,q,y\nc,1,p,x\nc,1,p,y\nd,1,p,x\n"
    put(tmp_path, {"a.csv": "id,line,mrn,text\n" + rows})
    failures = []
    notes = read(tmp_path, ReadOptions(line_column="line"), on_failure=failures.append)
    assert [note.id for note in notes] == ["d"]
    assert [error.line for error in failures] == [3, 5, 7]


def test_the_date_order_is_never_guessed(tmp_path):
    text = "id,date,text\n1,03/04/2021,a\n"
    with pytest.raises(UsageError, match="--date-order"):
        table(tmp_path, text)
    assert table(tmp_path, text, date_order="mdy")[0].date == date(2021, 3, 4)
    assert table(tmp_path, text + "2,13/04/2021,b")[0].date == date(2021, 4, 3)


def test_bad_rows_are_listed_and_the_rest_go_on(tmp_path):
    put(tmp_path, {"a.csv": "id,date,text\n1,,a\n2,soon,b\n,,c\n4,,d,e\n5,,f\n"})
    failures = []
    assert [note.id for note in read(tmp_path, on_failure=failures.append)] == ["1", "5"]
    assert [error.line for error in failures] == [3, 4, 5]
    with pytest.raises(InputError, match=r"a\.csv:3"):
        load(tmp_path)


def test_an_unquoted_line_break_is_not_taken_for_a_note(tmp_path):
    assert len(table(tmp_path, "id,text\n1,a\n2,b\n\n(2 rows affected)\n")) == 2
    with pytest.raises(InputError, match=r":3: .*line break"):
        table(tmp_path, "id,text\n1,Takes\nwarfarin\n2,b\n")


@pytest.mark.parametrize("stray", ["id,age\na,3", "id,notes\nz,ok", "file,text\na.txt,x", b"\xe8,"])
def test_a_stray_table_beside_notes_is_skipped(stray, tmp_path):
    notes, loss = load(put(tmp_path, {"a.txt": "words", "about.csv": stray}))
    assert (notes, counted(loss, "skipped (.csv)")) == ([Document("a", "words")], 1)


def test_a_folder_of_unclear_tables_asks_for_the_column(tmp_path):
    with pytest.raises(UsageError, match="--text-column one of: a, b"):
        load(put(tmp_path, {"a.csv": "a,b\n1,2\n"}))


def test_conll_keeps_its_extension(tmp_path):
    (note,), _ = load(put(tmp_path, {"a.tsv": "text\ttag\nOn\tO\nall\tO\nof\tO\nLasix\tB-Drug\n"}))
    assert note.entities


def test_partition_folders_are_columns(tmp_path):
    FRAME[:1].astype({"mrn": int}).to_parquet(tmp_path, partition_cols=["mrn"], index=False)
    assert load(tmp_path)[0][0].patient == "7"


def test_a_workbook_as_people_keep_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Field", "Notes"])
    book.active.append(["text", "what was written"])
    sheet = book.create_sheet("Export")
    for row in (["Ward 4"], [], ["id", "text"], [123, "a_x000D_\nb"]):
        sheet.append(row)
    sheet["A4"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    notes, loss = load(tmp_path / "a.xlsx")
    assert (notes, counted(loss, "sheet")) == ([Document("00123", "a\r\nb")], 1)


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.parquet"])
def test_a_damaged_file_is_refused(name, tmp_path):
    with pytest.raises(InputError, match=r"damaged|not a whole"):
        load(put(tmp_path, {name: b"PAR1 nonsense"}) / name)
