"""Reading JSON a value at a time, whether it is one array, one object or a value on each line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, Any, Final

from chartmark.core import InputError
from chartmark.formats.common.source import MAX_RECORD_LENGTH, SourceFile

_CHUNK: Final = 1 << 16
_SAMPLE: Final = 1_000_000
"""Characters searched for a record that shows which tool wrote a file."""
_MARK: Final = re.compile(r"[^\s\ufeff]")
_DECODER: Final = json.JSONDecoder()


def json_lines(file: SourceFile, encoding: str | None = None) -> Iterator[tuple[int, Any]]:
    """The value on each line that is not blank, with the line's number."""
    # A bad line of notes costs one note. One of a sidecar would pass a prediction for gold.
    notes = file.suffix != ".meta"
    for number, line in file.lines(encoding):
        if not line or line.isspace():
            continue
        try:
            value = json.loads(line)
        except (RecursionError, ValueError) as error:
            if not notes:
                raise _not_json(file, number, error) from None
            file.source.fail(_not_json(file, number, error))
        else:
            yield number, value


def _not_json(file: SourceFile, line: int, error: Exception) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"This is not valid JSON ({error.msg}: column {error.colno})"
        return file.error(line, cause, "Put one whole JSON object on each line")
    cause = "This JSON is nested too deeply, or holds a number of thousands of digits"
    return file.error(line, cause)


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these three unescaped, but many tools split lines at them.
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


def is_array(file: SourceFile) -> bool:
    """Whether the records are in one array, as data frames and database clients write them."""
    return bool(re.match(r"\s*\[\s*\{", file.head))


def readable_lines(file: SourceFile) -> Iterator[tuple[int, Any]]:
    """The values of the lines that are JSON, for a look that reports nothing."""
    if is_array(file):
        with suppress(InputError):
            yield from records(file)
        return
    for number, line in file.lines():
        with suppress(RecursionError, ValueError):
            yield number, json.loads(line)


class Cursor:
    """A place in a JSON text. Only the value being read is held in memory."""

    def __init__(self, file: SourceFile, stream: IO[str]) -> None:
        self._file, self._stream, self._buffer, self._at = file, stream, "", 0
        self.line, self.passed = 1, 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while not (match := _MARK.search(self._buffer, self._at)):
            self._move(len(self._buffer))
            if not self._fill():
                return ""
        self._move(match.start())
        return match[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 16
                if cut and self._fill():
                    continue
                self._move(error.pos)
                raise self._invalid(error.msg) from None
            except (RecursionError, ValueError):
                raise self._invalid("nested too deeply, or with too long a number") from None
            # A number at the end of the buffer may go on.
            if len(self._buffer) - end > 2 or not self._fill():
                self._move(end)
                return value

    def items(self) -> Iterator[None]:
        """Stop before each item of an array. The caller reads it."""
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        """Stop before the value of each key of an object. The caller reads it."""
        for _ in self._members("{", "}"):
            key = str(self.value())
            self._expect(":")
            yield key

    def top(self) -> Iterator[None]:
        """Stop before each outermost value, or each item of an outermost array."""
        while mark := self.peek():
            if mark == "[":
                yield from self.items()
            else:
                yield

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting {mark!r}")
        self._move(self._at + 1)

    def _move(self, to: int) -> None:
        self.line += self._buffer.count("\n", self._at, to)
        self.passed += to - self._at
        self._at = to

    def _fill(self) -> bool:
        held = len(self._buffer) - self._at
        if held > MAX_RECORD_LENGTH:
            cause = f"This record is over the limit of {MAX_RECORD_LENGTH:,} characters"
            raise self._file.error(self.line, cause)
        if more := self._stream.read(max(_CHUNK, held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, why: str) -> InputError:
        cause = f"This is not valid JSON ({why})"
        return self._file.error(self.line, cause, "Check that it is complete, or export it again")


@contextmanager
def cursor(file: SourceFile) -> Iterator[Cursor]:
    with file.decoded() as stream:
        yield Cursor(file, stream)


def records(file: SourceFile) -> Iterator[tuple[int, Any]]:
    """Each record with the line on which it starts."""
    with cursor(file) as at:
        for _ in at.top():
            yield at.line, at.value()


def nested_records(file: SourceFile, lists: set[str], key: str) -> Iterator[tuple[int, Any]]:
    """Each object that has this key, at the top or inside the lists of these names."""

    def walk(at: Cursor, depth: int) -> Iterator[tuple[int, Any]]:
        line, record, container = at.line, {}, False
        for name in at.keys():  # noqa: SIM118 (not a dict)
            if name in lists and depth < len(lists) and at.peek() == "[":
                container = True
                for _ in at.items():
                    yield from walk(at, depth + 1)
            else:
                record[name] = at.value()
        if key in record or not container:
            yield line, record

    with cursor(file) as at:
        for _ in at.top():
            yield from walk(at, 0)


@lru_cache(maxsize=1)
def first_records(file: SourceFile) -> tuple[dict[str, Any], ...]:
    """The objects that a file starts with. Several formats ask in turn, so they are kept."""
    found = []
    if file.head.lstrip().startswith(("{", "[")):
        with suppress(InputError), cursor(file) as at:
            for _ in at.top():
                if at.passed > _SAMPLE:
                    break
                found.append(at.value())
    return tuple(record for record in found if isinstance(record, dict))
