"""A note as highlighted text, for notebooks."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from chartmark.core.annotations import FALSE, TRUE, Entity, Relation

_TINTS = (
    "#d6d3ea", "#cfe8d7", "#f5dde2", "#cce4f1", "#ebebd0", "#eedaeb", "#fce4d6", "#d5eeea",
)  # fmt: skip
_TAG = "font:600 0.7em sans-serif;padding:0 0.3em;border-radius:3px;color:#1c2530;background:"


def as_html(text: str, entities: Sequence[Entity], relations: Sequence[Relation]) -> str:
    """Each entity is tinted and followed by its label, and the relations are listed below."""
    links = "".join(
        f"<li>{escape(r.head.quote(text))} {'↔' if r.symmetric else '→'} "
        f"{escape(r.tail.quote(text))} <small>({escape(r.label)})</small></li>"
        for r in relations
    )
    marked = "".join(_pieces(text, entities))
    # The classes stop notebooks from typesetting "$5 ... $10" as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<div style="white-space:pre-wrap;line-height:1.9">{marked}</div>'
        f"{links and f'<ul>{links}</ul>'}</div>"
    )


def _pieces(text: str, entities: Sequence[Entity]) -> Iterator[str]:
    opening, closing = defaultdict(list), defaultdict(list)
    for entity in entities:
        for start, end in entity.fragments:
            opening[start].append(entity)
            closing[end].append(entity)
    inside: list[Entity] = []
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        inside += opening[start]
        words = escape(text[start:end])
        style = f"color:#1c2530;background:{_tint(inside[-1])}" if inside else ""
        yield f'<mark style="{style}">{words}</mark>' if inside else words
        for entity in reversed(closing[end]):
            inside.remove(entity)
            yield f'<sup style="{_TAG}{_tint(entity)}">{escape(_caption(entity))}</sup>'


def _tint(entity: Entity) -> str:
    return _TINTS[zlib.crc32(entity.label.encode()) % len(_TINTS)]


def _caption(entity: Entity) -> str:
    traits = (
        name if value == TRUE else f"{name}: {value}"
        for name, value in entity.attributes.items()
        if value != FALSE
    )
    return " · ".join([entity.label, *traits])


def brief(words: str) -> str:
    """The words on one short line, for a sentence that quotes them."""
    words = " ".join(words.split())
    return words if len(words) <= 40 else f"{words[:39]}…"
