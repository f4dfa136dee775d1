"""The words of a corpus exactly as they are written."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chartmark.text.compiled import Ints, compiled, distinct, mix
from chartmark.text.corpus import Corpus


@dataclass(frozen=True)
class Spellings:
    """Token `i` is written `words[of[i]]`, with its case and accents."""

    words: list[str]
    of: Ints


def spellings(corpus: Corpus) -> Spellings:
    return corpus.tokens.cached("spellings", lambda _: _spell(corpus))


def _spell(corpus: Corpus) -> Spellings:
    tokens, text = corpus.tokens, "\n".join(note.text for note in corpus.documents)
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    of, examples = distinct(_keys(codes, tokens.starts, tokens.ends))
    edges = zip(tokens.starts[examples].tolist(), tokens.ends[examples].tolist(), strict=True)
    return Spellings([text[start:end] for start, end in edges], of)


@compiled
def _keys(codes: NDArray[np.uint32], starts: Ints, ends: Ints) -> Ints:
    keys = np.ones(len(starts), np.int64)
    for token in range(len(starts)):
        for at in range(starts[token], ends[token]):
            keys[token] = mix(keys[token], np.int64(codes[at]))
    return keys
