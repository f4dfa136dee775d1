"""Analysis tables: a folder with mentions, relations, heads, notes and patients."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from chartmark.analysis.mentions import merge, pack, prediction_in
from chartmark.analysis.tables import write_tables
from chartmark.core import Document, Schema, UsageError
from chartmark.formats.common.base import Capabilities, Export, Match
from chartmark.formats.common.source import SourceFile


class Assembled(ABC):
    """Encodes each note by itself, in any process, and later assembles the pieces."""

    suffixes: tuple[str, ...] = ()
    holds = Capabilities(lossless=True, readable=False)

    def recognise(self, file: SourceFile) -> Match:
        return Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        raise UsageError("Analysis tables hold no whole notes, so they cannot be read back.")

    def write(self, documents: Iterable[Document], export: Export) -> None:
        pieces = (self.encode(note, prediction_in(note), export.schema) for note in documents)
        self.assemble(pieces, export)

    @abstractmethod
    def encode(self, note: Document, predicted: Document | None, schema: Schema | None) -> bytes:
        """`note` is as a person left it, and prevails over `predicted` where it was reviewed."""

    @abstractmethod
    def assemble(self, pieces: Iterable[bytes], export: Export) -> None: ...


class Tables(Assembled):
    folder = True

    def encode(self, note: Document, predicted: Document | None, schema: Schema | None) -> bytes:
        return pack(merge(note, predicted, schema))

    def assemble(self, pieces: Iterable[bytes], export: Export) -> None:
        write_tables(pieces, export.path, export.schema, export.options, export.loss)


FORMAT = Tables()
