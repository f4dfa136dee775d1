"""A model that answers in other labels than it was trained with, and with more term lists."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

from chartmark.core import (
    ChartmarkError,
    Document,
    Entity,
    LossReport,
    Progress,
    Relation,
    Schema,
    merge_spans,
    silent,
)
from chartmark.core.renaming import Renames, rename
from chartmark.distant import Dictionary
from chartmark.models.entities import Spans
from chartmark.models.pipeline import Pipeline
from chartmark.models.recipe import Recipe
from chartmark.text import Corpus


class Adapted(Pipeline):
    """What `inner` finds is renamed, and left out where `schema` does not allow it."""

    def __init__(self, inner: Pipeline, schema: Schema, renames: Renames) -> None:
        super().__init__(
            schema, Recipe(None, None, language=inner.recipe.language, attributes=None)
        )
        self.inner, self.renames = inner, renames
        self.recipe, self.version, self.distance = inner.recipe, inner.version, inner.distance
        self.entities, self.attributes = inner.entities, inner.attributes
        self.relations = inner.relations
        self._lists = Pipeline(schema, Recipe("dictionary", None, attributes=None))
        labels = reversed(inner.schema.entity_labels)
        self._inward = {renames.entities.get(label, label): label for label in labels}

    def use_terms(self, terms: Dictionary | None) -> None:
        """Find these terms too. The inner model keeps any lists of its own."""
        self.terms = terms
        self._lists.use_terms(terms)

    def fit(self, corpus: Corpus, progress: Progress = silent) -> LossReport:
        raise ChartmarkError("This model was adapted to other labels. Train a new one instead.")

    def assessed(self) -> tuple[str, ...]:
        able = {self.renames.attributes.get(name, name) for name in self.inner.assessed()}
        return tuple(name for name in self.schema.attribute_names if name in able)

    def linked(self) -> tuple[str, ...]:
        able = {self.renames.relations.get(name, name) for name in self.inner.linked()}
        return tuple(name for name in self.schema.relation_labels if name in able)

    def spans(self, corpus: Corpus) -> Spans:
        return self.inner.spans(corpus)

    def find(self, corpus: Corpus) -> list[list[Entity]]:
        found = map(self._renamed, corpus.documents, self.inner.find(corpus))
        return list(map(_with_listed, found, self._lists.find(corpus)) if self.terms else found)

    def entities_between(
        self, note: Document, start: int, end: int
    ) -> tuple[list[Entity], list[Entity]]:
        sides = self.inner.entities_between(note, start, end)
        found, considered = (self._renamed(note, entities) for entities in sides)
        if self.terms:
            listed = self._lists.find(Corpus([note.bare()], self.recipe.language))[0]
            found = _with_listed(found, [e for e in listed if start <= e.start and e.end <= end])
        return found, considered

    def _renamed(self, note: Document, entities: Iterable[Entity]) -> list[Entity]:
        found = replace(note.bare(), entities=tuple({e.key: e for e in entities}.values()))
        return list(self.schema.restrict(rename(found, self.renames)).entities)

    def assess(self, corpus: Corpus) -> list[Entity]:
        inner = self._as_trained(corpus)
        notes = inner.mentions.documents.tolist()
        seen = {
            (number, e.fragments, self.renames.entities.get(e.label, e.label)): e.attributes
            for number, e in zip(notes, self.inner.assess(inner), strict=True)
        }
        assessed = []
        for number, e in zip(
            corpus.mentions.documents.tolist(), corpus.mentions.entities, strict=True
        ):
            values = self.renames.values(seen.get((number, *e.key), {}))
            able = (a for a in self.schema.attributes if a.applies_to(e.label))
            kept = {a.name: values[a.name] for a in able if a.allows(values.get(a.name))}
            assessed.append(replace(e, attributes=kept))
        return assessed

    def link(self, corpus: Corpus) -> list[list[Relation]]:
        mentions, labels = corpus.mentions, self.renames.entities
        notes = mentions.documents.tolist()
        own = {(n, *e.key): e for n, e in zip(notes, mentions.entities, strict=True)}

        def renamed(number: int, r: Relation) -> Relation:
            head, tail = (
                own[number, e.fragments, labels.get(e.label, e.label)] for e in (r.head, r.tail)
            )
            return replace(
                r, label=self.renames.relations.get(r.label, r.label), head=head, tail=tail
            )

        return [
            [new for r in relations if self.schema.allows(new := renamed(number, r))]
            for number, relations in enumerate(self.inner.link(self._as_trained(corpus)))
        ]

    def _as_trained(self, corpus: Corpus) -> Corpus:
        """The corpus with the entities that the inner model has labels for, under those."""

        def inward(entity: Entity) -> Entity | None:
            label = self._inward.get(entity.label)
            return replace(entity, label=label) if label else None

        return corpus.with_documents(note.map_entities(inward) for note in corpus.documents)


def _with_listed(found: list[Entity], listed: list[Entity]) -> list[Entity]:
    """A listed term takes the place of what the model found there, unless that goes beyond it."""
    spans = merge_spans((entity.start, entity.end) for entity in found)
    ends = [end for _, end in spans]

    def fits(term: Entity) -> bool:
        near = spans[bisect_right(ends, term.start) : bisect_right(ends, term.end) + 1]
        return all(term.start <= a and b <= term.end for a, b in near if a < term.end)

    known = {entity.key: entity for entity in found}
    terms = [
        replace(known[term.key], code=term.code or known[term.key].code)
        if term.key in known
        else term
        for term in filter(fits, listed)
    ]
    starts = [term.start for term in terms]

    def replaced(entity: Entity) -> bool:
        place = bisect_right(starts, entity.start)
        return place > 0 and entity.end <= terms[place - 1].end

    return [*(entity for entity in found if not replaced(entity)), *terms]
