"""What a project should hold after some work, kept in the plainest way that will do.

Each sentence is a passage with four slots. A mark is known by a number that never changes.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations

from chartmark.core import Schema


@dataclass(frozen=True)
class Mark:
    note: str
    sentence: int
    slot: int
    label: str
    wide: bool = False
    denied: bool = False

    @property
    def passage(self):
        return self.note, self.sentence


@dataclass
class Reference:
    known: Schema
    schema: Schema
    """Without what is retired."""
    marks: dict = field(default_factory=dict)
    links: set = field(default_factory=set)
    """(head, tail, label)"""
    confirmed: set = field(default_factory=set)
    """Mark numbers and links."""
    readings: dict = field(default_factory=dict)
    """For each passage, the names that each of its confirmations was for."""
    assessed: set = field(default_factory=set)
    """Marks that somebody could have denied. No other may have an answer."""
    surely_assessed: set = field(default_factory=set)
    considered: set = field(default_factory=set)
    """Pairs of marks that somebody could have linked. No other may count as unlinked."""
    answered: set = field(default_factory=set)
    """(pair, label) from the pair queue."""

    def read_for(self, passage):
        return set().union(*self.readings.get(passage, ()))

    def names(self):
        schema = self.schema
        return {*schema.entity_labels, *schema.relation_labels, *schema.attribute_names}

    def shows(self, item):
        if isinstance(item, int):
            return self.marks[item].label in self.schema.entity_labels
        return item[2] in self.schema.relation_labels and all(map(self.shows, item[:2]))

    def deniable(self, label):
        return any(a.applies_to(label) for a in self.schema.attributes)

    def edit(self, note, marks, links):
        """Put these in place of what the note shows."""
        old, before = dict(self.marks), set(self.links)
        hidden = {link for link in self.links if old[link[0]].note != note or not self.shows(link)}
        self.marks = {n: m for n, m in old.items() if m.note != note or not self.shows(n)} | marks
        self.links = links | {x for x in hidden if x[0] in self.marks and x[1] in self.marks}
        sure_pairs = {frozenset(link[:2]) for link in (before - self.links) & self.confirmed}
        self.confirmed &= {*self.marks, *self.links}
        self.confirmed |= {link for link in links - before if frozenset(link[:2]) in sure_pairs}
        fresh = {n for n, m in marks.items() if n not in old or old[n].label != m.label}
        self.surely_assessed -= fresh
        self.answered = {(p, x) for p, x in self.answered if p <= self.marks.keys() - fresh}
        self.assessed |= {n for n in fresh if self.deniable(marks[n].label)}
        self.considered |= {frozenset((a, b)) for a in fresh for b in self.marks}
        self.confirm_what_was_read(note)

    def confirm_what_was_read(self, note):
        own = ((n, m) for n, m in self.marks.items() if m.note == note and self.shows(n))
        self.confirmed |= {n for n, m in own if m.label in self.read_for(m.passage)}

    def vouch(self, passage, besides=frozenset()):
        """Confirm what is shown in the passage, with the links that lead out of it."""
        inside = {n for n, m in self.marks.items() if m.passage == passage and self.shows(n)}
        links = {x for x in self.links if self.shows(x) and inside & {*x[:2]}}
        self.confirmed |= (inside | links) - besides
        return inside

    def confirm(self, passage):
        inside = self.vouch(passage)
        self.readings.setdefault(passage, []).append(self.names())
        deniable = {n for n in inside if self.deniable(self.marks[n].label)}
        self.assessed |= deniable
        self.surely_assessed |= deniable
        self.considered |= set(map(frozenset, combinations(inside, 2)))

    def answer(self, pair):
        self.considered.add(pair)
        self.confirmed |= pair
        self.answered |= {(pair, label) for label in self.schema.relation_labels}
        self.confirmed |= {x for x in self.links if {*x[:2]} == pair and self.shows(x)}

    def close_links(self):
        self.confirmed |= {end for x in self.links & self.confirmed for end in x[:2]}

    def rename(self, names, recheck=False):
        """Names that end up the same are merged, and then the marked ones decide what was read."""
        marked = {m.label for m in self.marks.values()} | {link[2] for link in self.links}
        every = (*self.known.entity_labels, *self.known.relation_labels)

        def counted(read):
            for target in set(names.values()):
                parts = {x for x in every if names.get(x, x) == target}
                used = parts & marked if len(parts) > 1 else set()
                if used and (not read & {*used, target} or (recheck and not used <= read)):
                    read = read - parts
            return {names.get(name, name) for name in read}

        def link(item):
            return item if isinstance(item, int) else (*item[:2], names.get(item[2], item[2]))

        pairs = {pair for pair, _ in self.answered}
        self.answered = {
            (pair, label)
            for pair in pairs
            for label in counted({x for p, x in self.answered if p == pair})
        }
        self.readings = {at: list(map(counted, each)) for at, each in self.readings.items()}
        self.marks = {
            n: replace(m, label=names.get(m.label, m.label)) for n, m in self.marks.items()
        }
        self.links, self.confirmed = set(map(link, self.links)), set(map(link, self.confirmed))
