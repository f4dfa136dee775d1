"""What every format with one note to a row does alike."""

import marshal
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from posixpath import basename, splitext
from typing import IO
from urllib.parse import unquote

from chartmark.core import Document, InputError, InvalidValueError
from chartmark.formats.common.base import Capabilities, Export, Match
from chartmark.formats.common.note_tables.columns import (
    KNOWN,
    META,
    OWN_COLUMNS,
    find_roles,
    is_own,
    text_rank,
)
from chartmark.formats.common.note_tables.notes import NoteMaker
from chartmark.formats.common.source import SourceFile
from chartmark.runtime.temporary import nameless_file
from chartmark.tabular import Row, Table, plain_name

OnBadRow = Callable[[InputError], None] | None
Rows = Callable[[], Iterator[list[str]]]
"""Gives the rows to write, from the first, each time that it is called."""


class TableFormat(ABC):
    folder = False
    holds = Capabilities(entities=False, unannotated=True, details=True)
    suffixes: tuple[str, ...]

    @abstractmethod
    def open(self, file: SourceFile, on_bad_row: OnBadRow) -> AbstractContextManager[list[Table]]:
        """The tables of a file: at least one."""

    @abstractmethod
    def save(self, columns: list[str], rows: Rows, export: Export) -> None: ...

    @abstractmethod
    def looks_like(self, file: SourceFile) -> bool:
        """Whether the file is a table of this kind, of notes or not."""

    def recognise(self, file: SourceFile) -> Match:
        if not self.looks_like(file):
            return Match.NO
        return Match.LIKELY if file.source.named or self._holds_notes(file) else Match.NO

    def _holds_notes(self, file: SourceFile) -> bool:
        """Folders also hold tables about their notes, and about other things."""
        source, options = file.source, file.source.options
        try:
            with self.open(file, lambda _: None) as tables:
                table = min(tables, key=lambda t: _rank(t, file))
                if (rank := text_rank(table.columns, options)) is None:
                    source.doubt = source.doubt or find_roles(table, options).doubts.get("text")
                    return False
                if not source.note_files:
                    return True
                cells = next(table.rows, Row(0, [])).cells
        except InputError:
            return not source.note_files  # Reading it then says what is wrong.
        names = {name for cell in cells for name in (cell, splitext(basename(cell))[0])}
        return rank < 2 and source.note_files.isdisjoint(names)

    @contextmanager
    def tables(self, file: SourceFile, on_bad_row: OnBadRow) -> Iterator[tuple[list[Table], int]]:
        """The tables that hold notes, or else the first, and how many others there are."""
        with self.open(file, on_bad_row) as tables:
            chosen = [table for table in tables if _rank(table, file) < 2]
            chosen = chosen or [table for table in tables if _rank(table, file) == 2] or tables[:1]
            yield [_with_folders(table, file) for table in chosen], len(tables) - len(chosen)

    def read(self, file: SourceFile) -> Iterator[Document]:
        source, maker = file.source, NoteMaker(file, lambda: self._dates(file))
        # A row that cannot be cut into cells could be a line of any note.
        on_bad_row = None if source.options.line_column else source.on_failure
        with self.tables(file, on_bad_row) as (tables, others):
            file.loss.add("sheet with no column of note text skipped", others)
            for table, roles in [(t, find_roles(t, source.options).certain()) for t in tables]:
                maker.use(roles, exact=is_own(table.columns))
                keys = _keys(table.columns)
                marked = is_own(keys) and any(key.startswith(META) for key in keys)
                for line, cells in table.rows:
                    fields = {key: cell for key, cell in zip(keys, cells, strict=True) if cell}
                    try:
                        note = maker.make(fields, table.name, line)
                    except InvalidValueError as error:
                        source.fail(InputError(table.name, line, str(error)))
                        continue
                    if note:
                        yield _unmarked(note) if marked else note

    def _dates(self, file: SourceFile) -> Iterator[str]:
        with self.tables(file, lambda _: None) as (tables, _):
            for table in tables:
                if column := find_roles(table, file.source.options).columns.get("date"):
                    place = table.columns.index(column)
                    yield from (row.cells[place] for row in table.rows)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        # The header comes first, but only the last note completes it.
        keys: dict[str, None] = {}
        with nameless_file(export.path.parent) as spool:
            for note in documents:
                keys.update(dict.fromkeys(note.meta))
                day = note.date.isoformat() if note.date else ""
                cells = [note.id, note.patient or "", day, note.split or "", note.text]
                record = marshal.dumps(cells + [note.meta.get(key, "") for key in keys])
                spool.write(len(record).to_bytes(8) + record)
            columns = [*OWN_COLUMNS, *map(_column, keys)]
            self.save(columns, lambda: _spooled(spool, len(columns)), export)


def _rank(table: Table, file: SourceFile) -> int:
    rank = text_rank(table.columns, file.source.options)
    return 3 if rank is None else rank


def _with_folders(table: Table, file: SourceFile) -> Table:
    """Partitioned exports move a column into the names of folders, as patient_id=7/."""
    pairs = [unquote(part).split("=", 1) for part in file.folder.split("/") if "=" in part]
    if not (extra := {key: value for key, value in pairs if key not in table.columns}):
        return table
    values = [value.replace("__HIVE_DEFAULT_PARTITION__", "") for value in extra.values()]
    rows = (Row(line, cells + values) for line, cells in table.rows)
    return Table(table.name, (*table.columns, *extra), rows)


def _keys(columns: tuple[str, ...]) -> list[str]:
    """A distinct name for each column."""
    seen: Counter[str] = Counter()
    keys = []
    for place, column in enumerate(columns, 1):
        seen[column] += 1
        repeat = f" ({seen[column]})" if seen[column] > 1 else ""
        keys.append(column + repeat if column else f"column {place}")
    return keys


def _column(key: str) -> str:
    """The header for one of a note's other fields, marked if it could be taken for a role's."""
    return META + key if key.startswith(META) or plain_name(key) in KNOWN | {"split"} else key


def _unmarked(note: Document) -> Document:
    return replace(note, meta={key.removeprefix(META): value for key, value in note.meta.items()})


def _spooled(spool: IO[bytes], width: int) -> Iterator[list[str]]:
    spool.seek(0)
    while size := int.from_bytes(spool.read(8)):
        cells = marshal.loads(spool.read(size))
        yield cells + [""] * (width - len(cells))
