"""Plain text: one note a file, with no annotations."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from chartmark.core import Document
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.plain import save
from chartmark.formats.common.source import BOM, SourceFile


def save_note(folder: Path, document: Document) -> None:
    # Readers drop a leading byte order mark unless offsets show that it was counted.
    guard = BOM if document.text.startswith(BOM) and not document.entities else ""
    save(folder / f"{document.id}.txt", guard + document.text)


class Text:
    suffixes = (".txt", ".text")
    folder = True
    holds = Capabilities(entities=False, unannotated=True)

    def recognise(self, file: SourceFile) -> Match:
        return Match.FALLBACK if file.suffix in self.suffixes else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        yield Document(file.name, file.note().removeprefix(BOM))

    def write(self, documents: Iterable[Document], export: Export) -> None:
        for document in documents:
            save_note(export.path, document)


FORMAT: Format = Text()
