"""word2vec's binary and text files. fastText's `.vec` and GloVe are kinds of the second."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain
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
from chartmark.embeddings.vectors import Vectors

_LONGEST_LINE: Final = 1 << 18
_HEADER: Final = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")
_VALUES: Final = re.compile(rb"\s*\S+[ \t]([-+.,\deE \t]|nan|inf)+\r?(\n|$)")
"""A word with its values written out, which binary values would hardly ever look like."""
_SPARE_VALUE: Final = re.compile(rb"\s-?\d\.\d+(e-?\d+)?$")

Entries = Iterator[tuple[bytes, bytes]]
"""Each word with its values as little-endian float32."""


def read_word2vec(stream: BufferedReader) -> Vectors:
    lines = enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1)
    filled = ((n, text) for n, line in lines if (text := line.removeprefix(BOM_UTF8).rstrip()))
    number, first = next(filled, (0, b""))
    if header := _HEADER.fullmatch(first):
        count, width = map(int, header.groups())
        written = _VALUES.match(stream.peek())
        is_text = written and len(written[0].split()) > min(width, 2)
        entries = _text(filled, width, count) if is_text else _binary(stream, width, count)
    elif _VALUES.match(first):
        width = len(first.split()) - 1
        entries = _text(chain([(number, first)], filled), width, 0)
    else:
        raise unrecognised()
    if not 2 <= width <= WIDEST:
        raise unrecognised()
    kept, values = KeptWords(), bytearray()
    for word, row in entries:
        if kept.takes(word):
            values += row
        if kept.full:
            break
    return kept.vectors(np.frombuffer(values, "<f4").reshape(-1, width))


def _binary(stream: BufferedReader, width: int, count: int) -> Entries:
    for _ in range(count):
        # Some writers end each entry with a line break.
        yield until(stream, b" ").lstrip(b"\n"), exactly(stream, 4 * width)
    if stream.read(64).strip():
        raise UnreadableError("It holds more than its first line says")


def _text(lines: Iterator[tuple[int, bytes]], width: int, count: int) -> Entries:
    for number, line in lines:
        # A few of GloVe's words hold spaces.
        word, *values = line.rsplit(None, width)
        try:
            row = np.array(values, "<f4").reshape(width)
            if _SPARE_VALUE.search(word):
                raise ValueError
        except ValueError:
            cause = f"Expected a word and {width} numbers such as -0.25"
            raise UnreadableError(cause, number) from None
        count -= 1
        yield word.strip(), row.tobytes()
    if count > 0:
        raise EOFError
