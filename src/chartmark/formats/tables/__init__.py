"""Analysis tables: a folder with mentions, relations, heads, notes and patients."""

from collections.abc import Iterable

from chartmark.core import Document, Schema
from chartmark.formats.base import Export
from chartmark.formats.tables.assembly import assemble
from chartmark.formats.tables.base import Assembled
from chartmark.formats.tables.in_memory import records
from chartmark.formats.tables.merging import merge
from chartmark.formats.tables.pieces import pack

__all__ = ["FORMAT", "records"]


class Tables(Assembled):
    folder = True

    def encode(self, note: Document, predicted: Document | None, schema: Schema | None) -> bytes:
        return pack(merge(note, predicted, schema))

    def assemble(self, pieces: Iterable[bytes], export: Export) -> None:
        assemble(pieces, export)


FORMAT = Tables()
