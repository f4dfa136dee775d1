"""Making a note's reviews say less, where a person could not have checked something."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chartmark.core.annotations import LAYERS, Entity, Review, Span, merge_spans
from chartmark.core.document import Document

Gap = tuple[str, str, Entity]
"""A layer, a name in it, and an entity that was not checked for that name."""


def with_gaps(document: Document, gaps: Iterable[Gap]) -> Document:
    """The note with each name unknown at its entities, and as well known as before around them."""
    spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for layer, name, entity in gaps:
        spans[layer, name].append(entity.fragments[0])
    if not spans:
        return document
    cuts = {key: merge_spans(found) for key, found in spans.items()}
    reviews = []
    for review in document.reviewed:
        names = {layer: getattr(review, layer) for layer in LAYERS}
        parts: dict[Span, dict[str, frozenset[str]]] = {}
        for (layer, name), holes in cuts.items():
            inside = [(a, b) for a, b in holes if a < review.end and review.start < b]
            if inside and name in (names[layer] or ()):
                names[layer] -= {name}
                for span in around(document.text, (review.start, review.end), inside):
                    parts.setdefault(span, dict.fromkeys(LAYERS, frozenset()))[layer] |= {name}
        if any(own != frozenset() for own in names.values()):
            reviews.append(Review(review.start, review.end, **names))
        reviews += (Review(a, b, **own) for (a, b), own in parts.items())
    return replace(document, reviewed=tuple(dict.fromkeys(reviews)))


def around(text: str, span: Span, holes: Sequence[Span]) -> Iterator[Span]:
    """What these sorted holes leave of the range, where that is more than white space."""
    edges = [span[0], *(edge for hole in holes for edge in hole), span[1]]
    return ((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if text[a:b].strip())
