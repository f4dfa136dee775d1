"""A batch's mentions among their tokens, sentences and sections, as compiled code reads them."""

from typing import NamedTuple

import numpy as np

from chartmark.clinical.sections import sections
from chartmark.text import Corpus, Tokens
from chartmark.text.characters import SYMBOL
from chartmark.text.compiled import Bools, Ints, compiled, ranges
from chartmark.text.tokens import NEW_LINE


class MentionLayout(NamedTuple):
    words: Ints
    opens: Bools
    """Whether a sentence starts at each token, and one past the last."""
    worded: Bools
    """Whether each token is no punctuation."""
    filler: Bools
    """Whether each token only joins the items of a list."""
    owners: Ints
    """The longest mention over each token, or -1."""
    named: Bools
    """Whether each token is in a mention of three tokens or more."""
    ending: Ints
    """The longest mention that ends before each token, or -1."""
    starting: Ints
    firsts: Ints
    lasts: Ints
    labels: Ints
    headings: Ints
    """For each mention: its heading's first token, one past its last, and the same again where
    the heading is near enough to act as a cue."""
    headed: Bools
    """Whether each token is in the heading of some mention."""


def lay_out(corpus: Corpus, labels: Ints, joiners: Ints) -> MentionLayout:
    tokens, mentions = corpus.tokens, corpus.mentions
    opens = np.zeros(len(tokens) + 1, np.bool_)
    opens[corpus.sentences] = True
    worded = tokens.kinds[tokens.starts] != SYMBOL
    filler = tokens.folds[tokens.starts] == ord(",")
    for word in joiners:
        filler |= tokens.words == word
    order = np.argsort(mentions.lasts - mentions.firsts, kind="stable")
    headings, headed = _headings(corpus, worded), np.zeros(len(tokens), np.bool_)
    headed[ranges(headings[:, 0], headings[:, 1])] = True
    return MentionLayout(
        tokens.words,
        opens,
        worded,
        filler,
        *_cover(mentions.firsts, mentions.lasts, order, len(tokens)),
        mentions.firsts,
        mentions.lasts,
        labels,
        headings,
        headed,
    )


@compiled
def _cover(firsts: Ints, lasts: Ints, order: Ints, size: int) -> tuple[Ints, Bools, Ints, Ints]:
    owners, named = np.full(size, -1, np.int64), np.zeros(size, np.bool_)
    ending, starting = np.full(size + 1, -1, np.int64), np.full(size + 1, -1, np.int64)
    for mention in order:
        first, last = firsts[mention], lasts[mention]
        starting[first] = ending[last] = mention
        for token in range(first, last):
            owners[token], named[token] = mention, last - first > 2
    return owners, named, ending, starting


def _headings(corpus: Corpus, worded: Bools) -> Ints:
    tokens, mentions = corpus.tokens, corpus.mentions

    def find(tokens: Tokens) -> tuple[Ints, Ints]:
        # Each note opens with an empty heading, which ends the last one of the note before.
        found = [
            (number, start, start + len(heading))
            for number, note in enumerate(corpus.documents)
            for start, heading in ((0, ""), *sections(note.text))
        ]
        return tokens.within(*np.array(found, np.int64).reshape(-1, 3).T)

    firsts, lasts = tokens.cached("headings", find)
    above = np.searchsorted(firsts, mentions.firsts, side="right") - 1
    firsts, lasts = firsts[above], lasts[above]
    # "Allergies: none" says nothing of the next line, unless that is wrapped or bulleted.
    starts = corpus.sentences[:-1]
    lines = np.append(starts[(tokens.gaps[starts] == NEW_LINE) & worded[starts]], len(tokens))
    body = np.minimum(lasts + 1, len(tokens) - 1)
    inline = (tokens.gaps[body] != NEW_LINE) & (tokens.gaps[np.minimum(lasts, body)] != NEW_LINE)
    inline &= worded[body]
    lapsed = inline & (lines[np.searchsorted(lines, body, side="right")] <= mentions.firsts)
    return np.column_stack([firsts, lasts, np.where(lapsed, firsts, lasts)])
