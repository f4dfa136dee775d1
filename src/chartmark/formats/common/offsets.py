"""Converting between code points and the units that other tools count."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from chartmark.core import InvalidValueError, Span

Unit = Literal["code points", "UTF-16 units", "UTF-8 bytes"]

_WIDE: Final[dict[Unit, str]] = {
    "code points": r"\A(?!)",
    "UTF-16 units": r"[\U00010000-\U0010ffff]",
    "UTF-8 bytes": r"[^\x00-\x7f]",
}


def length(text: str, unit: Unit) -> int:
    if unit == "code points":
        return len(text)
    return len(text.encode()) if unit == "UTF-8 bytes" else len(text.encode("utf-16-le")) // 2


class Offsets:
    """The offsets of one text in one unit."""

    def __init__(self, text: str, unit: Unit) -> None:
        self.unit = unit
        # Where each character of several units ends, in both countings.
        self._points, self._units = [0], [0]
        for match in re.finditer(_WIDE[unit], text):
            plain = match.start() - self._points[-1]
            self._units.append(self._units[-1] + plain + length(match[0], unit))
            self._points.append(match.end())

    def to_units(self, point: int) -> int:
        index = bisect_right(self._points, point) - 1
        return self._units[index] + point - self._points[index]

    def to_point(self, offset: int) -> int:
        index = max(bisect_left(self._units, offset + 1) - 1, 0)
        point = self._points[index] + offset - self._units[index]
        if index + 1 < len(self._points) and point >= self._points[index + 1]:
            raise InvalidValueError(
                f"The offset {offset} falls inside a character when counted in {self.unit}. "
                "Restore the original text, or export the file again."
            )
        return point

    def span(self, start: int, end: int) -> Span:
        """The range in code points."""
        return self.to_point(start), self.to_point(end)


EDITED: Final = "The text was probably edited, or its line endings changed, after it was annotated"


class Counting(NamedTuple):
    """A way in which wrong offsets may have been meant."""

    cause: str
    text: str
    move: Callable[[int, int], Span] = lambda start, end: (start, end)


def other_countings(text: str) -> list[Counting]:
    """Those that this text's line endings and characters would set apart from ours."""
    unix = text.replace("\r\n", "\n")
    windows = unix.replace("\n", "\r\n")
    found = []
    if unix != text:
        found.append(Counting("The likely cause: line endings were changed from LF to CRLF", unix))
    if windows != text:
        cause = "The likely cause: line endings were changed from CRLF to LF"
        found.append(Counting(cause, windows))
    names: dict[Unit, str] = {"UTF-16 units": "UTF-16 units", "UTF-8 bytes": "bytes"}
    for unit, name in names.items():
        if length(text, unit) != len(text):
            cause = f"The likely cause: offsets count {name}"
            found.append(Counting(cause, text, Offsets(text, unit).span))
    return found


def other_ends(text: str) -> list[Counting]:
    """Those that are off by one in any text."""
    return [
        Counting("The likely cause: end offsets are one too small", text, lambda a, b: (a, b + 1)),
        Counting("The likely cause: offsets count from 1", text, lambda a, b: (a - 1, b - 1)),
        Counting("The likely cause: start offsets count from 1", text, lambda a, b: (a - 1, b)),
    ]
