"""Text that is tokenised once and read many times, from disk."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, Final

import numpy as np

from chartmark.core import Document
from chartmark.embeddings.vectors import word_key
from chartmark.text import Corpus, batches
from chartmark.text.corpus import LONGEST_SENTENCE
from chartmark.text.spellings import spellings

_MOST_COUNTED: Final = 3_000_000
"""Past this many different words, the rarest are forgotten."""
_SENTENCES_A_BLOCK: Final = 200


class Spool:
    """A sentence to a line and a space between tokens, in blocks that are read in any order."""

    def __init__(self, file: IO[bytes], documents: Iterable[Document], language: str) -> None:
        self._file, self._edges = file, [0]
        self.documents = self.tokens = 0
        self._counts: Counter[str] = Counter()
        for batch in batches(documents):
            self._add(Corpus((document.bare() for document in batch), language))

    def _add(self, corpus: Corpus) -> None:
        spelt = spellings(corpus)
        # A lone surrogate is not text to gensim.
        words = [word.encode(errors="replace") for word in spelt.words]
        tokens = [words[number] for number in spelt.of.tolist()]
        lines = [
            b" ".join(tokens[at : min(at + LONGEST_SENTENCE, end)])
            for start, end in pairwise(corpus.sentences.tolist())
            for at in range(start, end, LONGEST_SENTENCE)
        ]
        for at in range(0, len(lines), _SENTENCES_A_BLOCK):
            self._file.write(b"\n".join(lines[at : at + _SENTENCES_A_BLOCK]))
            self._edges.append(self._file.tell())
        self.documents += len(corpus.documents)
        self.tokens += len(tokens)
        for word, count in zip(words, np.bincount(spelt.of).tolist(), strict=True):
            self._counts[word_key(word.decode())] += count
        if len(self._counts) > _MOST_COUNTED:
            self._counts = Counter(dict(self._counts.most_common(_MOST_COUNTED // 2)))

    def vocabulary(self, least: int, most: int) -> dict[str, int]:
        """The count of up to `most` words that occur `least` times or more, commonest first."""
        return {word: count for word, count in self._counts.most_common(most) if count >= least}

    def blocks(self, epochs: int, rng: np.random.Generator) -> Iterator[str]:
        """All the text in each epoch, shuffled: notes often come sorted by ward or by year."""
        for _ in range(epochs):
            for block in rng.permutation(len(self._edges) - 1).tolist():
                self._file.seek(self._edges[block])
                yield self._file.read(self._edges[block + 1] - self._edges[block]).decode()


def sentences_of(block: str) -> list[list[str]]:
    return [line.split(" ") for line in block.split("\n")]
