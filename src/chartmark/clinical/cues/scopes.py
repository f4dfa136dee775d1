"""Finding cues in a batch of notes, and the mentions that each one governs."""

from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartmark.clinical.cues.lists import ROLES, Cues
from chartmark.clinical.mention_layout import MentionLayout
from chartmark.text import Tokens
from chartmark.text.compiled import Bools, Ints, compiled, mix
from chartmark.text.keys import find_key, index_keys

BEFORE, AFTER, ANSWER, STOP, IGNORE, SECTION = (1 << place for place in range(len(ROLES)))
_BARRIER: Final = 64
"""A stop that all kinds share. Unlike a kind's own, it does not lift a section's cue."""
_LONGEST_WALK: Final = 120
_BY_SECTION: Final = 1000
"""The distance of a cue in a heading, so that any in the sentence is nearer."""

Roles = NDArray[np.uint8]


class CuePhrases(NamedTuple):
    """Every phrase and every opening of one, hashed. `roles` is (phrases, kinds)."""

    table: Ints
    roles: Roles
    reach: Ints
    joiners: Ints


class Scopes(NamedTuple):
    """(mentions, kinds) arrays on the nearest cue that governs each mention."""

    distances: Ints
    """Tokens between the two, other mentions aside, or -1 where there is no cue."""
    places: Ints
    """The cue's token nearest to the mention, or -1 for a heading."""


@lru_cache(maxsize=8)
def index(cues: Cues) -> CuePhrases:
    entries = [
        (phrase, number, role)
        for number, kind in enumerate(cues.kinds)
        for role, phrases in (
            *((1 << place, kind.phrases[name]) for place, name in enumerate(ROLES)),
            (_BARRIER, cues.stops),
        )
        for phrase in phrases
    ]
    tokens = Tokens([*(phrase for phrase, _, _ in entries), *cues.joiners])
    keys, rows = np.unique(_chains(tokens.words, tokens.bounds), return_inverse=True)
    roles = np.zeros((len(keys), len(cues.kinds)), np.uint8)
    bounds = tokens.bounds[: len(entries) + 1]
    kinds, bits = np.array([entry[1:] for entry in entries], np.int64).reshape(-1, 2).T
    worded = bounds[1:] > bounds[:-1]
    places = rows[bounds[1:][worded] - 1], kinds[worded]
    np.bitwise_or.at(roles, places, bits[worded].astype(np.uint8))
    reach = np.array([kind.reach for kind in cues.kinds], np.int64)
    return CuePhrases(index_keys(keys), roles, reach, tokens.words[bounds[-1] :].copy())


@compiled
def _chains(words: Ints, bounds: Ints) -> Ints:
    keys = np.empty(len(words), np.int64)
    for phrase in range(len(bounds) - 1):
        key = 0
        for token in range(bounds[phrase], bounds[phrase + 1]):
            keys[token] = key = mix(key * 31, words[token])
    return keys


def find_scopes(layout: MentionLayout, phrases: CuePhrases) -> Scopes:
    return Scopes(*_govern(layout, _mark(layout, phrases), phrases.reach))


@compiled
def _mark(layout: MentionLayout, phrases: CuePhrases) -> Roles:
    """(kinds, tokens): the roles of each kind's leftmost and longest phrases."""
    words, kinds = layout.words, phrases.roles.shape[1]
    marks = np.zeros((kinds, len(words)), np.uint8)
    taken = np.zeros(kinds, np.int64)
    ends, roles = np.zeros(kinds, np.int64), np.zeros(kinds, np.uint8)
    for first in range(len(words)):
        key, last = 0, first
        while last < len(words) and (last == first or not layout.opens[last]):
            key = mix(key * 31, words[last])
            row = find_key(phrases.table, key)
            if row < 0:
                break
            last += 1
            for kind in range(kinds):
                role = phrases.roles[row, kind]
                if role & SECTION and not layout.headed[first]:
                    role ^= SECTION
                if role & ANSWER:
                    role ^= ANSWER
                    if layout.opens[last] or not layout.worded[last]:
                        role |= AFTER
                if role:
                    ends[kind], roles[kind] = last, role
        for kind in range(kinds if last > first else 0):
            if ends[kind] > first >= taken[kind]:
                taken[kind] = ends[kind]
                for token in range(first, ends[kind]):
                    marks[kind, token] = roles[kind]
            ends[kind] = 0
    return marks


@compiled
def _govern(layout: MentionLayout, marks: Roles, reach: Ints) -> tuple[Ints, Ints]:
    shape = (len(layout.firsts), len(marks))
    distances, places = np.full(shape, -1, np.int64), np.full(shape, -1, np.int64)
    for kind in range(len(marks)):
        roles = marks[kind]
        for mention in range(shape[0]):
            first, last = layout.firsts[mention], layout.lasts[mention]
            own = layout.owners[first]
            arrays = layout.opens, layout.owners, layout.named, layout.filler
            gap, place, role = _walk(roles, arrays, own, first - 1, -1, reach[kind])
            if role & BEFORE:
                distances[mention, kind], places[mention, kind] = gap, place
            elif not role & STOP:
                for token in range(layout.headings[mention, 0], layout.headings[mention, 2]):
                    if roles[token] & SECTION:
                        distances[mention, kind] = _BY_SECTION
            # What follows a mention reaches back less far: "rash and fever ruled out".
            gap, place, role = _walk(roles, arrays, own, last, 1, min(3, reach[kind]))
            if role & AFTER and not 0 <= distances[mention, kind] <= gap:
                distances[mention, kind], places[mention, kind] = gap, place
    return distances, places


@compiled
def _walk(
    roles: Roles,
    arrays: tuple[Bools, Ints, Bools, Bools],
    own: int,
    token: int,
    step: int,
    reach: int,
) -> tuple[int, int, int]:
    """The distance, token and roles of the nearest cue or stop on one side, within the sentence."""
    opens, owners, named, filler = arrays
    gap, wanted = 0, (AFTER if step > 0 else BEFORE) | STOP | _BARRIER
    spent = 0
    for _ in range(_LONGEST_WALK):
        if opens[token + (step < 0)] or spent > reach:
            break
        # The "non" of another mention, as in "linfoma non Hodgkin", is part of its name.
        if roles[token] & wanted and (not named[token] or owners[token] == own):
            return gap, token, int(roles[token])
        if owners[token] < 0:
            gap += 1
            spent += not filler[token]
        token += step
    return -1, -1, 0
