"""Models for entities, attributes and relations, trained and applied together."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np

from chartmark.clinical.cues import Cues, bundled_cues
from chartmark.core import (
    ChartmarkError,
    Document,
    Entity,
    LossReport,
    Progress,
    Relation,
    Schema,
    silent,
)
from chartmark.core.held_out import HeldOut
from chartmark.core.options import validate
from chartmark.core.progress import stage
from chartmark.distant import Dictionary, without_leaks
from chartmark.models.attributes import ATTRIBUTE_MODELS, AttributeAnswers, AttributeModel
from chartmark.models.entities import ENTITY_MODELS, EntityModel, Spans
from chartmark.models.entities.listed import span_codes
from chartmark.models.recipe import Recipe
from chartmark.models.relations import RELATION_MODELS, PairClassifier, arranged
from chartmark.text import (
    Corpus,
    PairClasses,
    batches,
    candidate_chunks,
    candidates,
    covering_distance,
    possible_classes,
    relation_distances,
)
from chartmark.text.compiled import Ints
from chartmark.text.languages import language_rules
from chartmark.text.pairs import untaught_relations, with_counterexamples
from chartmark.text.passages import passages


def teaches(document: Document) -> bool:
    """Whether a model may learn from the note: a person annotated it, and it is not held out."""
    return document.annotated and not document.held_out


def _part(corpus: Corpus, kept: list[Document]) -> Corpus:
    return corpus if len(kept) == len(corpus.documents) else Corpus(kept, corpus.language)


def learnable(corpus: Corpus, loss: LossReport) -> Corpus:
    """The corpus without held-out notes or what gives them away. Even their words stay unseen."""
    if not any(note.held_out for note in corpus.documents):
        return corpus
    reserved = HeldOut(corpus.documents)
    notes = (note for note in without_leaks(corpus.documents, loss) if not note.held_out)
    return _part(corpus, list(reserved.others(notes, loss)))


@dataclass(frozen=True, slots=True)
class Passage:
    """A range of a note, and the chance that the entities found in it are all there and right."""

    start: int
    end: int
    confidence: float


class Pipeline:
    """Call it on a text, or `pipe` many documents through it."""

    def __init__(self, schema: Schema, recipe: Recipe) -> None:
        language_rules(recipe.language)
        self.schema, self.recipe = schema, recipe
        self.classes = PairClasses(schema)
        self.choices = AttributeAnswers(schema)
        self.version = "unsaved"
        self.distance = 0
        self.entities: EntityModel | None = None
        self.attributes: AttributeModel | None = None
        self.relations: PairClassifier | None = None
        self.terms: Dictionary | None = None
        self.guidelines = ""
        """Those of the project that it came from, for the next one."""
        self.omissions: list[str] = []
        """The inputs that its relation model does without."""
        self.untaught: list[str] = []
        """The relation labels that it never predicts, for want of an example."""
        self._given_distance: int | None = None
        if recipe.entities and schema.entities:
            tagger = ENTITY_MODELS[recipe.entities]
            self.entities = tagger(
                schema, validate(tagger.Options, recipe.entity_options), recipe.seed
            )
        if recipe.attributes and schema.attributes:
            assessor = ATTRIBUTE_MODELS[recipe.attributes]
            chosen = validate(assessor.Options, recipe.attribute_options)
            cues = bundled_cues(recipe.language)
            self.attributes = assessor(self.choices, chosen, recipe.seed, cues)
        if recipe.relations and schema.relations:
            linker = RELATION_MODELS[recipe.relations]
            options = validate(linker.Options, recipe.relation_options)
            self.relations = arranged(linker, self.classes, options, recipe.seed)
            self.omissions = [f"{recipe.relations} left out {what}" for what in options.omissions()]
            self._given_distance = options.distance
            self.distance = options.distance or 0

    def use_terms(self, terms: Dictionary | None) -> None:
        """Find entities with these term lists, and give their codes. Fit again to weigh them."""
        self.terms = terms
        if self.entities:
            self.entities.terms = terms

    def use_cues(self, cues: Cues) -> None:
        """Assess attributes with this cue list in place of the language's own."""
        if self.attributes:
            self.attributes.cues = cues

    def assessed(self) -> tuple[str, ...]:
        """The attributes that it has cues or examples for. It leaves the others off entities."""
        able = self.attributes.assessed() if self.attributes else ()
        return tuple(compress(self.choices.names, able))

    def linked(self) -> tuple[str, ...]:
        """The relation labels that it looks for."""
        labels = self.schema.relation_labels if self.relations else ()
        return tuple(label for label in labels if label not in self.untaught)

    def layers(self) -> dict[str, EntityModel | AttributeModel | PairClassifier]:
        """The models that it holds, by the name of their layer."""
        layers = {
            "entities": self.entities,
            "attributes": self.attributes,
            "relations": self.relations,
        }
        return {name: model for name, model in layers.items() if model is not None}

    def linker(self) -> "Pipeline":
        """The same pipeline without its entity model, for notes whose entities are given."""
        other = copy.copy(self)
        other.entities = None
        return other

    def fit(self, corpus: Corpus, progress: Progress = silent) -> LossReport:
        """Learn from the notes that may teach, and count what the models could not express.

        Synthetic text teaches entities only. It would skew how far relations seem to reach, and
        to the other layers it says nothing that its origin does not.
        """
        loss, self.version = LossReport(), "unsaved"
        corpus = learnable(corpus, loss)
        if any(d.predicted for d in corpus.documents):
            corpus = corpus.with_documents(d if teaches(d) else d.bare() for d in corpus.documents)
        if self.entities:
            with stage("Learning entities", progress):
                self.entities.fit(corpus, loss)
        if self.attributes or self.relations:
            corpus = _part(corpus, [d for d in corpus.documents if not d.synthetic])
        if self.attributes:
            progress("Learning attributes", 0, None)
            self.attributes.fit(corpus, self.choices.known(corpus, loss))
            for name in sorted(set(self.choices.names).difference(self.assessed())):
                loss.add(f"attribute {name} not assessed: it has no cues, and too few examples")
        if self.relations:
            if self._given_distance is None:
                self.distance = covering_distance(relation_distances(corpus))
            loss.counts.update(self.omissions)
            self.untaught = untaught_relations(corpus, self.schema)
            for name in self.untaught:
                loss.add(f"relation {name} not learned: it has no example")
            pairs = candidates(corpus, self.classes, self.distance)
            possible = with_counterexamples(pairs, possible_classes(pairs, loss)[0])
            known = (possible != pairs.allowed).any(axis=1)
            with stage("Learning relations", progress):
                self.relations.fit(pairs.take(np.flatnonzero(known)), possible[known])
        return loss

    def __call__(self, text: str) -> Document:
        return next(self.pipe([Document("text", text)]))

    def pipe(
        self, documents: Iterable[Document | str], *, given_entities: bool = False
    ) -> Iterator[Document]:
        """Annotate a stream in constant memory, ignoring any annotations but given entities.

        A plain text gets its place in the stream, from 0, as its id.
        """
        notes = (Document(str(n), d) if isinstance(d, str) else d for n, d in enumerate(documents))
        for batch in batches(notes):
            yield from self.annotate(Corpus(batch, self.recipe.language), given_entities)

    def passages(self, text: str) -> list[Passage]:
        """The text's passages in reading order, each with the entity model's confidence."""
        corpus = Corpus([Document("text", text)], self.recipe.language)
        bounds = passages(corpus, self.distance)
        _, starts, ends = corpus.tokens.spans(bounds[:-1], bounds[1:])
        confidence = self.spans(corpus).confidence(bounds[:-1], bounds[1:]).astype(float).round(3)
        return list(map(Passage, starts.tolist(), ends.tolist(), confidence.tolist()))

    def entities_between(
        self, note: Document, start: int, end: int
    ) -> tuple[list[Entity], list[Entity]]:
        """The entities found in a range of a note, and every span considered there."""
        corpus = Corpus([note.bare()], self.recipe.language)
        spans = self.spans(corpus)
        _, starts, ends = corpus.tokens.spans(spans.firsts, spans.lasts)
        inside = (start <= starts) & (ends <= end)
        found, considered = (
            self.decode(corpus, replace(spans, chosen=chosen))[0]
            for chosen in (inside & spans.chosen, inside)
        )
        return found, considered

    def annotate(self, corpus: Corpus, given_entities: bool = False) -> list[Document]:
        """The corpus's documents with predicted annotations in place of their own."""
        if given_entities and not (self.relations or self.attributes):
            raise ChartmarkError(
                "This model finds entities only, so it has nothing to add to given ones. "
                "Leave out --given-entities, or train on notes that have relations or attributes."
            )
        if not given_entities:
            # Annotated entities move sentence boundaries, which would hint at the answer.
            corpus = corpus.with_documents(document.bare() for document in corpus.documents)
            corpus = corpus.with_documents(self._marked(corpus, self.find(corpus)))
            if not (self.relations or self.attributes):
                return list(corpus.documents)
        mentions = replace(corpus.mentions, entities=self.assess(corpus), derived={})
        # Relations must hold the assessed entities. Making the documents anew would be slower.
        corpus = copy.copy(corpus)
        corpus.mentions = mentions
        entities = [
            # A note of white space alone has no mentions, whatever was marked in it.
            mentions.entities[low:high] or [replace(e, attributes={}) for e in note.entities]
            for note, (low, high) in zip(
                corpus.documents, pairwise(mentions.bounds.tolist()), strict=True
            )
        ]
        return self._marked(corpus, entities, self.link(corpus))

    def assess(self, corpus: Corpus) -> list[Entity]:
        """The corpus's mentions with predicted attributes in place of their own."""
        entities = corpus.mentions.entities
        if self.attributes:
            return self.choices.marked(entities, self.attributes.predict(corpus))
        return [replace(e, attributes={}) if e.attributes else e for e in entities]

    def find(self, corpus: Corpus) -> list[list[Entity]]:
        """The entities of each document."""
        return self.decode(corpus, self.spans(corpus))

    def spans(self, corpus: Corpus) -> Spans:
        if not self.entities:
            raise ChartmarkError(
                "This model finds no entities. Give it annotated ones with "
                "--given-entities, or train one with an entity model."
            )
        return self.entities.predict(corpus, np.arange(len(corpus.sentences) - 1))

    def decode(self, corpus: Corpus, spans: Spans) -> list[list[Entity]]:
        """The chosen spans as the entities of each document."""
        chosen, labels = spans.chosen, self.schema.entity_labels
        columns: tuple[Ints, ...] = corpus.tokens.spans(spans.firsts[chosen], spans.lasts[chosen])
        found: list[list[Entity]] = [[] for _ in corpus.documents]
        codes: list[str | None] = [None] * len(columns[0])
        if self.terms:
            rows = np.array([spans.firsts, spans.lasts, spans.labels])[:, chosen]
            codes = span_codes(self.terms, corpus.tokens, labels, rows)
        for document, start, end, label, code, score in zip(
            *(column.tolist() for column in (*columns, spans.labels[chosen])),
            codes,
            spans.probabilities[chosen].astype(float).round(3).tolist(),
            strict=True,
        ):
            found[document].append(Entity(labels[label], ((start, end),), code=code, score=score))
        return found

    def link(self, corpus: Corpus) -> list[list[Relation]]:
        """The relations between each document's entities."""
        found: list[list[Relation]] = [[] for _ in corpus.documents]
        if self.relations:
            taught = np.array([label not in self.untaught for label in self.classes.labels[1:]])
            for pairs in candidate_chunks(corpus, self.classes, self.distance):
                related = self.relations.probabilities(pairs)[:, 1:] * taught
                best = related.max(axis=1)
                rows = np.flatnonzero((best >= self.relations.threshold) & (best > 0))
                for row, document, answer, score in zip(
                    rows.tolist(),
                    pairs.documents[rows].tolist(),
                    (related[rows].argmax(axis=1) + 1).tolist(),
                    best[rows].astype(float).round(3).tolist(),
                    strict=True,
                ):
                    found[document].append(pairs.relation(row, answer, score))
        return found

    def _marked(
        self,
        corpus: Corpus,
        entities: list[list[Entity]],
        relations: list[list[Relation]] | None = None,
    ) -> list[Document]:
        return [
            replace(
                document,
                entities=tuple(entities[number]),
                relations=tuple(relations[number]) if relations else (),
                reviewed=(),
                judgements=(),
                predicted=self.version,
            )
            for number, document in enumerate(corpus.documents)
        ]
