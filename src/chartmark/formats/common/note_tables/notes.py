"""Making a note of each row."""

import datetime
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Final

from chartmark.core import Document, InvalidValueError, Split, UsageError
from chartmark.core.records import document_from_record
from chartmark.formats.common.source import SourceFile
from chartmark.tabular.dates import NULLS, Readings, read_date, settled_order

_ROW_NUMBER: Final = re.compile(r"column \d+|Unnamed: \d+|index|__index_level_\d+__")


class NoteMaker:
    """Makes the notes of one file. `dates` reads the file afresh for the cells of its dates."""

    def __init__(self, file: SourceFile, dates: Callable[[], Iterable[str]]) -> None:
        self._source, self._name, self._dates = file.source, str(file.location), dates
        self._order = file.source.options.date_order
        self.use({}, exact=False)

    def use(self, roles: dict[str, str], *, exact: bool) -> None:
        """Take these columns. Unless `exact`, ids lose their padding and NULL is no patient."""
        self._columns = [roles.get(role) for role in ("text", "id", "patient", "date", "split")]
        self._line, self._exact = roles.get("line"), exact
        self._taken = set(roles.values())

    def make(self, fields: dict[str, str], name: str, line: int) -> Document | None:
        """The note of a row's cells that are not empty, or None if it is kept for joining."""
        if self._line is None:
            return self._note(fields)
        number = fields.get(self._line, "")
        id_ = fields.get(self._columns[1] or "", "")
        try:
            self._source.lines.add(self._note(fields), number, name, line)
        except InvalidValueError:
            self._source.lines.spoil(id_ if self._exact else id_.strip())
            raise
        return None

    def _note(self, fields: dict[str, str]) -> Document:
        text, id_, patient, day, split = map(fields.get, self._columns)  # type: ignore[arg-type]
        for column in self._taken:
            fields.pop(column, None)
        if not self._exact:
            id_ = id_ and id_.strip()
            patient = patient and patient.strip()
            if patient and patient.lower() in NULLS:
                patient = None
        date = None
        if day:
            readings, clock = read_date(day)
            date = readings.get("") or self._settled(readings)
            if clock:
                fields["time of day" if "time" in fields else "time"] = clock
        if self._columns[1] is None:
            id_ = self._made_id([text or "", patient or "", str(date)], fields)
        elif not id_:
            raise InvalidValueError(f'"{self._columns[1]}" is missing; each note needs an id.')
        return Document(
            id_,
            text or "",
            patient=patient or None,
            date=date,
            split=_split(split) if split else None,
            meta=fields,
        )

    def _made_id(self, parts: list[str], fields: dict[str, str]) -> str:
        """From the row's content, since its place and its file's name recur next month."""
        parts += sorted(value for key, value in fields.items() if not _ROW_NUMBER.fullmatch(key))
        id_ = "note-" + blake2b("\0".join(parts).encode(), digest_size=10).hexdigest()
        count = self._source.made_ids.count(id_)
        return id_ if count == 1 else f"{id_}-{count}"

    def _settled(self, readings: Readings) -> datetime.date | None:
        if not readings:
            return None
        if self._order is None:
            if len(days := set(readings.values())) == 1:
                return days.pop()
            self._order = settled_order(self._dates())
        if self._order is None:
            raise UsageError(
                f"{self._name} has dates such as 03/04/2021, and its other dates do not settle "
                "whether the day or the month comes first. Give --date-order dmy, mdy or ymd."
            )
        if self._order not in readings:
            raise InvalidValueError(f"The date is not a real day in the order {self._order}.")
        return readings[self._order]


@lru_cache(64)
def _split(name: str) -> Split | None:
    try:
        return document_from_record({"id": "-", "text": "", "split": name}).split
    except InvalidValueError:
        if name.strip().lower() in NULLS:
            return None
        raise InvalidValueError("The split must be one of train, validation, test.") from None
