"""Lines of text from a stream of bytes."""

import io
from collections.abc import Iterator
from typing import IO, Final

from chartmark.core import InputError, UsageError

LONGEST_LINE: Final = 10_000_000
"""Characters in one line or one cell."""


def read_lines(stream: IO[bytes], name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Each line with its own ending, less any byte order mark. The stream is left open."""
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except (LookupError, ValueError):
        raise UsageError(f"Unknown --encoding {encoding!r}. Try utf-8 or cp1252.") from None
    try:
        number = 0
        while line := text.readline(LONGEST_LINE + 1):
            number += 1
            if len(line) > LONGEST_LINE:
                raise InputError(name, number, f"A line is over {LONGEST_LINE:,} characters")
            if number == 1 and "\0" in line:  # UTF-16 without its mark decodes into nonsense.
                raise UnicodeError
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError:
        remedy = "Name its encoding with --encoding (often cp1252 or utf-16), or save it as UTF-8"
        raise InputError(name, None, f"Not {encoding} text", remedy) from None
    finally:
        if not stream.closed:
            text.detach()
