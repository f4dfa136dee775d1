"""The hashed features of a pair. They depend on its text and mentions, never on other pairs."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.models.relations.fast.layout import Layout
from chartmark.text.compiled import Floats, Ints, compiled, mix

Codes = NDArray[np.uint32]

SLOT_BITS: Final = 22
SLOTS: Final = 1 << SLOT_BITS
UNIT: Final = 256
"""A code holds a feature's slot in its low bits and its value, in 256ths, above them."""

MOST_FEATURES: Final = 512
_EDGE: Final = 12
"""Items read from each end of a long gap."""
_WINDOW: Final = 12
"""Items read before and after the pair."""
_RIVALS: Final = 30
"""Mentions searched in each direction."""

VALUES = np.ones(32, np.float32)


class Features(NamedTuple):
    """Pair `i` has `codes[bounds[i]:bounds[i + 1]]`."""

    codes: Codes
    bounds: Ints


def featurise(layout: Layout, firsts: Ints, seconds: Ints, distances: Ints) -> Features:
    # Pages that are never written take no memory, so the worst case costs only addresses.
    codes = np.empty(len(firsts) * MOST_FEATURES, np.uint32)
    bounds = _fill(codes, layout, firsts, seconds, distances, VALUES)
    codes.resize(bounds[-1], refcheck=False)
    return Features(codes, bounds)


@compiled
def _fill(
    codes: Codes, text: Layout, firsts: Ints, seconds: Ints, distances: Ints, V: Floats
) -> Ints:
    bounds = np.zeros(len(firsts) + 1, np.int64)
    for row in range(len(firsts)):
        a, b = firsts[row], seconds[row]
        kind = mix(mix(1, text.types[a]), text.types[b])
        at = _position(codes, bounds[row], text, a, b, kind, distances[row], V)
        at = _argument(codes, at, text, a, 1, kind, V)
        at = _argument(codes, at, text, b, 2, kind, V)
        at, gap = _between(codes, at, text, a, b, kind, V)
        bounds[row + 1] = _around(codes, at, text, a, b, kind, gap, V)
    return bounds


@compiled
def _put(codes: Codes, at: int, template: int, key: int, value: float) -> int:
    slot = (mix(template * 0x9E3779B1, key) >> 20) & (SLOTS - 1)
    codes[at] = slot | (int(value * UNIT) << SLOT_BITS)
    return at + (value > 0)


@compiled
def _both(
    codes: Codes, at: int, template: int, key: int, kind: int, value: float, typed: float
) -> int:
    """A feature for all pairs, and again for this pair of labels."""
    at = _put(codes, at, template, key, value)
    return _put(codes, at, template, key + kind, typed)


@compiled
def _bucket(count: int) -> int:
    return count if count < 5 else int(2.0 * np.log2(count)) + 1


@compiled
def _position(
    codes: Codes, at: int, text: Layout, a: int, b: int, kind: int, distance: int, V: Floats
) -> int:
    """How far apart the two are, and which other mentions compete with them."""
    types, names, items = text.types, text.names, text.items
    like_a = like_b = named = 0
    for other in range(a + 1, min(b, a + _RIVALS)):
        if items[a] < items[other] < items[b]:
            like_a += types[other] == types[a]
            like_b += types[other] == types[b]
        named |= (names[other] == names[a]) + 2 * (names[other] == names[b])
    span = items[b] - items[a]
    left, named_left = _rival(text, a, b, -1, span)
    right, named_right = _rival(text, b, a, 1, span)
    overlap = 0
    if text.firsts[b] < text.lasts[a]:
        overlap = (
            2 + np.sign(text.lasts[b] - text.lasts[a]) + 3 * (text.firsts[a] == text.firsts[b])
        )
    rank = min(like_a, 2) * 3 + min(like_b, 2)
    listed = 2 * min(text.sizes[items[a]], 3) + 8 * min(text.sizes[items[b]], 3) + (span == 0)
    keys = (
        0,
        _bucket(span) * 8 + distance,
        _bucket(max(0, text.firsts[b] - text.lasts[a])) * 8 + overlap,
        _bucket(b - a),
        rank * 8 + distance,
        (min(like_a, 1) * 3 + right) * 8 + distance,
        (min(like_b, 1) * 3 + left) * 8 + distance,
        (rank * 3 + left) * 3 + right,
        listed,
        named,
        named_left * 4 + named_right,
        min(text.places[a], 2) * 3 + min(text.places[b], 2) + 9 * (span == 0),
        _bucket(text.closes[b] - text.opens[a]),
    )
    for template in range(len(keys)):
        at = _both(codes, at, 100 + template, keys[template], kind, V[0], V[1])
    if names[a] == names[b]:
        at = _both(codes, at, 120, 0, kind, 2 * V[2], V[2])
    elif text.token_stems[text.firsts[a]] == text.token_stems[text.firsts[b]]:
        at = _both(codes, at, 121, 0, kind, V[2], V[2])
    return _put(codes, at, 122, mix(names[a], names[b] + 1), V[3])


@compiled
def _rival(text: Layout, own: int, partner: int, step: int, span: int) -> tuple[int, int]:
    """On the far side of a mention in its sentence: whether one like its partner is absent (0),
    further (1) or nearer (2), and which of the two names come again.
    """
    rival = named = 0
    for other in range(own + step, max(-1, min(len(text.items), own + step * _RIVALS)), step):
        if text.opens[other] != text.opens[own]:
            break
        named |= (text.names[other] == text.names[own]) + 2 * (
            text.names[other] == text.names[partner]
        )
        away = abs(text.items[other] - text.items[own])
        if away and not rival and text.types[other] == text.types[partner]:
            rival = 1 + (away <= span)
    return rival, named


@compiled
def _argument(
    codes: Codes, at: int, text: Layout, mention: int, side: int, kind: int, V: Floats
) -> int:
    """One argument's own words and the tokens that touch it."""
    first, last, base = text.firsts[mention], text.lasts[mention], 200 * side
    words, stems = text.token_words, text.token_stems
    at = _put(codes, at, base, text.types[mention], V[0])
    at = _both(codes, at, base + 1, text.names[mention], kind, V[4], V[5])
    at = _both(codes, at, base + 2, stems[first], kind, V[4], V[5])
    at = _both(codes, at, base + 3, stems[last - 1], kind, V[4], V[5])
    item = text.items[mention]
    before = words[first - 1] if item > text.opens[mention] or text.places[mention] else 0
    inside = item + 1 < text.closes[mention] or text.places[mention] + 1 < text.sizes[item]
    after = words[last] if inside and last < len(words) else 0
    at = _both(codes, at, base + 4, before, kind, V[6], V[7])
    return _both(codes, at, base + 5, after, kind, V[6], V[7])


@compiled
def _between(
    codes: Codes, at: int, text: Layout, a: int, b: int, kind: int, V: Floats
) -> tuple[int, int]:
    """The items between the two. Also gives a hash of the gap, exact only when it is short."""
    low, high = text.items[a] + 1, text.items[b]
    if low > high:
        gap = 5
        for token in range(text.lasts[a], min(text.firsts[b], text.lasts[a] + 3)):
            gap = mix(gap, text.token_words[token] if b == a + 1 else 0)
        return _both(codes, at, 1, gap if b == a + 1 else 0, kind, V[8], V[9]), 1
    words, stems, typed = text.words, text.stems, text.typed
    scale = (4.0 / (4.0 + min(high - low, 2 * _EDGE))) ** (0.5 * V[30])
    gap = frame = shape = 2
    for item in range(low, high):
        if low + _EDGE <= item < high - _EDGE:
            continue
        one = stems[item - 1] if item > low else 1
        two = stems[item - 2] if item > low + 1 else 1
        at = _put(codes, at, 2, words[item], scale * V[10])
        at = _both(codes, at, 3, typed[item], kind, scale * V[11], scale * V[12])
        bigram = mix(mix(0, one), stems[item])
        at = _put(codes, at, 4, bigram, scale * V[13])
        at = _put(codes, at, 5, mix(bigram, two), scale * V[14])
        at = _put(codes, at, 6, mix(mix(0, two), stems[item]), scale * V[15])
        gap = mix(gap, stems[item])
        shape = mix(shape, typed[item] if text.sizes[item] else 0) if text.sizes[item] else shape
        if text.minor[item]:
            frame = mix(frame, stems[item])
    at = _both(codes, at, 7, gap, kind, V[8], V[9])
    at = _both(codes, at, 8, frame, kind, V[16], V[17])
    at = _put(codes, at, 9, shape + kind, V[17])
    head = tail = 0
    for step in range(min(3, high - low)):
        head, tail = mix(head, typed[low + step]), mix(tail, typed[high - 1 - step])
        at = _both(codes, at, 10, head, kind, V[18], V[19])
        at = _both(codes, at, 11, tail, kind, V[18], V[19])
    if high > low:
        at = _both(codes, at, 12, mix(mix(0, stems[low]), stems[high - 1]), kind, V[18], V[19])
    at = _put(codes, at, 13, mix(gap, text.names[a]), V[28])
    at = _put(codes, at, 14, mix(gap, text.names[b]), V[28])
    return at, gap if high - low <= 2 else 3 + (high - low > 8)


@compiled
def _around(
    codes: Codes, at: int, text: Layout, a: int, b: int, kind: int, gap: int, V: Floats
) -> int:
    """The items before the first and after the second, outwards."""
    stems, typed = text.stems, text.typed
    for side in range(2):
        base, step = 600 + 20 * side, 2 * side - 1
        origin = text.items[b] if side else text.items[a]
        room = text.closes[b] - 1 - origin if side else origin - text.opens[a]
        scale = (4.0 / (4.0 + min(room, _WINDOW))) ** (0.5 * V[31])
        run = previous = 0
        for away in range(1, min(room + 1, _WINDOW) + 1):
            item = origin + step * away
            stem = stems[item] if away <= room else 0
            if away <= 3:
                run = mix(run, typed[item] if away <= room else 0)
                at = _both(codes, at, base, run, kind, V[20], V[21])
                at = _put(codes, at, base + 1, mix(run, gap), V[22])
            at = _put(codes, at, base + 2, stem, scale * V[23])
            at = _put(codes, at, base + 3, mix(mix(0, previous), stem), scale * V[24])
            at = _put(codes, at, base + 4, mix(gap, stem), scale * V[25])
            previous = stem
    left = stems[text.items[a] - 1] if text.items[a] > text.opens[a] else 0
    right = stems[text.items[b] + 1] if text.items[b] + 1 < text.closes[b] else 0
    at = _put(codes, at, 650, mix(mix(gap, left), right), V[26])
    if text.items[b] > text.items[a]:
        at = _put(codes, at, 651, mix(mix(0, left), stems[text.items[b] - 1]), V[27])
        at = _put(codes, at, 652, mix(mix(0, left), stems[text.items[a] + 1]), V[27])
    return at
