"""Augmentation: copies of confirmed sentences with listed terms in place of their mentions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import median_high
from typing import Final, NamedTuple

import numpy as np

from chartmark.core import Document, LossReport, UsageError
from chartmark.core.coverage import Coverage
from chartmark.core.held_out import squashed
from chartmark.distant.casing import Speller, in_capitals
from chartmark.distant.held_out import HeldOutText
from chartmark.distant.templates import Template, find_templates
from chartmark.distant.terms import Term

_GROWTH, _LEAST_CAP = 5, 1000
"""By default a label gains at most this multiple of its real mentions, or else this many."""
_ROUNDS: Final = 4
"""Tries at replacing copies that came out the same as a held-out sentence."""


@dataclass(frozen=True, slots=True)
class ClassCount:
    """A label's confirmed mentions in training text, and how far its list went."""

    before: int
    after: int
    terms: int = 0
    used: int = 0
    capped: bool = False
    """Whether the cap stopped it short of the median, or of using every term."""


@dataclass(frozen=True, slots=True)
class Augmentation:
    """The new synthetic documents, and the counts by label, commonest first."""

    documents: tuple[Document, ...]
    counts: dict[str, ClassCount]
    median: int
    loss: LossReport

    @property
    def unlisted(self) -> list[str]:
        """The labels that have no list, and under half the mentions of the median one."""
        return [x for x, n in self.counts.items() if not n.terms and 2 * n.before < self.median]

    def notices(self) -> list[str]:
        """A line for each reason why the classes are less even than they could be."""
        counts = self.counts.items()
        idle = [label for label, n in counts if n.terms and not (n.used or n.capped)]
        lines = (
            ([label for label, n in counts if n.capped], "Stopped at the cap"),
            (idle, "Given terms, but with no mention that can be swapped"),
            (self.unlisted, "Rare, and given no terms"),
        )
        return [f"{what}: {', '.join(labels)}" for labels, what in lines if labels]


def synthesise(
    documents: Iterable[Document],
    terms: Mapping[str, Iterable[Term | str]],
    *,
    cap: int | None = None,
    language: str = "en",
    seed: int = 0,
) -> Augmentation:
    """Copy sentences until each label with terms has the median count and has used every term.

    Give every split: only confirmed sentences of training notes are copied, and none that stands
    in a validation or test note. Copying for a label stops when it has gained `cap` mentions. The
    default is five times its real ones, but at least 1,000 and enough to reach the median.
    """
    if cap is not None and cap < 1:
        raise UsageError("The cap must be at least 1.")
    documents, loss, rng = list(documents), LossReport(), np.random.default_rng(seed)
    held = HeldOutText(documents)
    taught = [note for note in documents if note.annotated and not note.held_out]
    real = [note for note in taught if not note.synthetic]
    own = _mentions(real)
    before = own + _mentions(note for note in taught if note.synthetic)
    median = median_high(own.values()) if own else 0
    lists = {label: _Terms(listed, rng) for label, listed in terms.items()}
    lists = {label: listed for label, listed in lists.items() if listed.terms}
    templates = _templates(real, list(lists), held, language, loss)
    caps = {x: cap or max(_GROWTH * own[x], _LEAST_CAP, median - before[x]) for x in lists}
    copier = _Copier(templates, lists, Speller([note.text for note in real]), rng)

    kept: list[_Copy] = []
    # Rare labels go first, since their copies count towards the others too.
    order = sorted(lists, key=lambda label: (before[label], label))
    for _ in range(_ROUNDS):
        made = [c for x in order for c in copier.copies(x, median - before[x], caps[x])]
        said = held.says([copy.document.text for copy in made])
        for copy, known in zip(made, said, strict=True):
            (copier.take_back if known else kept.append)(copy)
        loss.add("copy left out: it reads as a validation or test note does", int(said.sum()))
        if not said.any():
            break
    cut = sum(copy.template.cut_relations for copy in kept)
    loss.add("relation left out of a copy: it leads to another sentence", cut)

    counts = {}
    for label in sorted({*before, *lists}, key=lambda label: (-before[label], label)):
        listed = (len(lists[label].terms), len(lists[label].uses)) if label in lists else (0, 0)
        after = before[label] + copier.gained[label]
        counts[label] = ClassCount(before[label], after, *listed, label in copier.capped)
    shuffled = (kept[row].document for row in rng.permutation(len(kept)).tolist())
    return Augmentation(tuple(_named(shuffled, {d.id for d in documents})), counts, median, loss)


def _mentions(notes: Iterable[Document]) -> Counter[str]:
    covered = ((note, Coverage(note)) for note in notes)
    return Counter(e.label for note, known in covered for e in note.entities if known.entity(e.key))


def _templates(
    notes: Sequence[Document], labels: list[str], held: HeldOutText, language: str, loss: LossReport
) -> list[Template]:
    """The sentences that may be copied. One that many notes repeat is there once."""
    free = [note for note in notes if not held.owns(note)]
    loss.add("note not copied: its patient has validation or test notes", len(notes) - len(free))
    distinct: dict[object, Template] = {}
    for found in find_templates(free, labels, language, loss):
        slots = tuple((slot.entity.label, slot.name) for slot in found.slots)
        distinct.setdefault((squashed(found.sentence.text), slots), found)
    said = held.says([template.sentence.text for template in distinct.values()])
    loss.add("sentence not copied: it also stands in a validation or test note", int(said.sum()))
    return [template for template, known in zip(distinct.values(), said, strict=True) if not known]


def _named(copies: Iterable[Document], taken: set[str]) -> Iterator[Document]:
    """The id shows what a copy is, even to a tool that drops the mark."""
    numbers = count(1)
    for copy in copies:
        ids = (f"{copy.synthetic}-synthetic-{number}" for number in numbers)
        yield replace(copy, id=next(id_ for id_ in ids if id_ not in taken))


class _Deck:
    """Numbers drawn without replacement, and shuffled anew when they run out."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self._size, self._rng = size, rng
        self.left: list[int] = []

    def draw(self, beside: Sequence[int] = ()) -> int:
        """After a shuffle, the numbers that this one will stand beside come last."""
        if not self.left:
            shuffled, near = self._rng.permutation(self._size).tolist(), set(beside)
            self.left = sorted(shuffled, key=lambda number: number not in near)
        return self.left.pop()


class _Terms:
    """A label's distinct terms. As in a dictionary, one with two codes has neither."""

    def __init__(self, listed: Iterable[Term | str], rng: np.random.Generator) -> None:
        texts: dict[str, str] = {}
        codes: dict[str, str | None] = {}
        for item in listed:
            text, code = (item, None) if isinstance(item, str) else item
            if text := " ".join(text.split()):
                texts.setdefault(key := text.casefold(), text)
                if code and codes.setdefault(key, code) != code:
                    codes[key] = None
        self.terms = [Term(text, codes.get(key)) for key, text in texts.items()]
        self.capitals = in_capitals(texts.values())
        self.deck, self.uses = _Deck(len(texts), rng), Counter[int]()


class _Copy(NamedTuple):
    document: Document
    template: Template
    drawn: list[tuple[str, int]]
    """The label and number of each term in it."""


class _Copier:
    """Makes copies, and keeps count of what each label has gained and used."""

    def __init__(
        self,
        templates: Sequence[Template],
        lists: Mapping[str, _Terms],
        speller: Speller,
        rng: np.random.Generator,
    ) -> None:
        self._lists, self._speller = lists, speller
        self._templates = {
            label: [t for t in templates if any(slot.entity.label == label for slot in t.slots)]
            for label in lists
        }
        self._decks = {label: _Deck(len(own), rng) for label, own in self._templates.items()}
        self.gained, self.capped = Counter[str](), set[str]()

    def copies(self, label: str, wanted: int, cap: int) -> Iterator[_Copy]:
        """Go round the label's sentences until it has gained enough and used its terms."""
        listed, templates = self._lists[label], self._templates[label]
        sizes = [sum(e.label == label for e in t.sentence.entities) for t in templates]
        smallest = min(sizes, default=0)
        self.capped.discard(label)
        while templates and (self.gained[label] < wanted or len(listed.uses) < len(listed.terms)):
            if (room := cap - self.gained[label]) < smallest:
                self.capped.add(label)
                return
            if sizes[row := self._decks[label].draw()] <= room:
                yield self._copy(templates[row])

    def _copy(self, template: Template) -> _Copy:
        chosen: dict[str, dict[str, int]] = {}
        terms = []
        for slot in template.slots:
            listed = self._lists[slot.entity.label]
            numbers = chosen.setdefault(slot.entity.label, {})
            if slot.name not in numbers:
                numbers[slot.name] = listed.deck.draw(list(numbers.values()))
                listed.uses[numbers[slot.name]] += 1
            text, code = listed.terms[numbers[slot.name]]
            terms.append(Term(self._speller.fit(text, slot.case, listed.capitals), code))
        self.gained.update(entity.label for entity in template.sentence.entities)
        drawn = [(label, number) for label, own in chosen.items() for number in own.values()]
        return _Copy(template.filled(terms), template, drawn)

    def take_back(self, copy: _Copy) -> None:
        self.gained.subtract(entity.label for entity in copy.document.entities)
        for label, number in copy.drawn:
            listed = self._lists[label]
            listed.uses[number] -= 1
            if not listed.uses[number]:
                del listed.uses[number]
                listed.deck.left.append(number)
