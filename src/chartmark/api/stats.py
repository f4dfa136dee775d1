"""`stats`: what a corpus holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from chartmark.core import FALSE, TRUE, Document, LossReport, Progress, Schema, infer_schema, silent
from chartmark.formats import ReadOptions
from chartmark.project.sources import SchemaSource, declared, read
from chartmark.runtime import StrPath
from chartmark.text import (
    Corpus,
    PairClasses,
    batches,
    candidates,
    covering_distance,
    possible_classes,
    relation_distances,
)

UNRELATED, UNKNOWN = "(no relation)", "(not reviewed)"


@dataclass(frozen=True, slots=True)
class PairCount:
    """`mean_words` is the length of the sentences that must be read for a pair."""

    count: int
    mean_words: float


@dataclass(slots=True)
class Statistics:
    documents: int = 0
    annotated: int = 0
    predicted: int = 0
    sentences: int = 0
    words: int = 0
    tokens: int = 0
    entities: dict[str, int] = field(default_factory=dict)
    attributes: dict[str, int] = field(default_factory=dict)
    relations: dict[str, int] = field(default_factory=dict)
    relations_by_distance: dict[int, int] = field(default_factory=dict)
    distance: int = 0
    """The sentence distance within which pairs are candidates."""
    candidate_pairs: int = 0
    pairs: dict[str, PairCount] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    synthetic: int = 0
    """Synthetic notes. They and their entities are in none of the counts above."""
    synthetic_entities: dict[str, int] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def stats(
    source: StrPath,
    *,
    schema: SchemaSource = None,
    language: str | None = None,
    distance: int | None = None,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Statistics:
    """Count notes, words, annotations and candidate pairs. Unannotated notes are not kept."""
    found, loss = Statistics(), LossReport()
    given, language = declared(source, schema, language)
    entities, attributes, relations = Counter[str](), Counter[str](), Counter[str]()
    distances, with_entities, synthetic = Counter[int](), [], Counter[str]()

    def real() -> Iterator[Document]:
        for note in read(source, reading, loss=loss, progress=progress):
            if note.synthetic:
                found.synthetic += 1
                synthetic.update(entity.label for entity in note.entities)
            else:
                yield note

    for batch in batches(real()):
        corpus = Corpus(batch, language)
        found.documents += len(batch)
        found.sentences += len(corpus.sentences) - 1
        found.tokens += len(corpus.tokens)
        distances += relation_distances(corpus)
        for note in batch:
            found.words += len(note.text.split())
            found.annotated += note.annotated
            found.predicted += note.predicted is not None
            entities.update(entity.label for entity in note.entities)
            relations.update(relation.label for relation in note.relations)
            attributes.update(
                name if value == TRUE else f"{name}={value}"
                for entity in note.entities
                for name, value in entity.attributes.items()
                if value != FALSE
            )
            if note.entities and note.annotated:
                with_entities.append(note)
    found.entities, found.attributes, found.relations, found.synthetic_entities = (
        dict(counts.most_common()) for counts in (entities, attributes, relations, synthetic)
    )
    found.relations_by_distance = dict(sorted(distances.items()))
    found.distance = covering_distance(distances) if distance is None else distance
    known = given or infer_schema(with_entities)
    corpora = (Corpus(batch, language) for batch in batches(with_entities))
    found.pairs = _count_pairs(corpora, known, found.distance)
    found.candidate_pairs = sum(pairs.count for pairs in found.pairs.values())
    found.dropped = dict(loss.counts)
    return found


def _count_pairs(corpora: Iterable[Corpus], schema: Schema, distance: int) -> dict[str, PairCount]:
    classes, counts, words = PairClasses(schema), Counter[str](), Counter[str]()
    names = [UNRELATED, *classes.labels[1:], UNKNOWN]
    for corpus in corpora:
        pairs = candidates(corpus, classes, distance)
        possible, _ = possible_classes(pairs)
        answers = np.where(possible.sum(axis=1) == 1, possible.argmax(axis=1), len(classes))
        lengths = corpus.tokens.count_words(*pairs.extents())
        for answer in np.unique(answers):
            counts[names[answer]] += int((answers == answer).sum())
            words[names[answer]] += int(lengths[answers == answer].sum())
    return {name: PairCount(n, round(words[name] / n, 1)) for name, n in counts.most_common()}
