"""Joining the rows of notes that are spread over several, kept on disk as they grow."""

import marshal
import math
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

from chartmark.core import MAX_NOTE_LENGTH, Document, InputError, InvalidValueError, LossReport
from chartmark.runtime.temporary import nameless_database


class Lines:
    """The rows of notes that are spread over several, in any order and in any of the files."""

    def __init__(self) -> None:
        self._database = nameless_database(
            "CREATE TABLE lines (id, number, row); CREATE TABLE spoiled (id PRIMARY KEY)", self
        )

    def add(self, piece: Document, number: str, name: str, line: int) -> None:
        try:
            place = float(number)
        except ValueError:
            place = math.nan
        if not math.isfinite(place):
            raise InvalidValueError(f"A row of note {piece.id!r} has no line number.")
        day = piece.date.isoformat() if piece.date else None
        row = (name, line, piece.text, piece.patient, day, piece.split, dict(piece.meta))
        values = (piece.id, place, marshal.dumps(row))
        self._database.execute("INSERT INTO lines VALUES (?, ?, ?)", values)

    def spoil(self, id_: str) -> None:
        """Leave out a note that has lost a row, since the rest would pass for all of it."""
        self._database.execute("INSERT OR IGNORE INTO spoiled VALUES (?)", (id_,))

    def joined(self, loss: LossReport, fail: Callable[[InputError], None]) -> Iterator[Document]:
        """The notes, in the order of their first rows."""
        self._database.execute("CREATE INDEX by_note ON lines (id, number)")
        rows = self._database.execute(
            "SELECT id, number, row FROM lines JOIN (SELECT id, min(rowid) AS first FROM lines "
            "WHERE id NOT IN spoiled GROUP BY id) USING (id) ORDER BY first, number, lines.rowid"
        )
        for id_, found in groupby(rows, itemgetter(0)):
            try:
                note = _joined(id_, found, loss)
            except InputError as error:
                fail(error)
            else:
                yield note


def _joined(id_: str, rows: Iterable[Any], loss: LossReport) -> Document:
    parts: list[str] = []
    details: dict[str, Any] = {}
    meta: dict[str, str] = {}
    last, length = None, 0
    for _, number, row in rows:
        name, line, text, patient, day, split, fields = marshal.loads(row)
        for key, value in (("patient", patient), ("date", day), ("split", split)):
            if value and details.setdefault(key, value) != value:
                if key != "date":
                    raise InputError(name, line, f"The rows of note {id_!r} differ in their {key}")
                loss.add("date that differs from the one in its note's first row dropped")
        differing = sum(meta.setdefault(key, value) != value for key, value in fields.items())
        loss.add("cell that differs from the one in its note's first row dropped", differing)
        if last == (number, text):
            loss.add("exact repeat of a row dropped")
            continue
        if last and last[0] == number:
            raise InputError(name, line, f"Note {id_!r} has two rows numbered {number:g}")
        parts.append(text if not last or last[1].endswith(("\n", "\r")) else f"\n{text}")
        last, length = (number, text), length + len(parts[-1])
        if length > MAX_NOTE_LENGTH:
            cause = f"Note {id_!r} is over the limit of {MAX_NOTE_LENGTH:,} characters"
            raise InputError(name, line, cause, "Split it")
    if "date" in details:
        details["date"] = date.fromisoformat(details["date"])
    return Document(id_, "".join(parts), meta=meta, **details)
