"""What word vectors tell the tagger: a word's clusters, and how like an entity it is."""

from typing import TYPE_CHECKING, Final

import numpy as np

from chartmark.distant import Dictionary
from chartmark.models.words import WordTraits, clusters, single_tokens
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import SPREAD, Floats, Ints, ranges
from chartmark.text.keys import find_keys, index_keys
from chartmark.text.tags import Supervision

if TYPE_CHECKING:
    from chartmark.embeddings import Vectors

_RIDGE: Final = 1.0
_GRADES: Final = np.array([0.1, 0.2, 0.3, 0.45, 0.6])
_COARSE, _MIDDLING, _FINE, _LIKENESS = range(4)
_TEMPLATES: Final = (
    (_COARSE, 0),
    (_MIDDLING, 0),
    (_FINE, 0),
    (_LIKENESS, 0),
    *((trait, side) for trait in (_MIDDLING, _LIKENESS) for side in (-1, 1)),
)


def word_traits(
    vectors: "Vectors",
    corpus: Corpus,
    known: Supervision,
    labels: tuple[str, ...],
    terms: Dictionary | None,
) -> WordTraits:
    """Likeness is the label that a word's vector most suggests, with a grade of how strongly."""
    table, (words, rows) = clusters(vectors).table, single_tokens(vectors)
    tokens, index = corpus.tokens, index_keys(table[0])
    # The last row takes the words that have no vector.
    seen, inside = np.zeros(len(rows) + 1), np.zeros((len(rows) + 1, len(labels)))
    at = ranges(corpus.sentences[known.sentences], corpus.sentences[known.sentences + 1])
    at = at[~np.asarray(known.unknown.all(axis=1))[known.states[at]]]
    np.add.at(seen, find_keys(index, tokens.words[at]), 1)
    held = find_keys(index, tokens.words[ranges(known.firsts, known.lasts)])
    np.add.at(inside, (held, np.repeat(known.labels, known.lasts - known.firsts)), 1)
    if terms:
        found = terms.find(words, labels)
        found = found.take(found.lasts - found.firsts == 1)
        listed = find_keys(index, words.words[found.firsts])
        np.add.at(seen, listed, 1)
        np.add.at(inside, (listed, found.labels), 1)
    taught = np.flatnonzero(seen[:-1])
    shares = np.minimum(inside[taught] / seen[taught, None], 1)
    likeness = _regress(vectors.matrix[rows], taught, shares.astype(np.float32))
    grades = np.searchsorted(_GRADES, likeness.max(axis=1))
    return WordTraits(np.vstack((table, 1 + (grades > 0) * (likeness.argmax(axis=1) * 8 + grades))))


def _regress(matrix: Floats, taught: Ints, targets: Floats) -> Floats:
    """Ridge regression. A word that it was taught gets the answer of a fit without that word,
    or the tagger would trust likeness more than it deserves for a new one.
    """
    inputs = np.column_stack((matrix[taught], np.ones(len(taught), np.float32)))
    inverse = np.linalg.inv(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1], dtype=np.float32))
    weights = inverse @ (inputs.T @ targets)
    found: Floats = matrix @ weights[:-1] + weights[-1]
    own = ((inputs @ inverse) * inputs).sum(axis=1, keepdims=True)
    found[taught] = (found[taught] - own * targets) / (1 - own)
    return found


def trait_marks(traits: WordTraits | None, tokens: Tokens) -> list[Ints]:
    """Keys for each token: the traits of its word, and some of its neighbours' in the note."""
    if traits is None:
        return []
    own, marks = traits.of(tokens), []
    for number, (trait, side) in enumerate(_TEMPLATES):
        values = np.roll(own[trait], -side)
        if side:
            values[(tokens.bounds - (side > 0)) % len(tokens)] = 0
        marks.append((values * 64 + number + 1) * SPREAD >> 11)
    return [*marks, marks[_LIKENESS] + tokens.shapes]
