"""The NOTE_NLP table of the OMOP Common Data Model, version 5.4: one row for each mention."""

import datetime
from collections.abc import Iterable

from chartmark.analysis.mentions import merge, pack
from chartmark.analysis.omop import write_note_nlp
from chartmark.core import Document, Schema
from chartmark.formats.common.base import Export
from chartmark.formats.tables import Assembled


class Omop(Assembled):
    folder = False
    suffixes = (".csv",)

    def encode(self, note: Document, predicted: Document | None, schema: Schema | None) -> bytes:
        # The date of processing takes the place of the source's columns, which have no use here.
        today = {"nlp_date": datetime.date.today().isoformat()}
        return pack(merge(note, predicted, schema)._replace(meta=today, patient=None))

    def assemble(self, pieces: Iterable[bytes], export: Export) -> None:
        write_note_nlp(pieces, export.path, export.schema, export.options, export.loss)


FORMAT = Omop()
