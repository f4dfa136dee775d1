"""Working out which sentences a note's rows speak of, and an order to put them in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from chartmark.formats.pairs_tsv.rows import Argument

Place = tuple[int, int, str]
"""An entity's start and end among the letters of its sentence, and its label."""


class Mention(NamedTuple):
    letters: str
    place: Place
    id: str


@dataclass(eq=False, slots=True)
class Sentence:
    letters: str
    ids: dict[Place, str]

    def could_be(self, other: "Sentence") -> bool:
        """Equal words are two sentences of the note if one place in them has two entity ids."""
        return self.letters == other.letters and all(
            self.ids.get(place, id_) == id_ for place, id_ in other.ids.items()
        )

    def rank(self) -> int:
        """Entities are mostly numbered in reading order, which is the only hint of it."""
        numbers = (re.search(r"\d{1,9}$", id_) for id_ in self.ids.values())
        return min((int(number[0]) for number in numbers if number), default=0)


def mentions(arguments: Iterable[Argument]) -> dict[Argument, Mention]:
    """The entity that each argument stands for."""
    found = {
        a: Mention(a.marked.letters, (a.marked.start, a.marked.end, a.label), a.id)
        for a in arguments
    }
    distinct = set(found.values())
    if len({mention.id for mention in distinct}) == len(distinct):
        return found
    # Ids that name several entities are placeholders, and tell nothing apart.
    return {argument: mention._replace(id="") for argument, mention in found.items()}


def find_sentences(pairs: list[tuple[Mention, Mention]]) -> dict[Mention, Sentence]:
    """The sentence of each mention, in the order of their first rows."""
    homes = {m: Sentence(m.letters, {m.place: m.id}) for pair in pairs for m in pair}

    def join(kept: Sentence, other: Sentence) -> None:
        kept.ids.update(other.ids)
        homes.update({Mention(other.letters, *entry): kept for entry in other.ids.items()})

    # Sharing a row is the better evidence, so it comes before merely having equal words.
    for head, tail in pairs:
        if homes[head] is not homes[tail] and homes[head].could_be(homes[tail]):
            join(homes[head], homes[tail])
    alike: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in dict.fromkeys(homes.values()):
        if same := next(filter(sentence.could_be, alike[sentence.letters]), None):
            join(same, sentence)
        else:
            alike[sentence.letters].append(sentence)
    return homes


def arrange(links: list[tuple[Sentence, Sentence]]) -> Iterator[Sentence]:
    """An order in which the two sentences of every link are neighbours.

    Rows do not say how far apart they were, and a model only considers near ones. A sentence
    comes again only where that cannot be had otherwise, as when it is linked to three others.
    """
    ordered = sorted(dict.fromkeys(s for link in links for s in link), key=Sentence.rank)
    rank = {sentence: place for place, sentence in enumerate(ordered)}
    waiting: dict[Sentence, set[Sentence]] = {sentence: set() for sentence in ordered}
    for one, other in links:
        if one is not other:
            waiting[one].add(other)
            waiting[other].add(one)
    alone = {sentence for sentence in ordered if not waiting[sentence]}

    def walk(here: Sentence) -> Iterator[Sentence]:
        while waiting[here]:
            there = min(waiting[here], key=rank.__getitem__)
            waiting[here].remove(there)
            waiting[there].remove(here)
            yield (here := there)

    for sentence in ordered:
        if sentence in alone:
            yield sentence
        while waiting[sentence]:
            ahead, behind = list(walk(sentence)), list(walk(sentence))
            trail = [*reversed(behind), sentence, *ahead]
            yield from trail if rank[trail[0]] <= rank[trail[-1]] else reversed(trail)
