"""UIMA CAS XMI, as INCEpTION and WebAnno import and export it. Offsets count UTF-16 units."""

from collections.abc import Iterable, Iterator
from posixpath import splitext
from zipfile import BadZipFile

from chartmark.core import Document, InputError
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.safe_xml import opening
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.versions import SET_ASIDE
from chartmark.formats.xmi.layers import read_layers
from chartmark.formats.xmi.project import InnerZip, project_of
from chartmark.formats.xmi.type_system import references_beside
from chartmark.formats.xmi.writing import write_folder


def _is_companion(file: SourceFile) -> bool:
    if "source/" in file.folder or file.stem.startswith("exportedproject"):
        return file.path in project_of(file.source).companions
    return not file.source.named and "<typeSystemDescription" in opening(file)


def _notes(file: SourceFile) -> list[SourceFile]:
    """The file itself, or the XMI files in it if it is a zip."""
    if file.suffix != ".zip":
        return [file]
    try:
        inner = InnerZip(file)
    except BadZipFile:
        raise file.error(None, "This zip is damaged", "Export it again") from None
    return [inner.file(path) for path in inner.paths() if path.lower().endswith(".xmi")]


def _read(file: SourceFile, note: SourceFile, alone: bool) -> Iterator[Document]:
    work, references = project_of(file.source).work.get(file.path), references_beside(note)
    if work is None:
        yield read_layers(note, file.name if alone else note.name, references, False)
    elif not work.chosen:
        unfinished = "unfinished version of a note set aside"
        file.loss.add(SET_ASIDE if work.standing else unfinished, file.stem != "INITIAL_CAS")
    else:
        document = read_layers(note, splitext(work.note)[0], references, work.finished)
        unfinished = "note that nobody marked as finished read as unannotated"
        file.loss.add(unfinished, not work.standing)
        yield document if work.standing else document.bare()


class Xmi:
    # A project export holds zips, its settings, and the texts as they were uploaded.
    suffixes = (".xmi", ".xml", ".zip", ".txt", ".json")
    folder = True
    holds = Capabilities(
        overlap=True,
        attributes=True,
        codes=True,
        relations=True,
        direction=True,
        spaced_names=True,
        unannotated=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        if file.suffix == ".zip":
            try:
                return Match.CERTAIN if _notes(file) else Match.NO
            except InputError:  # Reading reports it, where it should have held a note.
                return Match.CERTAIN if file.path in project_of(file.source).work else Match.NO
        head = opening(file)
        uima = "http://www.omg.org/XMI" in head and "http:///" in head
        if uima or _is_companion(file):
            return Match.CERTAIN
        return Match.LIKELY if file.suffix == ".xmi" else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        if _is_companion(file):
            return
        if not (file.source.named or self.recognise(file)):
            file.loss.add(f"file in another format skipped ({file.suffix})")
            return
        notes = _notes(file)
        for note in notes:
            with file.one_note(None):
                yield from _read(file, note, len(notes) == 1)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        write_folder(documents, export)


FORMAT: Format = Xmi()
