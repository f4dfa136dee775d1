"""The words around a mention: a snippet to read, and a fingerprint that finds copies."""

import re
from bisect import bisect_left, bisect_right
from hashlib import blake2b

from chartmark.core import Entity, Span

_SNIPPET_REACH, _COPY_REACH = 100, 200
# A line break ends a statement unless a long line goes on in lower case, as wrapped text does.
_BREAK = re.compile(
    r"[.!?](?=\s+[^\sa-zà-ÿ]|[ \t]*\r?\n)|。|\n(?:(?<![^\n]{50}\n)|(?![ \t]*[a-zà-ÿ]))"
)
_BULLET = re.compile(r"^[-*•+] ")


def one_line(text: str) -> str:
    return " ".join(text.split())


class Context:
    def __init__(self, text: str) -> None:
        from chartmark.text.sections import sections

        self._text = text
        self._breaks = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]
        self._sections = sections(text)
        self._section_starts = [start for start, _ in self._sections]

    def section(self, offset: int) -> str | None:
        place = bisect_right(self._section_starts, offset)
        return (self._sections[place - 1][1] or None) if place else None

    def snippet(self, start: int, end: int) -> str:
        """The statement that holds the range, cut short where it runs far from it."""
        text, (first, last) = self._text, self._statement(start, end)
        low, high = max(first, start - _SNIPPET_REACH), min(last, end + _SNIPPET_REACH)
        before, middle, after = text[low:start], text[start:end], text[end:high]
        if low > first:
            before = "…" + before.split(" ", 1)[-1]
        if high < last:
            after = after.rsplit(" ", 1)[0] + "…"
        if len(middle) > 4 * _SNIPPET_REACH:
            middle = f"{middle[:_SNIPPET_REACH]} … {middle[-_SNIPPET_REACH:]}"
        return _BULLET.sub("", one_line(before + middle + after))

    def fingerprint(self, entity: Entity) -> str:
        """The same for the same mention in the same statement, however it is spaced or cased."""
        text, start, end = self._text, entity.start, entity.end
        first, last = self._statement(start, end)
        before = _BULLET.sub("", one_line(text[max(first, start - _COPY_REACH) : start]) + " ")
        after = text[end : min(last, end + _COPY_REACH)]
        words = "".join(f"{before}\0{text[start:end]}\0{after}".casefold().split()).rstrip(".")
        key = f"{entity.label}\0{words}".encode(errors="replace")
        return blake2b(key, digest_size=8).hexdigest()

    def _statement(self, start: int, end: int) -> Span:
        breaks = self._breaks
        return breaks[bisect_right(breaks, start) - 1], breaks[bisect_left(breaks, end)]
