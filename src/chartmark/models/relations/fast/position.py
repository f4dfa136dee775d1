"""Features of where two mentions stand: how far apart, in what lists, and among which rivals."""

from typing import Final

import numpy as np

from chartmark.models.hashed.codes import Codes, bucket, join, put, put_twice
from chartmark.models.relations.fast.layout import PairLayout
from chartmark.text.compiled import compiled, mix

_RIVALS: Final = 30
"""Mentions searched in each direction."""


@compiled
def put_position(codes: Codes, at: int, text: PairLayout, a: int, b: int, labels: int) -> int:
    types, names, items, firsts, lasts = text.types, text.names, text.items, text.firsts, text.lasts
    like_a = like_b = named = 0
    for other in range(a + 1, min(b, a + _RIVALS)):
        if items[a] < items[other] < items[b]:
            like_a += types[other] == types[a]
            like_b += types[other] == types[b]
        named |= (names[other] == names[a]) + 2 * (names[other] == names[b])
    span, distance = items[b] - items[a], text.sentences[b] - text.sentences[a]
    left, named_left = _rival(text, a, b, -1)
    right, named_right = _rival(text, b, a, 1)
    overlap = 0
    if firsts[b] < lasts[a]:
        overlap = 2 + np.sign(lasts[b] - lasts[a]) + 3 * (firsts[a] == firsts[b])
    rank = min(like_a, 2) * 3 + min(like_b, 2)
    keys = (
        0,
        bucket(span) * 8 + distance,
        bucket(max(0, firsts[b] - lasts[a])) * 8 + overlap,
        bucket(b - a),
        rank * 8 + distance,
        (min(like_a, 1) * 3 + right) * 8 + distance,
        (min(like_b, 1) * 3 + left) * 8 + distance,
        (rank * 3 + left) * 3 + right,
        2 * min(text.sizes[items[a]], 3) + 8 * min(text.sizes[items[b]], 3) + (span == 0),
        named,
        named_left * 4 + named_right,
        min(text.places[a], 2) * 3 + min(text.places[b], 2) + 9 * (span == 0),
        bucket(text.closes[b] - text.opens[a]),
    )
    for template in range(len(keys)):
        at = put_twice(codes, at, 100 + template, keys[template], labels, 1.0)
    if names[a] == names[b]:
        at = put_twice(codes, at, 120, 0, labels, 2.0)
    elif text.token_stems[firsts[a]] == text.token_stems[firsts[b]]:
        at = put_twice(codes, at, 121, 0, labels, 1.0)
    return at


@compiled
def _rival(text: PairLayout, own: int, partner: int, step: int) -> tuple[int, int]:
    """On the far side of a mention in its sentence: whether one like its partner is absent (0),
    further than the partner (1) or nearer (2), and which of the two names come again.
    """
    names, items = text.names, text.items
    rival = named = 0
    for other in range(own + step, max(-1, min(len(items), own + step * _RIVALS)), step):
        if text.sentences[other] != text.sentences[own]:
            break
        named |= (names[other] == names[own]) + 2 * (names[other] == names[partner])
        away = abs(items[other] - items[own])
        if away and not rival and text.types[other] == text.types[partner]:
            rival = 1 + (away <= abs(items[partner] - items[own]))
    return rival, named


@compiled
def put_bystanders(codes: Codes, at: int, text: PairLayout, a: int, b: int, labels: int) -> int:
    """The labels of the mentions between the two, and where the name of either is repeated."""
    items, names = text.items, text.names
    value, run = 1.0 / np.sqrt(min(b - a, 9)), labels
    for other in range(a + 1, min(b, a + 9)):
        listed = (items[other] == items[a]) + 2 * (items[other] == items[b])
        at = put(codes, at, 130, mix(labels, text.types[other] * 4 + listed), value)
        run = mix(run, text.types[other])
    if b - a <= 4:
        at = put(codes, at, 131, run, 1.0)
    for side, (own, partner) in enumerate(((a, b), (b, a))):
        for other in range(max(0, own - 10), min(len(items), own + 11)):
            repeats = names[other] == names[own] and other != a and other != b
            if repeats and text.sentences[other] == text.sentences[own]:
                away = abs(items[other] - items[partner])
                where = (other > a) + (other > b) + 3 * (away == 0)
                where += 6 * (items[other] == items[own])
                at = put(codes, at, 132 + side, where, 1.0)
                at = put(codes, at, 134 + side, join(where, away < items[b] - items[a]), 1.0)
                break
    return at
