"""Putting a BioC document's passages together, and settling what its offsets count."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from chartmark.core import MAX_NOTE_LENGTH, InvalidValueError, Span
from chartmark.formats.offsets import Offsets, Unit, length
from chartmark.formats.quotes import Quote, mismatches, wrong_quotes

_ELLIPSIS: Final = re.compile(r"\[\.\.\.\]|\.\.\.|…")


class Piece(NamedTuple):
    offset: int
    text: str


class Layout(NamedTuple):
    text: str
    offsets: Offsets


def _lay_out(pieces: Sequence[Piece], unit: Unit) -> Layout | None:
    """The text with each piece at its offset, or None if they would overlap."""
    parts, end = [], 0
    for offset, text in sorted(pieces):
        if offset < end:
            return None
        if offset > 4 * MAX_NOTE_LENGTH:
            raise InvalidValueError(f"The offset {offset} is past the limit on a note's length.")
        parts += ["\n".rjust(offset - end) if offset > end else "", text]
        end = offset + length(text, unit)
    whole = "".join(parts)
    return Layout(whole, Offsets(whole, unit))


def settle(pieces: Sequence[Piece], mentions: Sequence[Quote]) -> Layout:
    """The standard counts bytes and most tools code points, so the quoted text decides."""
    units: list[Unit] = ["code points"]
    if not all(piece.text.isascii() for piece in pieces):
        units.append("UTF-8 bytes")
    layouts = [layout for unit in units if (layout := _lay_out(pieces, unit))]
    if not layouts:
        raise InvalidValueError("Its passages overlap. Check their offsets and line endings.")
    if len(layouts) == 1:
        return layouts[0]
    quotes = [mention for mention in mentions if mention.words and len(mention.spans) == 1]
    quotes += [
        mention._replace(words=_ELLIPSIS.sub(" ", mention.words))
        for mention in mentions
        if mention.words and len(mention.spans) > 1
    ]
    points, octets = (mismatches(quotes, *layout) for layout in layouts)
    unquoted = [end for mention in mentions if not mention.words for _, end in mention.spans]
    if points == octets and not layouts[0].text[: max(unquoted, default=0)].isascii():
        raise InvalidValueError(
            "Nothing shows whether its offsets count bytes or characters. "
            "Export it again with the text of each annotation."
        )
    return layouts[octets < points]


def plain_words(words: str, spans: Sequence[Span], text: str) -> str:
    """The quote of a mention in several parts, which may mark the gaps or include them."""
    if len(spans) < 2:
        return words
    unmarked = _ELLIPSIS.sub(" ", words)
    if not wrong_quotes([Quote(None, spans, unmarked)], text):
        return unmarked
    return "" if words == text[min(spans)[0] : max(spans)[1]] else words
