"""The published features of a pair: counts of what lies between its entities, and negation."""

from typing import Final

import numpy as np

from chartmark.clinical.cues import bundled_cues
from chartmark.clinical.cues.scopes import find_scopes, index
from chartmark.clinical.mention_layout import lay_out
from chartmark.text import Pairs, Tokens
from chartmark.text.characters import SYMBOL
from chartmark.text.compiled import Bools, Floats, Ints, compiled
from chartmark.text.keys import find_keys, index_keys

BAG: Final = 50
_BUT: Final = {"en": "but", "es": "pero", "it": "ma", "fr": "mais", "de": "aber", "pt": "mas"}


def commonest(pairs: Pairs, lemmas: Ints) -> Ints:
    """The words that stand between the entities of these pairs most often."""
    (lows, highs), size = _between(pairs), len(lemmas) + 1
    times = np.cumsum(np.bincount(lows, minlength=size) - np.bincount(highs, minlength=size))[:-1]
    at = np.flatnonzero((times > 0) & ~_punctuation(pairs.corpus.tokens))
    words, word = np.unique(lemmas[at], return_inverse=True)
    return np.asarray(words[np.argsort(-np.bincount(word, times[at]), kind="stable")[:BAG]])


def featurise(pairs: Pairs, lemmas: Ints, bag: Ints) -> Floats:
    """Columns: tokens, characters and punctuation between; the two of position; negation of each
    entity; "but"; a count for each entity label; a count for each word of the bag.
    """
    tokens, mentions, (lows, highs) = pairs.corpus.tokens, pairs.corpus.mentions, _between(pairs)
    inside = np.searchsorted(mentions.firsts, lows), np.searchsorted(mentions.firsts, highs)
    entities = _counts(pairs.types, *inside, len(pairs.classes.schema.entities))
    negated = pairs.cached("negated", _negated)
    but = Tokens([_BUT.get(pairs.corpus.language[:2].lower(), "but")]).words[0]
    columns = (
        highs - lows,
        np.maximum(0, tokens.starts[mentions.firsts[pairs.seconds]] - tokens.ends[lows - 1]),
        _counts(_punctuation(tokens).astype(np.int64) - 1, lows, highs, 1),
        *_position(pairs, entities),
        negated[pairs.firsts],
        negated[pairs.seconds],
        _counts((tokens.words == but).astype(np.int64) - 1, *pairs.extents(), 1) > 0,
        entities,
        _counts(find_keys(index_keys(bag), lemmas), lows, highs, BAG),
    )
    return np.column_stack([column.astype(np.float32) for column in columns])


def _between(pairs: Pairs) -> tuple[Ints, Ints]:
    mentions = pairs.corpus.mentions
    lows = mentions.lasts[pairs.firsts]
    return lows, np.maximum(lows, mentions.firsts[pairs.seconds])


def _punctuation(tokens: Tokens) -> Bools:
    return np.asarray(tokens.kinds[tokens.starts] == SYMBOL)


def _position(pairs: Pairs, entities: Floats) -> tuple[Floats, Floats]:
    """[0, n] if the head comes first and [-n, 0] if it can only come second, where n counts the
    mentions between that could be its partner instead.
    """
    classes, backward = pairs.classes, np.array(pairs.classes.backward)
    leads = pairs.allowed[:, 1:][:, ~backward[1:]].any(axis=1)
    heads = pairs.types[np.where(leads, pairs.firsts, pairs.seconds)]
    partners = np.asarray(classes.allowed[:, :, 1:][:, :, ~backward[1:]].any(axis=2))
    rivals = (entities * partners[heads]).sum(axis=1)
    return np.where(leads, 0, -rivals), np.where(leads, rivals, 0)


def _negated(pairs: Pairs) -> Bools:
    """NegEx: whether a negating cue of the language's list reaches each mention."""
    cues = bundled_cues(pairs.corpus.language)
    kinds = [kind.name == "negated" for kind in cues.kinds]
    if not any(kinds):
        return np.zeros(len(pairs.types), np.bool_)
    phrases = index(cues)
    scopes = find_scopes(lay_out(pairs.corpus, pairs.types, phrases.joiners), phrases)
    return np.asarray(scopes.distances[:, kinds.index(True)] >= 0)


@compiled
def _counts(kinds: Ints, lows: Ints, highs: Ints, width: int) -> Floats:
    """(ranges, width): how often each kind stands in each range. Kind -1 is not counted."""
    found = np.zeros((len(lows), width), np.float32)
    for row in range(len(lows)):
        for kind in kinds[lows[row] : highs[row]]:
            if kind >= 0:
                found[row, kind] += 1
    return found
