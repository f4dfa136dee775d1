"""Checking offsets that come without a quote: a person's mention seldom ends inside a word."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from chartmark.core import InputError, InvalidValueError, Span
from chartmark.formats.common.offsets import EDITED, Counting, other_countings, other_ends

_REMEDY: Final = "Restore the original text, or export the file again with each mention's text"


@dataclass
class _Count:
    spans: int = 0
    cut: int = 0
    torn: bool = False
    """Whether one holds part of a word and more, which nobody would mark."""
    first: tuple[Path, int | None, str] | None = None
    """Where the first is that cuts a word, and the likely cause."""

    def refuse(self) -> None:
        if self.first and 3 * self.cut > 2 * self.spans:
            raise _error(*self.first, self.cut, self.spans)


class WordEdges:
    """Counts the mentions that cut a word, in the file being read and in the whole source."""

    def __init__(self) -> None:
        self._file, self._source = _Count(), _Count()

    def see(self, spans: Sequence[Span], text: str, path: Path, line: int | None) -> None:
        """A note is refused at once if its line endings or accents account for every cut."""
        cut = [span for span in spans if _cuts(text, *span)]
        if cut and (cause := _cause(spans, other_countings(text))):
            raise _error(path, line, cause, len(cut), len(spans))
        for count in (self._file, self._source):
            count.spans, count.cut = count.spans + len(spans), count.cut + len(cut)
            count.torn |= any(len(text[start:end].split()) > 1 for start, end in cut)
            if cut and not count.first:
                count.first = path, line, _cause(spans, other_ends(text)) or EDITED

    def end_file(self) -> None:
        count, self._file = self._file, _Count()
        if count.cut >= 5:
            try:
                count.refuse()
            except InputError:  # Reported once.
                self._source = _Count()
                raise

    def end_source(self) -> None:
        if self._source.cut >= 2 or self._source.torn:
            self._source.refuse()


def _error(path: Path, line: int | None, cause: str, cut: int, spans: int) -> InputError:
    fault = f"The offsets are wrong: {cut} of {spans} mentions start or end inside a word"
    return InputError(path, line, f"{fault}. {cause}", _REMEDY)


def _inside_word(text: str, at: int) -> bool:
    # Not in "5mg", in "painNo" or in a script without letter case, which may join its words.
    pair = text[at - 1 : at + 1] if at else ""
    letters = pair.isalpha() and (pair.islower() or pair[:1].isupper())
    return len(pair) == 2 and (letters or pair.isdigit())


def _cuts(text: str, start: int, end: int) -> bool:
    return _inside_word(text, start) or _inside_word(text, end)


def _cause(spans: Sequence[Span], countings: Sequence[Counting]) -> str | None:
    for cause, text, move in countings:
        with suppress(InvalidValueError):
            moved = (move(*span) for span in spans)
            if all(_whole_words(text, start, end) for start, end in moved):
                return cause
    return None


def _whole_words(text: str, start: int, end: int) -> bool:
    words = text[start:end] if 0 <= start < end <= len(text) else " "
    return words == words.strip() and not _cuts(text, start, end)
