"""Confirmed annotations that are likely to be slips, most likely first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from chartmark.core import (
    FALSE,
    TRUE,
    ChartmarkError,
    Document,
    Entity,
    LossReport,
    Progress,
    Span,
    silent,
)
from chartmark.core.coverage import Coverage
from chartmark.core.display import brief
from chartmark.metrics.counting import mention
from chartmark.models import Pipeline
from chartmark.models.attributes.base import UNKNOWN
from chartmark.models.search import folds_of
from chartmark.text import (
    Corpus,
    candidates,
    covering_distance,
    possible_classes,
    relation_distances,
)
from chartmark.text.compiled import Bools

FOLDS: Final = 5
LEAST_DOUBT: Final = 0.6
_MODEL: Final = "A model that never saw this note"


@dataclass(frozen=True, slots=True)
class Mistake:
    note: str
    layer: str
    spans: tuple[Span, ...]
    """The entity, or the two of a pair in reading order."""
    labelled: str | None
    proposed: str | None
    """None is no entity, no link or no attribute."""
    doubt: float
    """From 0 to 1. It orders the list, and is no probability."""
    reason: str


def likely_mistakes(
    notes: Sequence[Document],
    blank: Pipeline,
    least: float = LEAST_DOUBT,
    progress: Progress = silent,
) -> list[Mistake]:
    """Each fold of patients is judged by `blank`, fitted to the other folds."""
    count = min(FOLDS, len({note.patient or n for n, note in enumerate(notes)}))
    if count < 2:
        raise ChartmarkError("Finding mistakes needs confirmed work on at least two patients.")
    corpus, places = Corpus(notes, blank.recipe.language), folds_of(notes, count, blank.recipe.seed)
    found: dict[object, Mistake] = {}
    # Each layer has a model of its own, whose compiled training lets the other threads run.
    with ThreadPoolExecutor() as threads:
        for fold in range(count):
            progress("Checking", fold, count)
            checks = (
                f(corpus, places == fold, blank) for f in (_entities, _attributes, _relations)
            )
            for mistakes in threads.map(list[Mistake], checks):
                found |= {_place(mistake): mistake for mistake in mistakes}
    for mistake in _two_ways(notes):
        other = found.get(_place(mistake))
        doubts = sorted((mistake.doubt, other.doubt if other else 0.5))
        # Two grounds for doubt count for more than one, and a model that agrees for less.
        found[_place(mistake)] = replace(mistake, doubt=0.3 * doubts[0] + 0.7 * doubts[1])
    kept = (replace(m, doubt=round(m.doubt, 4)) for m in found.values() if m.doubt >= least)
    return sorted(kept, key=lambda mistake: -mistake.doubt)


def _place(mistake: Mistake) -> object:
    what = mistake.labelled or mistake.proposed
    return mistake.note, mistake.layer, mistake.spans, what


def _quoted(note: Document, entity: Entity) -> str:
    return f"“{brief(entity.quote(note.text))}”"


def _of_entity(
    note: Document,
    entity: Entity,
    layer: str,
    labels: tuple[str | None, str | None],
    doubt: float,
    why: str,
) -> Mistake:
    reason = f"{_quoted(note, entity)} {why}."
    return Mistake(note.id, layer, ((entity.start, entity.end),), *labels, doubt, reason)


def _entities(corpus: Corpus, own: Bools, blank: Pipeline) -> Iterator[Mistake]:
    if not blank.entities:
        return
    notes = corpus.documents
    hidden = corpus.with_documents(d.bare() if x else d for d, x in zip(notes, own, strict=True))
    blank.entities.fit(hidden, LossReport())
    sentences = np.flatnonzero(own[hidden.tokens.text_of(hidden.sentences[:-1])])
    spans = blank.entities.predict(hidden, sentences)
    considered = blank.decode(hidden, replace(spans, chosen=spans.probabilities > 0.02))
    for number in np.flatnonzero(own).tolist():
        yield from _against(notes[number], considered[number], blank.schema.entity_labels)


def _against(note: Document, guesses: list[Entity], labels: Sequence[str]) -> Iterator[Mistake]:
    at: dict[int, list[Entity]] = defaultdict(list)
    for guess in guesses:
        for offset in range(guess.start, guess.end):
            at[offset].append(guess)
    settled, marked = Coverage(note), {entity.key for entity in note.entities}
    explained = set[Entity]()
    for entity in note.entities:
        near = dict.fromkeys(
            g for offset in range(entity.start, entity.end) for g in at.get(offset, ())
        )
        explained.update(near)
        if entity.fragments[1:] or entity.label not in labels:
            continue

        def weight(guess: Entity, entity: Entity = entity) -> float:
            return (guess.score or 0) * (1 if guess.fragments == entity.fragments else 0.6)

        agrees = max((g.score or 0 for g in near if g.key == entity.key), default=0)
        rival = max((g for g in near if g.key not in marked), key=weight, default=None)
        # A model that sees nothing there may only be new to the word, so that counts for half.
        doubt = (1 - agrees + (weight(rival) if rival else 0)) / 2
        expects = f"{_quoted(note, rival)} as {rival.label}" if rival else "nothing"
        why = f"is marked {entity.label}. {_MODEL} would mark {expects}"
        yield _of_entity(
            note, entity, "entities", (entity.label, rival.label if rival else None), doubt, why
        )
    for guess in guesses:
        if guess not in explained and settled.entity(guess.key):
            why = f"is not marked. {_MODEL} takes it for {guess.label}"
            yield _of_entity(
                note, guess, "entities", (None, guess.label), 0.9 * (guess.score or 0), why
            )


def _attributes(corpus: Corpus, own: Bools, blank: Pipeline) -> Iterator[Mistake]:
    if not blank.attributes:
        return
    choices, mentions = blank.choices, corpus.mentions
    known, held = choices.known(corpus, LossReport()), own[mentions.documents, None]
    blank.attributes.fit(corpus, np.where(held, UNKNOWN, known))
    guessed = blank.attributes.predict(corpus)
    disputed = held & (known != UNKNOWN) & (guessed != UNKNOWN) & (known != guessed)
    for row, column in np.argwhere(disputed).tolist():
        name, values = choices.names[column], choices.values[column]
        given, other = (
            {FALSE: None, TRUE: name}.get(value, f"{name}={value}")
            for value in (values[known[row, column]], values[guessed[row, column]])
        )
        why = f"is {given or f'not {name}'}. {_MODEL} takes it for {other or f'not {name}'}"
        note = corpus.documents[mentions.documents[row]]
        # The model gives no measure of its confidence.
        yield _of_entity(note, mentions.entities[row], "attributes", (given, other), 0.7, why)


def _relations(corpus: Corpus, own: Bools, blank: Pipeline) -> Iterator[Mistake]:
    if not blank.relations:
        return
    distance = blank.distance or covering_distance(relation_distances(corpus))
    pairs, entities = candidates(corpus, blank.classes, distance), corpus.mentions.entities
    possible, known = possible_classes(pairs)
    held = own[pairs.documents]
    if not (known & held).any():
        return
    blank.relations.fit(pairs.take(np.flatnonzero(known & ~held)), possible[known & ~held])
    asked, possible = pairs.take(np.flatnonzero(known & held)), possible[known & held]
    documents = asked.documents
    others = np.where(possible, 0, blank.relations.probabilities(asked))
    for row, (doubt, given, other) in enumerate(
        zip(
            others.sum(1).tolist(),
            possible.argmax(1).tolist(),
            others.argmax(1).tolist(),
            strict=True,
        )
    ):
        if doubt < 0.01:
            continue
        note = corpus.documents[documents[row]]
        ends = entities[asked.firsts[row]], entities[asked.seconds[row]]
        was, new = (blank.classes.labels[answer] or None for answer in (given, other))
        if not was and any({link.head, link.tail} == set(ends) for link in note.relations):
            continue  # A link that the schema does not allow is none that a model could expect.
        expects = "the other direction" if was == new else new or "no link"
        reason = (
            f"{' and '.join(_quoted(note, end) for end in ends)} have {was or 'no link'}. "
            f"{_MODEL} expects {expects}."
        )
        spans = tuple((end.start, end.end) for end in ends)
        yield Mistake(note.id, "relations", spans, was, new, min(doubt, 1), reason)


def _two_ways(notes: Sequence[Document]) -> Iterator[Mistake]:
    """Mentions of a phrase that has another label at least as often."""
    uses: dict[str, list[tuple[Document, Entity]]] = defaultdict(list)
    for note in notes:
        # Two labels on the very same words are both meant.
        shared = Counter(entity.fragments for entity in note.entities)
        for entity in note.entities:
            if shared[entity.fragments] == 1:
                uses[mention(entity, note.text)].append((note, entity))
    for found in uses.values():
        counts = Counter(entity.label for _, entity in found)
        ranked = counts.most_common(2)
        for note, entity in found if ranked[1:] else ():
            usual, often = ranked[ranked[0][0] == entity.label]
            if (own := counts[entity.label]) <= often:
                why = f"is marked {entity.label}, but {usual} in {often} of its {len(found)} places"
                doubt = (often + 0.75) / (often + own + 0.75)
                yield _of_entity(note, entity, "entities", (entity.label, usual), doubt, why)
