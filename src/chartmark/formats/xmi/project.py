"""INCEpTION's project export: a folder for each note, with a file or zip for each annotator."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import IO, Final
from weakref import WeakKeyDictionary
from zipfile import ZipFile

from chartmark.core import InvalidValueError, fields
from chartmark.core.fields import Record
from chartmark.formats.common.json_stream import records
from chartmark.formats.common.source import Source, SourceFile
from chartmark.formats.common.versions import Standing

_VERSION: Final = re.compile(r"(.*/|)(annotation|curation)/([^/]+)/([^/]+)\.(?i:xmi|zip)")
_SETTINGS: Final = re.compile(r"(.*/|)exportedproject\w*\.json")


@dataclass(frozen=True)
class Work:
    """One person's version of a note."""

    note: str
    standing: Standing
    finished: bool
    """Whether the export says so. Without its settings, nothing is known."""
    time: str
    chosen: bool = False


@dataclass
class Project:
    work: dict[str, Work] = field(default_factory=dict)
    companions: set[str] = field(default_factory=set)
    """The paths of the settings, and of the original texts that the versions repeat."""


_PROJECTS: Final[WeakKeyDictionary[Source, Project]] = WeakKeyDictionary()


def project_of(source: Source) -> Project:
    if source not in _PROJECTS:
        _PROJECTS[source] = _survey(source)
    return _PROJECTS[source]


def _states(file: SourceFile) -> dict[tuple[str, str], Record]:
    """What the settings say of each note and annotator. A note's own state has no annotator."""
    try:
        return {
            (fields.name(item, "name"), fields.name(item, "user")): item
            for _, settings in records(file)
            for key in ("source_documents", "annotation_documents")
            for item in fields.objects(fields.an_object(settings), key)
        }
    except InvalidValueError as error:
        raise file.error(None, str(error)) from None


def _work(note: str, user: str, curated: bool, entry: Record) -> Work:
    state = str(entry.get("state") or "")
    finished = state == ("CURATION_FINISHED" if curated else "FINISHED")
    standing = Standing.ADJUDICATED if curated else Standing.CONFIRMED
    if user == "INITIAL_CAS" or (state and not finished):
        standing = Standing.UNANNOTATED
    return Work(note, standing, finished, str(entry.get("timestamp") or entry.get("updated") or ""))


def _survey(source: Source) -> Project:
    project, paths, states = Project(), source.paths(), {}
    for match in filter(None, map(_SETTINGS.fullmatch, paths)):
        states[match[1]] = _states(source.file(match[0]))
        project.companions.add(match[0])
    notes: dict[str, dict[str, Work]] = defaultdict(dict)
    for match in filter(None, map(_VERSION.fullmatch, paths)):
        root, stage, note, user = match.groups()
        curated = stage == "curation"
        # Any corpus may have a folder named "annotation", but not one named like a file inside it.
        if root in states or "." in note:
            entry = states.get(root, {}).get((note, "" if curated else user), {})
            notes[f"{root}source/{note}"][match[0]] = _work(note, user, curated, entry)
    for original, versions in notes.items():
        _, _, path = max((work.standing, work.time, path) for path, work in versions.items())
        project.work |= versions | {path: replace(versions[path], chosen=True)}
        project.companions.add(original)
    return project


class InnerZip(Source):
    """The zip in which INCEpTION wraps an XMI file with its type system."""

    def __init__(self, file: SourceFile) -> None:
        super().__init__(file.location, file.source.options, file.loss)
        self.word_edges = file.source.word_edges
        self._archive = ZipFile(BytesIO(file.content()))
        if any(member.flag_bits & 1 for member in self._archive.infolist()):
            raise file.error(None, "This zip has a password", "Unpack it first")

    def paths(self) -> list[str]:
        return sorted(self._archive.namelist())

    def open(self, path: str) -> IO[bytes]:
        return self._archive.open(path)

    def _names(self, folder: str) -> list[str]:
        return [path.removeprefix(folder) for path in self.paths() if path.startswith(folder)]
