"""A stretch of a note with some words picked out, as a page shows it."""

from collections.abc import Iterable
from itertools import pairwise

from chartmark.core import Span

Excerpt = list[tuple[str, bool]]
"""Pieces of text in order, each with whether it is picked out."""

_CONTEXT = 70


def excerpt(text: str, picked: Iterable[Span], around: Iterable[Span]) -> Excerpt:
    """The text near the spans `around`, with any long stretch between them cut short."""
    picked, edges = list(picked), sorted(edge for span in around for edge in span)
    low, high = max(0, edges[0] - _CONTEXT), min(len(text), edges[-1] + _CONTEXT)
    cuts = sorted({low, high, *(edge for span in picked for edge in span)})
    pieces = [
        (_short(text[a:b]), any(x <= a and b <= y for x, y in picked)) for a, b in pairwise(cuts)
    ]
    return [("…" * (low > 0), False), *pieces, ("…" * (high < len(text)), False)]


def _short(words: str) -> str:
    return (
        words
        if len(words) <= 4 * _CONTEXT
        else f"{words[: 2 * _CONTEXT]} … {words[-2 * _CONTEXT :]}"
    )
