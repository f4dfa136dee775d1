import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import InputError, UsageError
from chartmark.tabular import read_delimited

ROWS = [["00123", "Took 5 mg, then; 10\r\nand | more", "a"], ["1E5", 'Said "no"', ""]]
HEADER = ["id", "text", "ward"]


def saved(rows, separator=",", ending="\r\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=ending).writerows(rows)
    return buffer.getvalue()


def table(text, expected=(), encoding="utf-8"):
    data = text if isinstance(text, bytes) else text.encode()
    return read_delimited(io.BytesIO(data), "notes.csv", encoding, expected)


def cells(found):
    return [row.cells for row in found.rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("expected", [(), ("Text",)])
@pytest.mark.parametrize(
    "above",
    ["", "\ufeff", "\n\n", "sep=_\r\n", "Export, May\n\n", "Text__\n__\n", "Notes\nMade on_May\n"],
    ids=ascii,
)
def test_files_as_people_save_them_give_the_same_rows(separator, expected, above):
    body = saved([HEADER, ROWS[0], [], ["", " ", ""], ROWS[1], []], separator)
    found = table(above.replace("_", separator) + body, expected)
    assert (list(found.columns), cells(found)) == (HEADER, ROWS)


@given(
    st.lists(st.lists(st.text('a,;|\t"\r\n é'), min_size=2, max_size=2), max_size=8),
    st.sampled_from(",;\t|"),
)
def test_any_cells_read_back_exactly(rows, separator):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    assert cells(table(saved([HEADER, *rows], separator), ["text"])) == rows


def test_rows_know_their_first_line():
    assert [row.line for row in table("sep=,\n" + saved([HEADER, [], *ROWS])).rows] == [4, 6]


def test_a_cell_of_a_megabyte():
    rows = [["1", "word, word\n" * 100_000, ""], *ROWS]
    assert cells(table(saved([HEADER, *rows], ";"))) == rows


def test_rows_are_streamed():
    stream = io.BytesIO(b"id,text\n" + b"1,some words\n" * 100_000)
    next(read_delimited(stream, "big.csv").rows)
    assert 0 < stream.tell() < 50_000


def test_one_column_may_hold_commas():
    found = table('term\nfever, mild\nrash, mild\n"pain, dull"\ncough\n', ["term"])
    assert cells(found) == [["fever, mild"], ["rash, mild"], ["pain, dull"], ["cough"]]


def test_short_rows_are_padded_and_empty_extra_cells_dropped():
    assert cells(table("id,text\n1\n2,b,,\n", ["id"])) == [["1", ""], ["2", "b"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\n1,a\n2,secret, words\n", "notes.csv:3: The row has 3 cells"),
        ('id,text\n1,a\n2,"secret\n3,c\n', "notes.csv:3: A quoted cell is never closed"),
        ("id,text\n1,secret é\n".encode("cp1252"), "notes.csv: Not utf-8 text.*--encoding"),
        ("id,text\n1,secret\n".encode("utf-16-le"), "--encoding"),
        ("\n \n", "empty"),
    ],
)
def test_a_bad_file_is_located_without_its_words(text, message):
    with pytest.raises(InputError, match=message) as error:
        cells(table(text, ["id"]))
    assert "secret" not in str(error.value)


def test_a_named_encoding():
    assert cells(table("id;text\n1;é\n".encode("cp1252"), encoding="cp1252")) == [["1", "é"]]
    with pytest.raises(UsageError, match="Unknown --encoding"):
        table("a,b\n", encoding="klingon")


def test_columns_are_found_in_any_case_and_spacing_or_listed():
    found = table("NOTE_ID, Note Text ,Código\n1,a,b\n")
    assert [found.column(name, "--x") for name in ("note id", "note-text", "codigo")] == [0, 1, 2]
    assert found.recognise([["body"], ["note text"], ["note id"]], "--x") == 1
    assert found.recognise([["body"]], "--x") is None
    with pytest.raises(UsageError, match="Give --x one of: NOTE_ID, Note Text, Código"):
        found.column("body", "--x")
    with pytest.raises(UsageError, match="'NOTE_ID' or 'Note Text'"):
        found.recognise([["note id", "note text"]], "--x")


@pytest.mark.parametrize("detail", ["2021-05-02", "3/4/21 10:30", "0048213"])
def test_a_first_row_of_data_is_not_listed_as_columns(detail):
    with pytest.raises(UsageError, match="add a header") as refusal:
        table(f"{detail},No fever\n{detail},A rash\n").column("text", "--text-column")
    assert "fever" not in str(refusal.value)
