"""The features of a pair. They depend on its text and mentions, never on other pairs."""

from typing import Final

import numpy as np

from chartmark.models.hashed.codes import MOST_FEATURES, Codes, Features, join, put, put_twice
from chartmark.models.relations.fast.layout import PairLayout
from chartmark.models.relations.fast.position import put_bystanders, put_position
from chartmark.models.relations.fast.wording import (
    gap_key,
    put_around,
    put_between,
    put_link,
    put_sentence,
)
from chartmark.text.compiled import Ints, compiled, mix

BLOCK: Final = 2048
"""Pairs featurised at a time."""


def featurise(text: PairLayout, firsts: Ints, seconds: Ints) -> Features:
    scratch = np.empty(min(BLOCK, len(firsts)) * MOST_FEATURES, np.uint32)
    blocks, bounds = [scratch[:0]], np.zeros(len(firsts) + 1, np.int64)
    for low in range(0, len(firsts), BLOCK):
        ends = _fill(scratch, text, firsts[low : low + BLOCK], seconds[low : low + BLOCK])
        bounds[low + 1 : low + 1 + BLOCK] = bounds[low] + ends
        blocks.append(scratch[: ends[-1]].copy())
    return Features(np.concatenate(blocks), bounds)


@compiled
def _fill(codes: Codes, text: PairLayout, firsts: Ints, seconds: Ints) -> Ints:
    """Write the features of these pairs, and return where each pair's features end."""
    bounds = np.zeros(len(firsts) + 1, np.int64)
    for row in range(len(firsts)):
        a, b, at = firsts[row], seconds[row], bounds[row]
        labels, gap = join(text.types[a], text.types[b]), gap_key(text, a, b)
        at = put_position(codes, at, text, a, b, labels)
        at = put_bystanders(codes, at, text, a, b, labels)
        at = _put_argument(codes, at, text, a, b, labels, gap)
        at = _put_argument(codes, at, text, b, a, labels, gap)
        if text.items[a] == text.items[b]:
            at = put_link(codes, at, text, a, b, labels)
        else:
            at = put_between(codes, at, text, a, b, labels)
        at = put_around(codes, at, text, a, b, labels, gap)
        at = put_sentence(codes, at, text, a, b)
        bounds[row + 1] = put(codes, at, 60, join(text.names[a], text.names[b]), 1.0)
    return bounds[1:]


@compiled
def _put_argument(
    codes: Codes, at: int, text: PairLayout, own: int, partner: int, labels: int, gap: int
) -> int:
    """One mention's own words, and the tokens and mentions that stand next to it."""
    base = 200 if own < partner else 300
    first, last, item = text.firsts[own], text.lasts[own], text.items[own]
    stems, types = text.token_stems, text.types
    at = put(codes, at, base, types[own], 1.0)
    at = put_twice(codes, at, base + 1, text.names[own], labels, 1.0)
    at = put_twice(codes, at, base + 2, stems[first], labels, 1.0)
    at = put_twice(codes, at, base + 3, stems[last - 1], labels, 1.0)
    at = put(codes, at, base + 4, join(stems[first], gap), 0.7)
    for token in (first, last - 1):
        if text.token_clusters[token]:
            at = put_twice(codes, at, base + 12, text.token_clusters[token], labels, 0.6)
    length = min(last - first, 6)
    for token in range(first, first + length):
        at = put(codes, at, base + 5, stems[token] + types[partner], 0.7 / np.sqrt(length))
    at = put_twice(codes, at, base + 6, text.nesting[own], labels, 1.0)
    listed = item == text.items[partner]
    at = put_twice(codes, at, base + 7, 2 * text.standing[own] + listed, labels, 1.0)
    for side in range(2):
        at = put_twice(codes, at, base + 8 + side, text.touching[side, own], labels, 0.8)
        at = put(codes, at, base + 10 + side, mix(labels, text.neighbours[side, own]), 1.0)
    return at
