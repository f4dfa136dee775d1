"""Checking offsets against the words that a file quotes for them. Offsets are never moved."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Final, NamedTuple

from chartmark.core import InvalidValueError, Span
from chartmark.formats.offsets import Offsets
from chartmark.formats.source import SourceFile

_WITNESSES: Final = 5
_LIKENESS: Final = 0.8
_LONGEST_SLIP: Final = 1000


class Quote(NamedTuple):
    line: int | None
    spans: Sequence[Span]
    words: str


def wrong_quotes(quotes: Sequence[Quote], text: str) -> list[Quote]:
    """Those that differ from the text in more than spacing, which formats write in many ways."""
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
    return found == quote.words or "".join(found.split()) == "".join(quote.words.split())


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
    for cause, cut in _other_countings(text):
        if _agrees(quote, cut):
            return f"The likely cause: {cause}"
    return "The text was probably edited, or its line endings changed, after it was annotated"


def _other_countings(text: str) -> Iterator[tuple[str, Callable[[int, int], str]]]:
    unix = text.replace("\r\n", "\n")
    windows = unix.replace("\n", "\r\n")
    utf8, utf16 = text.encode(), text.encode("utf-16-le")
    yield "line endings were changed from LF to CRLF", lambda a, b: unix[a:b]
    yield "line endings were changed from CRLF to LF", lambda a, b: windows[a:b]
    yield (
        "offsets count UTF-16 units",
        lambda a, b: utf16[2 * a : 2 * b].decode("utf-16-le", "replace"),
    )
    yield "offsets count bytes", lambda a, b: utf8[a:b].decode(errors="replace")
    yield "end offsets are one too small", lambda a, b: text[a : b + 1]
