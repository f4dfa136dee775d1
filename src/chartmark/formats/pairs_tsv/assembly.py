"""A document from the rows of one note: which sentences they speak of, and in what order."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from chartmark.core import Document, Entity, Judgement, LossReport, Relation, Span
from chartmark.formats.pairs_tsv.rows import NEGATIVE, NO_RELATION, Argument, PairRow

Place = tuple[int, int, str]
"""An entity's start and end among the letters of its sentence, and its label."""
_Placed = dict[Place, Entity]


class PairMention(NamedTuple):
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


def mentions(arguments: Iterable[Argument]) -> dict[Argument, PairMention]:
    """The entity that each argument stands for."""
    found = {
        a: PairMention(a.marked.letters, (a.marked.start, a.marked.end, a.label), a.id)
        for a in arguments
    }
    distinct = set(found.values())
    if len({mention.id for mention in distinct}) == len(distinct):
        return found
    # Ids that name several entities are placeholders, and tell nothing apart.
    return {argument: mention._replace(id="") for argument, mention in found.items()}


def find_sentences(pairs: list[tuple[PairMention, PairMention]]) -> dict[PairMention, Sentence]:
    """The sentence of each mention, in the order of their first rows."""
    homes = {m: Sentence(m.letters, {m.place: m.id}) for pair in pairs for m in pair}

    def join(kept: Sentence, other: Sentence) -> None:
        kept.ids.update(other.ids)
        homes.update({PairMention(other.letters, *entry): kept for entry in other.ids.items()})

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


def assemble(id_: str, rows: list[PairRow], loss: LossReport) -> Document:
    """Each labelled row is a judgement. Nothing is reviewed, so all else stays unknown."""
    named = mentions(argument for row in rows for argument in (row.head, row.tail))
    gaps: dict[str, frozenset[int]] = {}
    for marked, _, _ in named:
        # A space that only some rows have was put there for a marker.
        gaps[marked.letters] = gaps.get(marked.letters, marked.gaps) & marked.gaps
    pairs = [(named[row.head], named[row.tail]) for row in rows]
    homes = find_sentences(pairs)
    order = list(arrange([(homes[head], homes[tail]) for head, tail in pairs]))
    loss.add("sentence repeated to stand beside its partner", len(order) - len(set(order)))
    text, spans, placed = _lay_out(order, gaps)
    where = _meeting_places(order, placed)
    answers = []
    for row, (head, tail) in zip(rows, pairs, strict=True):
        heads, tails = where[homes[head], homes[tail]]
        answers.append((row.label, heads[head.place], tails[tail.place]))
    relations, judgements = _links(answers, loss)
    entities = tuple(entity for group in placed for entity in group.values())
    return Document(id_, text, entities, relations, (), judgements, spans)


def _lay_out(
    order: list[Sentence], gaps: dict[str, frozenset[int]]
) -> tuple[str, tuple[Span, ...], list[_Placed]]:
    """The text, a sentence to a line, with the range and the entities of each."""
    lines, spans, placed, origin = [], [], [], 0
    for sentence in order:
        letters, cuts = sentence.letters, sorted(gaps[sentence.letters])
        lines.append(" ".join(letters[a:b] for a, b in pairwise([0, *cuts, len(letters)])))
        spans.append((origin, origin + len(lines[-1])))
        entities = {}
        for start, end, label in sentence.ids:
            span = origin + start + bisect_right(cuts, start), origin + end + bisect_left(cuts, end)
            entities[start, end, label] = Entity(label, (span,))
        placed.append(entities)
        origin = spans[-1][1] + 1
    return "\n".join(lines), tuple(spans), placed


def _meeting_places(
    order: list[Sentence], placed: list[_Placed]
) -> dict[tuple[Sentence, Sentence], tuple[_Placed, _Placed]]:
    """For a sentence and itself or a neighbour, the entities of each where they first meet."""
    where: dict[tuple[Sentence, Sentence], tuple[_Placed, _Placed]] = {}
    for here, sentence in enumerate(order):
        for there in range(max(here - 1, 0), here + 1):
            where.setdefault((sentence, order[there]), (placed[here], placed[there]))
            where.setdefault((order[there], sentence), (placed[there], placed[here]))
    return where


def _links(
    answers: list[tuple[str, Entity, Entity]], loss: LossReport
) -> tuple[tuple[Relation, ...], tuple[Judgement, ...]]:
    relations, judgements, denied = [], [], set()
    distinct = dict.fromkeys(answers)
    loss.add("repeated row merged", len(answers) - len(distinct))
    for label, head, tail in distinct:
        if head is tail:
            loss.add("row that pairs an entity with itself dropped")
        elif not label:
            loss.add("row without a label: its pair stays unknown")
        else:
            judgements.append(Judgement(head, tail))
            if label.lower() not in NEGATIVE:
                relations.append(Relation(label, head, tail))
                continue
            denied.add((head, tail))
            if label.lower() != NO_RELATION.lower():
                loss.add(f"label {label.lower()} read as {NO_RELATION}")
    overruled = denied.intersection((relation.head, relation.tail) for relation in relations)
    loss.add(f"{NO_RELATION} row dropped: another row relates its pair", len(overruled))
    return tuple(relations), tuple(dict.fromkeys(judgements))
