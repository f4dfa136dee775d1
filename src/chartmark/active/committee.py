"""Samples of a model's answers: its own if it gives any, or else a bootstrap committee's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chartmark.models import ENTITY_MODELS, RELATION_MODELS, Pipeline, teaches
from chartmark.models.entities import SamplingEntityModel, Spans
from chartmark.models.entities.tagging.spans import found_in
from chartmark.models.relations import sampler
from chartmark.text import Corpus, Pairs, candidates, possible_classes
from chartmark.text.compiled import Floats


class Committee:
    """Members are trained when asked and not kept, so memory does not grow with their number."""

    def __init__(self, pipeline: Pipeline, taught: Corpus) -> None:
        self._pipeline, self._taught = pipeline, taught

    def spans(self, corpus: Corpus, spans: Spans, count: int) -> Floats:
        """(count, spans). A member learns from the notes that its bootstrap sample holds."""
        model, recipe, notes = (
            self._pipeline.entities,
            self._pipeline.recipe,
            self._taught.documents,
        )
        if isinstance(model, SamplingEntityModel):
            return model.samples(corpus, spans, count)
        usable = [number for number, note in enumerate(notes) if teaches(note)]
        if not (recipe.entities and usable and len(spans.firsts)):
            return np.tile(spans.probabilities, (count, 1))
        options = {**recipe.entity_options, **ENTITY_MODELS[recipe.entities].Options.MEMBER}
        recipe = replace(recipe, entity_options=options, relations=None, attributes=None)
        sentences, found = np.unique(corpus.sentence_of(spans.firsts)), []
        bare = [note.bare() if note.annotated else note for note in notes]
        for seed, rng in self._members(count):
            member = Pipeline(self._pipeline.schema, replace(recipe, seed=seed))
            member.use_terms(self._pipeline.terms)
            drawn = set(rng.choice(usable, len(usable)).tolist())
            own = (note if n in drawn else bare[n] for n, note in enumerate(notes))
            member.fit(self._taught.with_documents(own))
            assert member.entities
            found.append(member.entities.predict(corpus, sentences).rows())
        return found_in(spans.rows(), found)

    def pairs(self, pairs: Pairs, count: int) -> Floats:
        """(count, pairs, classes). A member learns from a bootstrap sample of the known pairs."""
        pipeline, recipe = self._pipeline, self._pipeline.recipe
        assert pipeline.relations
        assert recipe.relations
        kind = RELATION_MODELS[recipe.relations]
        if hasattr(kind, "samples"):
            return sampler(pipeline.relations).samples(pairs, count)
        taught = candidates(self._taught, pipeline.classes, pipeline.distance)
        possible, known = possible_classes(taught)
        options = {**recipe.relation_options, **kind.Options.MEMBER}
        recipe = replace(recipe, relation_options=options, entities=None, attributes=None)
        usable, found = np.flatnonzero(known), []
        for seed, rng in self._members(count):
            member = Pipeline(pipeline.schema, replace(recipe, seed=seed)).relations
            assert member
            rows = np.sort(rng.choice(usable, len(usable)))
            member.fit(taught.take(rows), possible[rows])
            found.append(member.probabilities(pairs))
        return np.stack(found)

    def _members(self, count: int) -> Iterator[tuple[int, np.random.Generator]]:
        rng = np.random.default_rng(self._pipeline.recipe.seed)
        return ((int(rng.integers(2**31)), rng) for _ in range(count))
