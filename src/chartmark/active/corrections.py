"""The edits that turn suggestions into the annotations that a person wants.

Adding, deleting, relabelling or resizing an entity is one edit, and so is setting its attributes.
Adding, deleting or changing a relation is one too. A relation follows an entity that is changed,
and goes with one that is deleted, at no further cost.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from chartmark.core import Document, EntityKey
from chartmark.metrics.matching import counterparts, meaning


class Corrections(NamedTuple):
    added: int = 0
    deleted: int = 0
    changed: int = 0


def count_corrections(suggested: Document, wanted: Document) -> Corrections:
    """The edits between two versions of one note."""
    before, after = ({e.key: meaning(e) for e in note.entities} for note in (suggested, wanted))
    becomes = counterparts(before, after)
    added, deleted = len(after) - len(becomes), len(before) - len(becomes)
    changed = sum(before[old] != after[new] for old, new in becomes.items())

    unordered = {r.label for r in (*suggested.relations, *wanted.relations) if r.symmetric}
    offered = _by_pair(suggested, becomes, unordered)
    right = _by_pair(wanted, {key: key for key in after}, unordered)
    for pair in {*offered, *right}:
        missing, wrong = len(right[pair] - offered[pair]), len(offered[pair] - right[pair])
        both = min(missing, wrong)
        added, deleted, changed = added + missing - both, deleted + wrong - both, changed + both
    return Corrections(added, deleted, changed)


def _by_pair(
    note: Document, becomes: Mapping[EntityKey, EntityKey], unordered: Collection[str]
) -> defaultdict[object, set[object]]:
    """The label and direction of each relation, by the entities that it will link."""
    found = defaultdict[object, set[object]](set)
    for r in note.relations:
        head, tail = becomes.get(r.head.key), becomes.get(r.tail.key)
        if head and tail:
            found[frozenset((head, tail))].add((r.label, None if r.label in unordered else head))
    return found
