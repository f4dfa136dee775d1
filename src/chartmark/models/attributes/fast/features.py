"""What the `fast` attribute model sees of a mention. Saved models depend on every template.

The sentence is read outwards from the mention in items: another mention, known by its label, or
one token.
"""

from typing import Final

import numpy as np

from chartmark.clinical.cues.scopes import Scopes
from chartmark.clinical.mention_layout import MentionLayout
from chartmark.models.hashed.codes import Codes, Features, bucket, join, put, put_twice
from chartmark.text.compiled import Ints, compiled

_LEFT: Final = 22
_RIGHT: Final = 4
_MOST_CUES: Final = 3
_ROOM: Final = 400
"""More codes than one mention can have."""


def featurise(layout: MentionLayout, scopes: Scopes, kinds: Ints, rows: Ints) -> Features:
    """Features of these mentions. `kinds` hashes the name of each kind of cue."""
    return Features(*_featurise(layout, scopes, kinds, rows))


@compiled
def _featurise(
    layout: MentionLayout, scopes: Scopes, kinds: Ints, rows: Ints
) -> tuple[Codes, Ints]:
    codes, bounds = np.empty(_ROOM * len(rows), np.uint32), np.zeros(len(rows) + 1, np.int64)
    # Rows of item, last word, mention (or -1) and token.
    left, right = np.empty((_LEFT, 4), np.int64), np.empty((_RIGHT, 4), np.int64)
    words, at = layout.words, 0
    for place, mention in enumerate(rows):
        first, last = layout.firsts[mention], layout.lasts[mention]
        label = join(layout.labels[mention], 7)
        lefts, rights = _read(layout, first, -1, left), _read(layout, last, 1, right)
        name = 0
        for token in range(first, min(last, first + 6)):
            name = join(name, words[token])
            at = put(codes, at, 1, words[token], 0.5)
        owner = layout.owners[first]
        nesting = 0
        if owner != mention:
            nesting = join(layout.labels[owner] + 2, layout.firsts[owner] == first)
        at = put_twice(codes, at, 2, nesting, label, 1.0)
        at = put(codes, at, 3, name + label, 1.0)
        at = put(codes, at, 4, words[first], 0.7)
        at = put(codes, at, 5, join(left[0, 0], right[0, 0]) + label, 0.7)
        at = _neighbours(codes, at, 10, left, lefts, label)
        at = _neighbours(codes, at, 20, right, rights, label)
        head = _list_head(layout, left, lefts, mention)
        at = _triggers(codes, at, layout, left[:lefts], head, mention, right[0, 0])
        low, high = layout.headings[mention, 0], layout.headings[mention, 1]
        for token in range(low, min(high, low + 5)):
            at = put_twice(codes, at, 6, words[token], label, 0.5)
        fired = 0
        for kind in range(len(kinds)):
            if scopes.distances[mention, kind] >= 0 and fired < _MOST_CUES:
                fired += 1
                cue, key = scopes.places[mention, kind], join(kinds[kind], 1)
                side = key + (0 if cue < 0 else 1 + (cue > first))
                gap = bucket(scopes.distances[mention, kind])
                at = put_twice(codes, at, 50, side, label, 1.0)
                at = put(codes, at, 51, join(side, gap), 1.0)
                at = put(codes, at, 52, join(side, words[cue] if cue >= 0 else 0), 1.0)
                at = put(codes, at, 53, join(side, left[0, 0]), 0.7)
                at = put(codes, at, 54, join(side, right[0, 0]) + label, 0.7)
                at = put(codes, at, 55, join(side, words[first]), 0.7)
                at = put(codes, at, 56, join(side, nesting), 0.7)
                for item in range(min(lefts, 8)):
                    if 0 <= cue < left[item, 3]:
                        at = put(codes, at, 57, join(side, left[item, 0]), 0.5)
        bounds[place + 1] = at
    return codes[:at], bounds


@compiled
def _read(layout: MentionLayout, edge: int, step: int, out: Ints) -> int:
    """Write out the items on one side of a boundary between tokens, and count them."""
    words, nearby = layout.words, layout.starting if step > 0 else layout.ending
    for count in range(len(out)):
        if layout.opens[edge]:
            out[count, 0] = out[count, 1] = 0
            return count
        mention = nearby[edge]
        if mention < 0:
            token = edge - (step < 0)
            out[count, 0] = out[count, 1] = words[token]
            edge += step
        else:
            token = layout.firsts[mention]
            out[count, 0], out[count, 1] = layout.labels[mention] + 2, words[token]
            edge = layout.lasts[mention] if step > 0 else token
        out[count, 2], out[count, 3] = mention, token
    return len(out)


@compiled
def _neighbours(codes: Codes, at: int, template: int, items: Ints, count: int, label: int) -> int:
    """The n-grams next to the mention."""
    gram = 0
    for place in range(min(count + 1, 3)):
        gram = join(gram, items[place, 0])
        at = put_twice(codes, at, template, gram, label, 0.7)
        at = put(codes, at, template + 1 + place, items[place, 1], 0.7)
    return at


@compiled
def _list_head(layout: MentionLayout, left: Ints, count: int, mention: int) -> int:
    """How many items on the left belong to a list that the mention continues."""
    head, joined = 0, False
    for place in range(count):
        other = left[place, 2]
        if other < 0 and layout.filler[left[place, 3]]:
            joined = True
        elif other >= 0 and joined and layout.labels[other] == layout.labels[mention]:
            head, joined = place + 1, False
        elif place - head > 2:
            break
    return head


@compiled
def _triggers(
    codes: Codes,
    at: int,
    layout: MentionLayout,
    left: Ints,
    head: int,
    mention: int,
    following: int,
) -> int:
    """Each item on the left as a possible cue, with what stands between it and the mention."""
    label, word = join(layout.labels[mention], 7), layout.words[layout.firsts[mention]]
    passed, breaks, path = 0, 0, 0
    for place in range(len(left)):
        item, other = left[place, 0], left[place, 2]
        value = 0.7 if place - head < 6 else 0.4
        if place >= head:
            state = join(item, min(passed, 3) * 4 + min(breaks, 1) * 2 + (head > 0))
            at = put(codes, at, 30, state, value)
            at = put(codes, at, 31, left[place, 1], value / 2)
            if other >= 0:
                at = put(codes, at, 32, state + label, value)
                at = put(codes, at, 33, join(item, path) + label, value)
                at = put(codes, at, 41, join(item, left[0, 0]) + label, value / 2)
                at = put(codes, at, 34, join(item, bucket(place - head)), value)
                if passed < 2:
                    near = join(item, passed)
                    at = put(codes, at, 35, join(near, word), value)
                    at = put(codes, at, 36, join(near, following) + label, value)
                    at = put(codes, at, 37, join(near, left[0, 0]), value)
                    at = put(codes, at, 38, join(near, left[max(0, place - 1), 1]), value)
                    at = put(codes, at, 39, join(near, left[place, 1]), value)
                passed += 1
                path = join(path, item)
            else:
                breaks += not layout.worded[left[place, 3]]
                if place + 1 < len(left) and place - head < 5:
                    at = put(codes, at, 40, join(item, left[place + 1, 0]), value)
    return at
