"""Features of the words before, between and after two mentions, with all mentions blinded.

Bags of words are scaled down as they grow, so that a long gap does not outvote the rest.
"""

from typing import Final

import numpy as np

from chartmark.models.hashed.codes import Codes, bucket, join, put, put_twice
from chartmark.models.relations.fast.layout import PairLayout
from chartmark.text.compiled import compiled, mix

_EDGE: Final = 12
"""Items read from each end of a long gap."""
_WINDOW: Final = 12
"""Items read before the first mention and after the second."""
_SENTENCE_WINDOW: Final = 16


@compiled
def gap_key(text: PairLayout, a: int, b: int) -> int:
    """A hash of what lies between the two: exact when that is short, and otherwise its size."""
    low, high = text.items[a] + 1, text.items[b]
    if low > high:
        return 1
    if high - low > 2:
        return 4 if high - low > 8 else 3
    key = 2
    for item in range(low, high):
        key = mix(key, text.stems[item])
    return key


@compiled
def put_link(codes: Codes, at: int, text: PairLayout, a: int, b: int, labels: int) -> int:
    """The tokens between two mentions of one list."""
    run = 5
    for token in range(text.lasts[a], min(text.firsts[b], text.lasts[a] + 6)):
        at = put_twice(codes, at, 20, text.token_stems[token], labels, 0.5)
        run = mix(run, text.token_stems[token])
    return put_twice(codes, at, 21, run if b == a + 1 else 0, labels, 1.0)


@compiled
def put_between(codes: Codes, at: int, text: PairLayout, a: int, b: int, labels: int) -> int:
    """The items between two mentions that are not in one list."""
    stems, typed = text.stems, text.typed
    low, high = text.items[a] + 1, text.items[b]
    scale = np.sqrt(4.0 / (4.0 + min(high - low, 2 * _EDGE)))
    skipped = max(0, high - low - 2 * _EDGE)
    whole = frame = chain = 2
    major = skipped
    for place in range(low, high - skipped):
        item = place if place < low + _EDGE else place + skipped
        one = stems[item - 1] if item > low else 1
        two = stems[item - 2] if item > low + 1 else 1
        at = put(codes, at, 2, text.words[item], 1.4 * scale)
        at = put(codes, at, 3, typed[item], 1.4 * scale)
        at = put(codes, at, 3, typed[item] + labels, scale)
        if text.clusters[item]:
            at = put(codes, at, 13, text.clusters[item] + labels, scale)
        at = put(codes, at, 4, join(one, stems[item]), scale)
        at = put(codes, at, 5, join(two, stems[item]), scale)
        whole = mix(whole, stems[item])
        chain = mix(chain, typed[item]) if text.sizes[item] else chain
        frame = mix(frame, stems[item]) if text.minor[item] else frame
        major += not text.minor[item]
    at = put_twice(codes, at, 6, whole, labels, 1.0)
    at = put_twice(codes, at, 7, frame, labels, 1.0)
    at = put_twice(codes, at, 8, bucket(major), labels, 1.0)
    at = put(codes, at, 9, chain + labels, 1.0)
    head = tail = 0
    for step in range(min(3, high - low)):
        head, tail = mix(head, typed[low + step]), mix(tail, typed[high - 1 - step])
        at = put_twice(codes, at, 10, head, labels, 0.8)
        at = put_twice(codes, at, 11, tail, labels, 0.8)
    if high > low:
        at = put_twice(codes, at, 12, join(stems[low], stems[high - 1]), labels, 0.8)
    return at


@compiled
def put_around(
    codes: Codes, at: int, text: PairLayout, a: int, b: int, labels: int, gap: int
) -> int:
    """The items before the first and after the second, read outwards to the sentence's edge."""
    for side in range(2):
        base, step = 30 + 10 * side, 2 * side - 1
        origin = text.items[b] if side else text.items[a]
        room = text.closes[b] - 1 - origin if side else origin - text.opens[a]
        scale = np.sqrt(np.sqrt(4.0 / (4.0 + min(room, _WINDOW))))
        run = previous = 0
        for away in range(1, min(room + 1, _WINDOW) + 1):
            item = origin + step * away
            stem = text.stems[item] if away <= room else 0
            if away <= 2:
                run = mix(run, text.typed[item] if away <= room else 0)
                at = put_twice(codes, at, base, run, labels, 0.6)
                at = put(codes, at, base + 1, join(run, gap), 0.6)
            at = put(codes, at, base + 2, stem, 1.4 * scale)
            at = put(codes, at, base + 3, join(previous, stem), scale)
            at = put(codes, at, base + 4, join(gap, stem), scale)
            previous = stem
    return at


@compiled
def put_sentence(codes: Codes, at: int, text: PairLayout, a: int, b: int) -> int:
    """The words near the two, whichever side they are on: these tell one label from another."""
    low, high = text.items[a], text.items[b]
    start = max(text.opens[a], low - _SENTENCE_WINDOW)
    end = min(text.closes[b], high + _SENTENCE_WINDOW + 1)
    skipped = max(0, high - low - 2 * _EDGE)
    scale = np.sqrt(24.0 / (8.0 + end - start - skipped))
    for place in range(start, end - skipped):
        item = place if place < low + _EDGE else place + skipped
        if not text.sizes[item]:
            at = put(codes, at, 50, text.stems[item], scale)
    return at
