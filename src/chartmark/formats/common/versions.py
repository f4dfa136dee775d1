"""Choosing one of several annotators' versions of a note, which may lie in different files.

Versions are never merged: their union is work that nobody did. The highest rank wins, and of
equals the last.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Final, NamedTuple
from weakref import WeakKeyDictionary

from chartmark.core import Document, InputError, InvalidValueError
from chartmark.formats.common.base import Format, Match
from chartmark.formats.common.source import Source, SourceFile
from chartmark.runtime.temporary import nameless_database

SET_ASIDE: Final = "other version of a note set aside (the adjudicated or latest one is kept)"
_UNUSED: Final = "unannotated, unfinished or rejected version of a note set aside"


class Standing(IntEnum):
    UNANNOTATED = 0
    PREDICTED = 1
    PARTIAL = 2
    CONFIRMED = 3
    ADJUDICATED = 4


class NoteVersion(NamedTuple):
    note: object
    """JSON values shared by the versions of one note, or None where it can have no other."""
    standing: Standing
    time: str = ""


class _Best:
    """The place of each note's best version, kept on disk so that memory stays constant."""

    def __init__(self) -> None:
        self._database = nameless_database(
            "CREATE TABLE best (note PRIMARY KEY, rank, place) WITHOUT ROWID;"
            "CREATE TABLE ids (id PRIMARY KEY) WITHOUT ROWID",
            self,
        )

    def offer(self, version: NoteVersion, place: str) -> None:
        self._database.execute(
            "INSERT INTO best VALUES (?, ?, ?) ON CONFLICT (note) DO UPDATE "
            "SET rank = excluded.rank, place = excluded.place WHERE excluded.rank >= rank",
            (_digest(version.note), ascii(f"{version.standing:d}{version.time}"), _digest(place)),
        )

    def beaten(self, version: NoteVersion, place: str) -> bool:
        query = "SELECT 1 FROM best WHERE note = ? AND place != ?"
        found = self._database.execute(query, (_digest(version.note), _digest(place)))
        return found.fetchone() is not None

    def claim(self, id_: str) -> bool:
        query = "INSERT OR IGNORE INTO ids VALUES (?)"
        return bool(self._database.execute(query, (_digest(id_),)).rowcount)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).digest()


_SURVEYS: Final[WeakKeyDictionary[Source, dict[object, _Best]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class VersionReader:
    """Reads a format in two passes: one over the whole source to choose, and one to build."""

    records: Callable[[SourceFile], Iterable[tuple[int | None, Any]]]
    version: Callable[[Any], NoteVersion]
    build: Callable[[Any, SourceFile, int | None, str], Document]
    """Given the record, its file, its line, and the id to use if it has none."""
    shared_ids: bool = False
    """Whether the tool gives one id to different texts, which are then numbered."""

    def read(self, file: SourceFile, owner: Format) -> Iterator[Document]:
        surveys = _SURVEYS.setdefault(file.source, {})
        if self not in surveys:
            surveys[self] = self._survey(file, owner)
        best = surveys[self]
        for number, (line, record) in enumerate(self.records(file), 1):
            with file.one_note(line):
                version = self.version(record)
                if version.note is not None and best.beaten(version, f"{file.path}:{number}"):
                    file.loss.add(SET_ASIDE if version.standing else _UNUSED)
                    continue
                document = self.build(record, file, line, f"{file.name}-{number}")
                yield self._distinct(document, best, file) if self.shared_ids else document

    def _survey(self, first: SourceFile, owner: Format) -> _Best:
        best = _Best()
        for file in map(first.source.file, first.source.paths()):
            # Faults are reported by the second pass, in their place.
            with suppress(InputError):
                if file.path == first.path or (
                    file.suffix in owner.suffixes and owner.recognise(file) is Match.CERTAIN
                ):
                    self._offer(file, best)
        return best

    def _offer(self, file: SourceFile, best: _Best) -> None:
        for number, (_, record) in enumerate(self.records(file), 1):
            with suppress(InvalidValueError):
                if (version := self.version(record)).note is not None:
                    best.offer(version, f"{file.path}:{number}")

    @staticmethod
    def _distinct(document: Document, best: _Best, file: SourceFile) -> Document:
        if best.claim(document.id):
            return document
        file.loss.add("note given a longer id, because another text has its own")
        return replace(document, id=f"{document.id}-{_digest(document.text).hex()[:8]}")
