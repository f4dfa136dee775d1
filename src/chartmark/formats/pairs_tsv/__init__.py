"""The table of marked sentence pairs that Yang et al.'s (2021) relation extractor exchanges."""

from collections.abc import Iterable, Iterator

from chartmark.core import Document
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.marks import with_marks
from chartmark.formats.common.sidecar import find_sidecar
from chartmark.formats.common.source import SourceFile
from chartmark.formats.pairs_tsv.assembly import assemble
from chartmark.formats.pairs_tsv.rows import grouped_rows, header_marks, starts_like_pairs


class PairsTsv:
    suffixes = (".tsv", ".tab", ".txt", ".csv")
    folder = False
    holds = Capabilities(pairs=True, overlap=True, relations=True, direction=True)

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if starts_like_pairs(file) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        found = {} if find_sidecar(file) else header_marks(file)
        for id_, rows in grouped_rows(file):
            with file.one_note(rows[0].line):
                yield with_marks(assemble(id_, rows, file.loss), found)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        from chartmark.formats.pairs_tsv.writing import write_pairs

        write_pairs(documents, export)


FORMAT: Format = PairsTsv()
