"""What the readers share: which words are kept, and how a file is found wanting."""

from io import BufferedReader
from typing import Final

import numpy as np

from chartmark.embeddings.ngrams import Ngrams
from chartmark.embeddings.vectors import MOST_WORDS, Vectors, word_key
from chartmark.text.compiled import Floats

WIDEST: Final = 4096
_LONGEST_ENTRY: Final = 1 << 16


class UnreadableError(Exception):
    def __init__(
        self, cause: str, line: int | None = None, remedy: str = "Copy or download it again"
    ) -> None:
        self.cause, self.line, self.remedy = cause, line, remedy


def unrecognised() -> UnreadableError:
    remedy = "Name a word2vec, GloVe or fastText file, or a folder that `chartmark embed` made"
    return UnreadableError("This is not a file of word vectors", None, remedy)


class KeptWords:
    """The first words of a file, which lists the commonest first, each in its first spelling."""

    def __init__(self) -> None:
        self._keys: dict[str, None] = {}

    @property
    def full(self) -> bool:
        return len(self._keys) >= MOST_WORDS

    def takes(self, word: bytes) -> bool:
        # The original word2vec cuts long words in the middle of a character.
        if self.full or (key := word_key(word.decode(errors="replace"))) in self._keys:
            return False
        self._keys[key] = None
        return True

    def vectors(self, raw: Floats, ngrams: Ngrams | None = None) -> Vectors:
        if len(self._keys) < 2:
            raise UnreadableError("It holds fewer than two words", None, "Name another file")
        if not np.isfinite([raw.min(), raw.max()]).all():
            raise UnreadableError("Some of its values are not finite numbers")
        return Vectors.from_raw(list(self._keys), raw, ngrams)


def exactly(stream: BufferedReader, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


def until(stream: BufferedReader, mark: bytes) -> bytes:
    """The bytes before the next mark, which is passed too."""
    found = bytearray()
    while (byte := stream.read(1)) != mark:
        if not byte or len(found) > _LONGEST_ENTRY:
            raise EOFError
        found += byte
    return bytes(found)
