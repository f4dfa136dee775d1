"""A note with everything known about it."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Final, Literal, get_args

from chartmark.core.annotations import Entity, Judgement, Relation, Review, Span
from chartmark.core.display import as_html
from chartmark.core.errors import InvalidValueError
from chartmark.core.frozen import EMPTY, FrozenMap

Split = Literal["train", "validation", "test"]
SPLITS: Final[tuple[Split, ...]] = get_args(Split)

MAX_NOTE_LENGTH: Final = 5_000_000
"""Characters in one note; about 800,000 words."""

_KEY = attrgetter("key")


@dataclass(frozen=True, slots=True)
class Document:
    """A note. Its text is never altered, and its annotations are kept in reading order.

    `sentences` holds boundaries only where the source gave them. `predicted` names the model
    whose output the annotations are; such a note has no reviews and is never trained on.
    `synthetic` marks text that augmentation made, and names the note that it was made from.
    Such text only teaches: it is never held out, scored or tabulated.
    """

    id: str
    text: str = field(repr=False)
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    reviewed: tuple[Review, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    sentences: tuple[Span, ...] = ()
    patient: str | None = None
    date: datetime.date | None = None
    split: Split | None = None
    predicted: str | None = None
    meta: Mapping[str, str] = field(default=EMPTY, repr=False)
    synthetic: str | None = None

    def __post_init__(self) -> None:
        if type(self.meta) is not FrozenMap:
            object.__setattr__(self, "meta", FrozenMap(self.meta))
        object.__setattr__(self, "entities", tuple(sorted(self.entities, key=_KEY)))
        object.__setattr__(self, "relations", tuple(sorted(self.relations, key=_KEY)))
        if fault := self._note_fault() or self._annotation_fault():
            raise InvalidValueError(f"Note {self.id!r} {fault}.")

    def _note_fault(self) -> str | None:
        length = len(self.text)
        if not self.id:
            return "has no id"
        if length > MAX_NOTE_LENGTH:
            return f"has {length:,} characters, over the limit of {MAX_NOTE_LENGTH:,}; split it"
        if self.split is not None and self.split not in SPLITS:
            return f"has an unknown split; use one of {', '.join(SPLITS)}"
        if self.predicted is not None and (self.reviewed or self.judgements):
            return "is marked both as predicted and as reviewed"
        if self.synthetic == "":
            return "is marked as synthetic without the id of the note that it was made from"
        if self.synthetic and self.held_out:
            return f"is synthetic, so it cannot be in the {self.split} split"
        if any(review.end > length for review in self.reviewed):
            return f"has a reviewed range past its {length} characters"
        previous = 0
        for start, end in self.sentences:
            if not previous <= start < end <= length:
                return f"has a sentence at {start}-{end} that is empty, out of order or outside it"
            previous = end
        return None

    def _annotation_fault(self) -> str | None:
        length, known = len(self.text), {}
        for entity in self.entities:
            if entity.end > length:
                return f"has {length} characters but an entity that ends at {entity.end}"
            known[entity.fragments, entity.label] = entity
        if len(known) < len(self.entities):
            return "holds the same entity twice"
        arguments = [e for r in self.relations for e in (r.head, r.tail)]
        arguments += [e for j in self.judgements for e in (j.first, j.second)]
        for entity in arguments:
            listed = known.get((entity.fragments, entity.label))
            if listed is not entity and listed != entity:
                return f"links an entity at {entity.fragments} that it does not hold"
        if len(set(map(_KEY, self.relations))) < len(self.relations):
            return "holds the same relation twice"
        return None

    @property
    def annotated(self) -> bool:
        """Whether a person annotated any of it, if only to confirm that it holds nothing."""
        return self.predicted is None and bool(self.reviewed or self.entities)

    @property
    def held_out(self) -> bool:
        return self.split in ("validation", "test")

    def _repr_html_(self) -> str:
        return as_html(self.text, self.entities, self.relations)

    def bare(self) -> "Document":
        """The note without annotations."""
        if not (self.entities or self.reviewed or self.predicted):
            return self
        return replace(self, entities=(), relations=(), reviewed=(), judgements=(), predicted=None)

    def confirmed(self) -> "Document":
        """The note with its annotations taken as complete and right."""
        return replace(self, reviewed=(Review(0, len(self.text)),), predicted=None)

    def annotated_part(self) -> "Document":
        """The note cut down to the stretch that holds its annotations, with offsets to match."""
        spans = [(item.start, item.end) for item in self.entities]
        spans += [(item.start, item.end) for item in self.reviewed]
        # Only a review says how much was read, so without one the entities keep all their context.
        if not self.reviewed or self.judgements:
            return self
        low, high = min(start for start, _ in spans), max(end for _, end in spans)
        moved = self.map_entities(
            lambda e: replace(e, fragments=tuple((a - low, b - low) for a, b in e.fragments))
        )
        return replace(
            moved,
            text=self.text[low:high],
            reviewed=tuple(replace(r, start=r.start - low, end=r.end - low) for r in self.reviewed),
            sentences=tuple(
                (max(a, low) - low, min(b, high) - low)
                for a, b in self.sentences
                if max(a, low) < min(b, high)
            ),
        )

    def map_entities(self, change: Callable[[Entity], Entity | None]) -> "Document":
        """Change or drop (None) each entity, keeping the relations and judgements that remain.

        Entities that become the same are merged into the first of them.
        """
        kept: dict[object, Entity] = {}
        new = {}
        for entity in self.entities:
            if (changed := change(entity)) is not None:
                new[entity.key] = kept.setdefault(changed.key, changed)
        relations = {}
        for old in self.relations:
            head, tail = new.get(old.head.key), new.get(old.tail.key)
            if head and tail and head is not tail:
                relation = Relation(old.label, head, tail, old.symmetric, old.score)
                relations[relation.key] = relation
        judgements = []
        for judged in self.judgements:
            first, second = new.get(judged.first.key), new.get(judged.second.key)
            if first and second and first is not second:
                judgements.append(Judgement(first, second, judged.relations))
        return replace(
            self,
            entities=tuple(kept.values()),
            relations=tuple(relations.values()),
            judgements=tuple(judgements),
        )
