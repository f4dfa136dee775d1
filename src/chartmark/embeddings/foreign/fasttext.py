"""fastText's `.bin`: settings, a dictionary, then a row for each word and each n-gram bucket."""

import struct
from collections.abc import Iterator
from io import BufferedReader
from typing import Final

import numpy as np

from chartmark.embeddings.foreign.kept import (
    WIDEST,
    KeptWords,
    UnreadableError,
    exactly,
    unrecognised,
    until,
)
from chartmark.embeddings.ngrams import Ngrams, NgramUses, buckets_of
from chartmark.embeddings.vectors import Vectors
from chartmark.text.compiled import Floats, Ints, compiled

MAGIC: Final = struct.pack("<i", 793712314)
_HEADER: Final = struct.Struct("<8x i 28x 3i 12x 3i 8x q")
_MATRIX: Final = struct.Struct("<?2q")
_AFTER_WORD: Final = 9
"""Bytes of an entry's count and kind."""
_ROWS_AT_ONCE: Final = 8192


def read_fasttext(stream: BufferedReader) -> Vectors:
    header = _HEADER.unpack(exactly(stream, _HEADER.size))
    width, buckets, shortest, longest, entries, count, labels, pruned = header
    if labels or pruned > 0:
        raise _compressed()
    if not (2 <= width <= WIDEST and entries == count and buckets >= 0 and longest <= 32):
        raise unrecognised()
    kept, written, rows = KeptWords(), [], []
    for row in range(count):
        word = until(stream, b"\0")
        stream.read(_AFTER_WORD)
        if kept.takes(word):
            written.append(word.decode(errors="replace"))
            rows.append(row)
    quantised, *shape = _MATRIX.unpack(exactly(stream, _MATRIX.size))
    if quantised:
        raise _compressed()
    if shape != [count + buckets, width]:
        raise UnreadableError("Its vectors do not match its dictionary")
    raw = np.zeros((len(rows), width), np.float32)
    _gather(_parts(stream, count, width), (raw, np.arange(len(rows)), np.array(rows, np.int64)))
    if not (buckets and longest >= max(1, shortest)):
        return kept.vectors(raw)
    uses = NgramUses(written, shortest, longest)
    names = uses.most_shared()
    table = np.zeros((len(names), width), np.float32)
    _gather(
        _parts(stream, buckets, width),
        (raw, uses.words, buckets_of(uses.names, buckets)[uses.ngrams]),
        (table, np.arange(len(names)), buckets_of(names, buckets)),
    )
    if not (np.abs(table) <= np.finfo(np.float16).max).all():
        raise UnreadableError("Some of its values are too large, or not numbers")
    return kept.vectors(raw, Ngrams(names, table.astype(np.float16), shortest, longest))


def _compressed() -> UnreadableError:
    cause = "This is a fastText classifier or a quantised model"
    return UnreadableError(cause, None, "Name a cbow or skipgram model, or its .vec file")


def _parts(stream: BufferedReader, rows: int, width: int) -> Iterator[tuple[int, Floats]]:
    """A matrix a few rows at a time, each part with the number of its first row."""
    for first in range(0, rows, _ROWS_AT_ONCE):
        data = exactly(stream, 4 * width * min(_ROWS_AT_ONCE, rows - first))
        yield first, np.frombuffer(data, "<f4").reshape(-1, width)


def _gather(parts: Iterator[tuple[int, Floats]], *wanted: tuple[Floats, Ints, Ints]) -> None:
    """For each (sums, targets, sources), add row `sources[i]` to `sums[targets[i]]`."""
    ordered = []
    for sums, targets, sources in wanted:
        order = np.argsort(sources, kind="stable")
        ordered.append((sums, targets[order], sources[order]))
    for first, part in parts:
        for sums, targets, sources in ordered:
            low, high = np.searchsorted(sources, (first, first + len(part)))
            _add(sums, targets[low:high], part, sources[low:high] - first)


@compiled
def _add(sums: Floats, targets: Ints, rows: Floats, sources: Ints) -> None:
    for place in range(len(targets)):
        for column in range(sums.shape[1]):
            sums[targets[place], column] += rows[sources[place], column]
