"""A file as a stream of text, for formats that are not read by the line."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import IO

from chartmark.formats.source import SourceFile


@contextmanager
def decoded(file: SourceFile) -> Iterator[IO[str]]:
    with file._decoding(), TextIOWrapper(file.open(), file.source.options.encoding) as stream:
        yield stream
