"""One cell of the table: a sentence with markers around one entity."""

import re
from itertools import accumulate
from typing import Final, NamedTuple

from chartmark.core import InvalidValueError

_MARKER: Final = re.compile(r"\[([se][12])\]", re.IGNORECASE)
_LOOKALIKE: Final = re.compile(r"\[(?=\\*[se][12]\])", re.IGNORECASE)
_ESCAPED: Final = re.compile(r"\[\\(?=\\*[se][12]\])", re.IGNORECASE)


class MarkedSentence(NamedTuple):
    """A sentence and its entity, blind to spacing, which markers change from row to row."""

    letters: str
    """The sentence without white space. The other fields are offsets into it."""
    gaps: frozenset[int]
    start: int
    end: int


def mark(sentence: str, start: int, end: int, side: int) -> str:
    """The published tool finds markers by splitting at spaces, so each is a word of its own."""
    before, inside, after = (
        _LOOKALIKE.sub(r"[\\", part)
        for part in (sentence[:start], sentence[start:end], sentence[end:])
    )
    return " ".join(f"{before} [s{side}] {inside} [e{side}] {after}".split())


def unmark(cell: str, side: int) -> MarkedSentence:
    pieces = _MARKER.split(cell)
    if [name.lower() for name in pieces[1::2]] != [f"s{side}", f"e{side}"]:
        raise InvalidValueError(
            f"Sentence {side} must hold [s{side}] and then [e{side}], once, and no other marker."
        )
    parts = [_ESCAPED.sub("[", part) for part in pieces[::2]]
    start, length = (len("".join(part.split())) for part in parts[:2])
    if not length:
        raise InvalidValueError(f"Nothing stands between [s{side}] and [e{side}].")
    words = "".join(parts).split()
    gaps = frozenset(accumulate(map(len, words[:-1])))
    return MarkedSentence("".join(words), gaps, start, start + length)
