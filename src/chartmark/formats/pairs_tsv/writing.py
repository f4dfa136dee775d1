"""A row for each candidate pair whose answer is known or predicted."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from chartmark.core import FALSE, Document, Entity, LossReport, Relation, Schema, Span, infer_schema
from chartmark.core.coverage import Coverage
from chartmark.core.records import document_from_record, document_to_record
from chartmark.formats.common.base import NO_PAIRS, Export
from chartmark.formats.common.marks import as_word
from chartmark.formats.common.names import printable
from chartmark.formats.common.plain import create
from chartmark.formats.pairs_tsv.marking import mark
from chartmark.formats.pairs_tsv.rows import HEADER, NEGATIVE, NO_RELATION
from chartmark.runtime.temporary import nameless_file
from chartmark.text import (
    Corpus,
    PairClasses,
    batches,
    candidate_chunks,
    covering_distance,
    relation_distances,
)

_Pair = tuple[int, int]
"""The places of two entities among those of their note."""


def write_pairs(documents: Iterable[Document], export: Export) -> None:
    distances: Counter[int] = Counter()
    models: set[str] = set()
    # Only the last note settles the distance and the schema, so all wait on disk until then.
    with nameless_file(export.path.parent) as spool, create(export.path) as file:

        def spooled() -> Iterator[Document]:
            for batch in batches(_markable(note, export.loss) for note in documents):
                # Predictions, too, show how far relations reach.
                corpus = Corpus(replace(note, predicted=None) for note in batch)
                distances.update(relation_distances(corpus))
                spool.writelines(f"{json.dumps(document_to_record(n))}\n".encode() for n in batch)
                models.update(n.predicted for n in batch if n.predicted is not None)
                yield from batch

        found = infer_schema(spooled())
        classes, distance = PairClasses(export.schema or found), export.options.distance
        distance = covering_distance(distances) if distance is None else distance
        spool.seek(0)
        # The published tool skips the header, and would misread one more cell in a row.
        file.write(f"{HEADER} {as_word(min(models))}\n" if models else f"{HEADER}\n")
        for line in spool:
            note = document_from_record(json.loads(line))
            file.writelines(_lines(note, classes, distance, export.loss))


def _markable(note: Document, loss: LossReport) -> Document:
    """The note with entities that two markers can hold: one range, with no space at its edges."""

    def fitted(entity: Entity) -> Entity | None:
        words = note.text[entity.start : entity.end]
        if not words.strip():
            loss.add("entity of white space alone dropped")
            return None
        loss.add("entity of several fragments written as one range", len(entity.fragments) > 1)
        loss.add("entity written without the spaces at its edges", words != words.strip())
        loss.add("attribute dropped", sum(value != FALSE for value in entity.attributes.values()))
        loss.add("concept code dropped", entity.code is not None)
        loss.add("confidence score dropped", entity.score is not None)
        span = entity.end - len(words.lstrip()), entity.start + len(words.rstrip())
        return Entity(entity.label, (span,))

    kept = note.map_entities(fitted)
    blank = sum(note.text[entity.start : entity.end].isspace() for entity in note.entities)
    loss.add("repeated entity merged", len(note.entities) - blank - len(kept.entities))
    loss.add("relation of a dropped entity dropped", len(note.relations) - len(kept.relations))
    loss.add("judgement on a pair dropped", len(note.judgements) - len(kept.judgements))
    loss.add("confidence score dropped", sum(r.score is not None for r in kept.relations))
    return kept


def _lines(note: Document, classes: PairClasses, distance: int, loss: LossReport) -> Iterator[str]:
    used: set[int] = set()
    if len(note.entities) > 1:
        corpus = Corpus([note])
        sentences, homes = _sentences(corpus)
        for label, pair in _answers(corpus, homes, classes, distance, loss):
            entities = [note.entities[number] for number in pair]
            marked = (
                _marked(note.text, sentences[homes[number]], entity, side)
                for side, number, entity in zip((1, 2), pair, entities, strict=True)
            )
            types = (_spelled(entity.label, loss) for entity in entities)
            cells = [label, *marked, *types, *(f"T{number + 1}" for number in pair), note.id]
            yield "\t".join(map(_inert, cells)) + "\n"
            used.update(pair)
        _count_text(note.text, [sentences[n] for n in sorted({homes[n] for n in used})], loss)
    loss.add("entity in no written pair dropped", len(note.entities) - len(used))
    loss.add(NO_PAIRS, not used)


def _sentences(corpus: Corpus) -> tuple[list[Span], list[int]]:
    """The range of each sentence of a single note, and the sentence of each entity."""
    (note,), bounds = corpus.documents, corpus.sentences
    starts = [0, *corpus.tokens.spans(bounds[:-1], bounds[1:])[1].tolist()[1:]]
    homes = [bisect_right(starts, entity.start) - 1 for entity in note.entities]
    ends = [*starts[1:], len(note.text)]
    for entity, home in zip(note.entities, homes, strict=True):
        ends[home] = max(ends[home], entity.end)
    return list(zip(starts, ends, strict=True)), homes


def _answers(
    corpus: Corpus, homes: list[int], classes: PairClasses, distance: int, loss: LossReport
) -> Iterator[tuple[str, _Pair]]:
    """Each row's label, with its head and tail. What was judged or predicted is never too far."""
    (note,) = corpus.documents
    numbers = {entity.key: number for number, entity in enumerate(note.entities)}
    linked: dict[_Pair, list[Relation]] = defaultdict(list)
    for relation in note.relations:
        head, tail = numbers[relation.head.key], numbers[relation.tail.key]
        linked[min(head, tail), max(head, tail)].append(relation)
    judged = {(numbers[j.first.key], numbers[j.second.key]) for j in note.judgements}
    for pair, relations in linked.items():
        if note.predicted is None and pair not in judged and _gap(pair, homes) > distance:
            reason = f"relation dropped: it crosses over {distance} sentence boundaries"
            loss.add(reason, len(relations))
            continue
        for relation in relations:
            yield _label(relation, loss), (numbers[relation.head.key], numbers[relation.tail.key])
    coverage = Coverage(note)
    for pair in _candidates(corpus, classes, distance, judged):
        if pair in linked:
            continue
        first, second = (note.entities[number] for number in pair)
        forward, backward = (
            _allowed(classes.schema, a, b) for a, b in ((first, second), (second, first))
        )
        # No relation has the empty label, so only a judgement on every label covers it.
        labels = forward + backward or [""]
        if note.predicted is not None or all(
            coverage.relation(first.key, second.key, label) for label in labels
        ):
            # In the order that a relation would have, lest the order give the answer away.
            yield NO_RELATION, pair if forward or not backward else (pair[1], pair[0])
        elif pair in judged:
            loss.add("judgement on a pair dropped: it leaves some labels open")
        else:
            loss.add("pair left out: nobody has said whether it is related")


def _gap(pair: _Pair, homes: list[int]) -> int:
    return homes[pair[1]] - homes[pair[0]]


def _candidates(
    corpus: Corpus, classes: PairClasses, distance: int, judged: set[_Pair]
) -> Iterator[_Pair]:
    yield from sorted(judged)
    for chunk in candidate_chunks(corpus, classes, distance):
        pairs = zip(chunk.firsts.tolist(), chunk.seconds.tolist(), strict=True)
        yield from (pair for pair in pairs if pair not in judged)


def _allowed(schema: Schema, head: Entity, tail: Entity) -> list[str]:
    return [kind.name for kind in schema.relations if kind.allows(head.label, tail.label)]


def _marked(text: str, sentence: Span, entity: Entity, side: int) -> str:
    start, end = sentence
    return mark(text[start:end], entity.start - start, entity.end - start, side)


def _label(relation: Relation, loss: LossReport) -> str:
    label = _spelled(relation.label, loss)
    if label.lower() not in NEGATIVE:
        return label
    loss.add(f"relation label that would read as {NO_RELATION} written with a final underscore")
    return f"{label}_"


def _spelled(label: str, loss: LossReport) -> str:
    loss.add("label with a tab or line break written with underscores", printable(label) != label)
    return printable(label)


def _inert(cell: str) -> str:
    """A space keeps a spreadsheet from seeing a formula or a quoted cell, and is no token."""
    return f" {cell}" if cell.startswith(tuple('=+-@"')) else cell


def _count_text(text: str, written: list[Span], loss: LossReport) -> None:
    sentences = [text[start:end].strip() for start, end in written]
    respaced = sum(sentence != " ".join(sentence.split()) for sentence in sentences)
    loss.add("sentence with tabs, line breaks or runs of spaces written with one space", respaced)
    letters = sum(len("".join(sentence.split())) for sentence in sentences)
    loss.add(
        "note cut down to the sentences of its pairs", 0 < letters < len("".join(text.split()))
    )
