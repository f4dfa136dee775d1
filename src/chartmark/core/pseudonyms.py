"""Telling from their notes that two patient ids are one person's."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Final, NamedTuple

TELLING: Final = 20
"""Two notes of fewer words may well be the same by chance."""
_MOST: Final = 12
"""Ids that one person is taken to have at most. Forms could chain a whole ward together."""


class Pair(NamedTuple):
    """Two patients who are probably one, and the texts that both have."""

    first: int
    second: int
    texts: list[int]
    sure: bool
    """Whether the texts are too much of their notes to be a rare form."""


class Pseudonyms:
    """Two ids are one person's if they alone have some text, or if most of their notes are equal.

    Any other text that several patients have is a form or a template.
    """

    def __init__(self) -> None:
        self._holders: dict[int, tuple[int, ...]] = {}
        """For each text: its words, up to those that tell, and then who has it."""
        self._texts: Counter[int] = Counter()

    def add(self, patient: int, text: int, words: int) -> None:
        """The patient and the text are given as their `patient_key` and `wording`."""
        row = self._holders.get(text) or (min(words, TELLING),)
        if patient not in row[1:]:
            self._texts[patient] += 1
            self._holders[text] = (*row, patient)[: _MOST + 2]

    def pairs(self) -> list[Pair]:
        """Those with most in common come first, whatever the order of the notes."""
        shared: dict[tuple[int, int], list[int]] = defaultdict(list)
        for text, row in self._holders.items():
            if 2 < len(row) <= _MOST + 1:
                for both in combinations(sorted(row[1:]), 2):
                    shared[both].append(text)
        found = []
        for (first, second), texts in shared.items():
            rows = [self._holders[text] for text in texts]
            fewer, more = sorted((self._texts[first], self._texts[second]))
            alike = 2 * len(texts) > max(more, 2) and sum(row[0] for row in rows) >= TELLING
            own = sum(len(row) == 3 and row[0] == TELLING for row in rows)
            if alike or own:
                found.append(Pair(first, second, texts, alike or own > 1 or fewer <= 3))
        return sorted(found, key=lambda pair: (-len(pair.texts), pair.first, pair.second))

    def people(self) -> dict[int, frozenset[int]]:
        """For each patient who has several ids, all of them."""
        found: dict[int, frozenset[int]] = {}
        for first, second, *_ in self.pairs():
            ids = found.get(first, frozenset([first])) | found.get(second, {second})
            if len(ids) <= _MOST:
                found.update(dict.fromkeys(ids, ids))
        return found
