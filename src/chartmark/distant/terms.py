"""Reading a term list: one term a line, or a table with synonyms and codes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Final, NamedTuple

from chartmark.core import InputError, LossReport
from chartmark.tabular import Table, plain_name, read_delimited, read_lines

LONGEST_TERM: Final = 500


class Term(NamedTuple):
    text: str
    code: str | None = None


@dataclass(frozen=True, slots=True)
class TermOptions:
    """Columns by name. None takes an obvious one; "none" goes without synonyms or codes."""

    column: str | None = None
    synonyms: str | None = None
    code: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    """What stands between synonyms. By default `|`, or `;` in a cell that has no `|`."""


def _ranks(*groups: str) -> list[list[str]]:
    return [group.split() for group in groups]


# Obvious headers, surest first.
_TERM = _ranks(
    "term terms termine termini termino terminos preferred_term preferred_name preferred_label "
    "common_name concept_name str",
    "name names nome nombre drug drugs drug_name generic_name brand_name medication farmaco "
    "principio_attivo medicamento principio_activo",
    "text description descrizione descripcion",
)
_SYNONYMS = _ranks("synonyms synonym aliases alias sinonimi sinonimo sinonimos")
_CODE = _ranks(
    "code codes codice codigo concept_code",
    "cui rxcui atc atc_code icd icd9 icd10 icd_code icd10_code sctid concept_id drugbank_id",
    "id",
)
_HEADERS = [name for names in (*_TERM, *_SYNONYMS, *_CODE) for name in names]
_TABLES = (".csv", ".tsv", ".tab", ".psv")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def is_findable(text: str) -> bool:
    """Whether a term can be told from ordinary text: "A" and "12" cannot, a Han character can."""
    cased = len(text) == 1 and text.lower() != text.upper()
    return len(text) <= LONGEST_TERM and not cased and any(map(str.isalpha, text))


def read_terms(
    path: str | PathLike[str], options: TermOptions | None = None, loss: LossReport | None = None
) -> Iterator[Term]:
    """Stream the terms of a file, synonyms included, counting those that cannot be used."""
    path, options, loss = Path(path), options or TermOptions(), loss or LossReport()
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(path, None, "A term list must be text or CSV", "Save the sheet as CSV")
    found = False
    with path.open("rb") as stream:
        for text, code in _entries(stream, path, options, loss):
            if is_findable(text := " ".join(text.split())):
                found = True
                yield Term(text, code)
            elif len(text) > LONGEST_TERM:
                loss.add(f"term left out: it is over {LONGEST_TERM} characters")
            elif text:
                loss.add("term left out: it is a single letter, or has no letter")
    if not found:
        raise InputError(path, None, "It holds no terms")


def _entries(
    stream: IO[bytes], path: Path, options: TermOptions, loss: LossReport
) -> Iterator[tuple[str, str | None]]:
    name = str(path)
    # Spreadsheets save tab-separated tables as .txt.
    tabbed = any(b"\t" in line.strip() for line in stream.read(4096).splitlines()[:5])
    stream.seek(0)
    if tabbed or path.suffix.lower() in _TABLES:
        named = filter(None, (options.column, options.synonyms, options.code))
        table = read_delimited(stream, name, options.encoding, [*named, *_HEADERS])
        return _table_entries(table, options, loss)
    return _single_column(read_lines(stream, name, options.encoding), options)


def _single_column(texts: Iterator[str], options: TermOptions) -> Iterator[tuple[str, None]]:
    """A bare list may have a header or not, so its first line is a term unless it reads as one."""
    first = next(texts, "")
    header = plain_name(first) in map(plain_name, filter(None, [options.column, *_HEADERS]))
    return ((text, None) for text in chain(() if header else [first], texts))


def _table_entries(
    table: Table, options: TermOptions, loss: LossReport
) -> Iterator[tuple[str, str | None]]:
    if len(table.columns) == 1:
        texts = chain(table.columns, (row.cells[0] for row in table.rows))
        yield from _single_column(texts, options)
        return
    term = _column(table, options.column, _TERM, "--term-column")
    if term is None:
        raise table.doubt("has no header row that names an obvious term column", "--term-column")
    synonyms = _column(table, options.synonyms, _SYNONYMS, "--synonyms-column")
    codes = _column(table, options.code, _CODE, "--code-column")
    split, with_commas = False, 0
    for _, cells in table.rows:
        code = None if codes is None else cells[codes].strip() or None
        loss.add("row with no term", not cells[term].strip())
        yield cells[term], code
        if synonyms is not None:
            cell = cells[synonyms]
            names = cell.split(options.separator or ("|" if "|" in cell else ";"))
            split, with_commas = split or len(names) > 1, with_commas + (", " in cell)
            yield from ((name, code) for name in names)
    if not (split or options.separator):
        reason = "cell with commas read as one synonym; --synonym-separator , would split it"
        loss.add(reason, with_commas)


def _column(table: Table, wanted: str | None, ranks: list[list[str]], option: str) -> int | None:
    if not wanted:
        return table.recognise(ranks, option)
    return None if wanted.lower() == "none" else table.column(wanted, option)
