"""The published inputs, which take one pass of the encoder for each pair."""

from collections.abc import Iterator

import numpy as np

from chartmark.models.relations.transformer.passes import (
    END_1,
    END_2,
    LABEL,
    START_1,
    START_2,
    Pass,
    cells_of,
    excerpt,
    framed,
)
from chartmark.models.relations.transformer.view import View
from chartmark.models.relations.windows import Range, around, window
from chartmark.neural.pieces import Vocabulary
from chartmark.text import Pairs
from chartmark.text.compiled import Ints


def masked(pairs: Pairs, view: View, vocabulary: Vocabulary, length: int) -> Iterator[Pass]:
    """The pair's sentences, with each of its two entities replaced by `@Label$`."""
    frame = vocabulary.frames[0]
    labels = pairs.classes.schema.entity_labels
    names = [vocabulary.spell(f"@{label}$")[: length // 8] for label in labels]
    size = length - len(frame.ids) - 2 * max(map(len, names))
    for row, (sides, spans, bounds) in enumerate(_each(pairs, view)):
        parts = window(spans[0], spans[1], (bounds[0][0], bounds[1][1]), size)
        text, ((a, b), (c, d)) = excerpt(view, parts, np.array(spans))
        text[:, LABEL] = 0
        first, second = (
            cells_of(names[pairs.types[side]], role=role)
            for side, role in zip(sides, (START_1, START_2), strict=True)
        )
        replaced = np.concatenate((text[:a], first, text[b:c], second, text[max(b, d) :]))
        cells, _, summary = framed(frame, [replaced])
        yield Pass(cells, np.array([row]), np.full((1, 5), summary))


def marked(pairs: Pairs, view: View, vocabulary: Vocabulary, length: int) -> Iterator[Pass]:
    """Two segments: each entity's sentence, with markers around that entity."""
    frame = vocabulary.frames[1]
    size = (length - len(frame.ids)) // 2 - 2
    # A marker starts out as a bracket, which the encoder already knows to enclose something.
    brackets = (vocabulary.spell("[")[-1:], vocabulary.spell("]")[-1:])
    markers = [
        [cells_of(piece, role=role) for piece, role in zip(brackets, roles, strict=True)]
        for roles in ((START_1, END_1), (START_2, END_2))
    ]
    for row, (_, spans, bounds) in enumerate(_each(pairs, view)):
        texts: list[Ints] = []
        edges = []
        for span, sentence, (start, end) in zip(spans, bounds, markers, strict=True):
            text, (a, b) = excerpt(view, [around(span, sentence, size)], np.array(span))
            text[:, LABEL] = 0
            texts.append(np.concatenate((text[:a], start, text[a:b], end, text[b:])))
            edges.append((a, b + 1))
        cells, origins, summary = framed(frame, texts)
        reads = np.append(summary, np.array(edges) + np.array(origins)[:, None])
        yield Pass(cells, np.array([row]), reads[None])


def _each(pairs: Pairs, view: View) -> Iterator[tuple[list[int], list[Range], list[Range]]]:
    """The two mentions of each pair, their pieces, and those of their sentences."""
    sides = np.column_stack((pairs.firsts, pairs.seconds))
    sentences = view.sentences[pairs.corpus.sentence_of(pairs.corpus.mentions.firsts[sides])]
    return zip(sides.tolist(), view.mentions[sides].tolist(), sentences.tolist(), strict=True)
