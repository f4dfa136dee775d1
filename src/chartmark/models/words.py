"""Word vectors as the linear models use them: a few discrete traits of each word."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from chartmark.core.options import Options
from chartmark.text import Tokens
from chartmark.text.compiled import Ints, distinct
from chartmark.text.keys import find_keys, index_keys

if TYPE_CHECKING:
    from chartmark.embeddings import Embeddings, Vectors


class EmbeddingOptions(Options):
    embeddings: str | None = Field(
        None, min_length=1, description="A folder from `embed`, or a word2vec or fastText file."
    )

    def read_embeddings(self) -> "Embeddings | None":
        if self.embeddings is None:
            return None
        from chartmark.embeddings import load_embeddings

        return load_embeddings(Path(self.embeddings).expanduser())


@dataclass(frozen=True)
class WordTraits:
    """Small positive numbers for each word, found by its hash. Any other word has zeros."""

    table: Ints
    """(1 + traits, words): the hash, then the traits."""

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        return index_keys(self.table[0]), np.pad(self.table[1:], ((0, 0), (0, 1)))

    @cached_property
    def digest(self) -> bytes:
        return sha256(self.table.tobytes()).digest()

    def of(self, tokens: Tokens) -> Ints:
        """(traits, tokens)."""
        index, traits = self._index
        return np.asarray(traits[:, find_keys(index, tokens.words)])


def single_tokens(vectors: "Vectors") -> tuple[Tokens, Ints]:
    """The vectors' words as tokens, and the rows of those that are one token each.

    Of words that differ only in their accents, it is the commonest.
    """
    tokens = Tokens(vectors.words)
    rows = np.flatnonzero(np.diff(tokens.bounds) == 1)
    return tokens, rows[distinct(tokens.words[tokens.bounds[rows]])[1]]


def clusters(vectors: "Vectors") -> WordTraits:
    """Each word's coarse, middling and fine cluster."""
    tokens, rows = single_tokens(vectors)
    return WordTraits(np.vstack((tokens.words[tokens.bounds[rows]], vectors.clusters[rows].T + 1)))
