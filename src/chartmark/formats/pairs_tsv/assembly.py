"""A document from the rows of one note."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from chartmark.core import Document, Entity, Judgement, LossReport, Relation, Span
from chartmark.formats.pairs_tsv.rows import NEGATIVE, NO_RELATION, Row
from chartmark.formats.pairs_tsv.sentences import Place, Sentence, arrange, find_sentences, mentions

_Placed = dict[Place, Entity]


def assemble(id_: str, rows: list[Row], loss: LossReport) -> Document:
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
