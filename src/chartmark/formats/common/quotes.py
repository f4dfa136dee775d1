"""Checking offsets against the words that a file quotes for them. Offsets are never moved."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Final, NamedTuple

from chartmark.core import InvalidValueError, Span
from chartmark.core.held_out import squashed
from chartmark.formats.common.offsets import EDITED, Offsets, other_countings, other_ends
from chartmark.formats.common.source import SourceFile

_WITNESSES: Final = 5
_LIKENESS: Final = 0.8
_LONGEST_SLIP: Final = 1000


class Quote(NamedTuple):
    line: int | None
    spans: Sequence[Span]
    words: str


def wrong_quotes(quotes: Sequence[Quote], text: str) -> list[Quote]:
    """Those that differ from the text in more than spacing and letter case, which tools change."""
    return [quote for quote in quotes if not _agrees(quote, lambda a, b: text[a:b])]


def mismatches(quotes: Sequence[Quote], text: str, offsets: Offsets) -> int:
    """How many quotes are wrong if their offsets are counted this way."""
    wrong = 0
    for quote in quotes:
        try:
            wrong += not _agrees(quote, lambda a, b: text[slice(*offsets.span(a, b))])
        except InvalidValueError:
            wrong += 1
    return wrong


def check_quotes(quotes: Sequence[Quote], text: str, file: SourceFile) -> None:
    """Refuse wrong offsets, except for a lone slip, which is kept as given and reported."""
    wrong = wrong_quotes(quotes, text)
    if not wrong:
        return
    first = wrong[0]
    if len(wrong) == 1 and _is_slip(first, quotes, text):
        place = f"{file.location}:{first.line}"
        file.loss.add(f"mention kept at its offsets though its quote differs slightly ({place})")
        return
    offsets = ";".join(f"{start}-{end}" for start, end in first.spans)
    cause = (
        f"The text at {offsets} is not the text quoted for it "
        f"({len(wrong)} of {len(quotes)} mentions differ). {_likely_cause(first, text)}"
    )
    raise file.error(first.line, cause, "Restore the original text, or export the files again")


def _agrees(quote: Quote, cut: Callable[[int, int], str]) -> bool:
    found = " ".join([cut(start, end) for start, end in quote.spans])
    return found == quote.words or squashed(found) == squashed(quote.words)


def _is_slip(quote: Quote, quotes: Sequence[Quote], text: str) -> bool:
    # An edited text or another way of counting shifts everything after some point, so a later
    # mention that matches shows that the fault is this mention's own.
    if len(quotes) <= _WITNESSES or max(other.spans[0] for other in quotes) <= max(quote.spans):
        return False
    found = " ".join(text[start:end] for start, end in quote.spans)
    if max(len(found), len(quote.words)) > _LONGEST_SLIP:
        return False
    return SequenceMatcher(None, found, quote.words, autojunk=False).ratio() >= _LIKENESS


def _likely_cause(quote: Quote, text: str) -> str:
    for cause, other, move in (*other_countings(text), *other_ends(text)):
        with suppress(InvalidValueError):
            if not wrong_quotes([quote._replace(spans=[move(*s) for s in quote.spans])], other):
                return cause
    return EDITED
