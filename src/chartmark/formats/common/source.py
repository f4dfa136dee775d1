"""The files of a source, alike whether they lie in a folder or in a zip."""

import os
import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import TextIOWrapper
from pathlib import Path
from posixpath import basename, splitext
from typing import IO, Final
from zipfile import BadZipFile, ZipFile, ZipInfo

from chartmark.core import (
    MAX_NOTE_LENGTH,
    InputError,
    InvalidValueError,
    LossReport,
    Span,
    UsageError,
)
from chartmark.formats.common.options import ReadOptions
from chartmark.formats.common.split_notes import Lines
from chartmark.formats.common.word_edges import WordEdges
from chartmark.runtime.seen_keys import SeenKeys
from chartmark.runtime.temporary import nameless_file

BOM: Final = "\ufeff"
MAX_RECORD_LENGTH: Final = 100_000_000
"""Characters in one line, or bytes in a file that is parsed whole."""
MAX_ZIP_RATIO: Final = 200
"""How many times its own size a zip may unpack to. Notes reach about ten."""
_SMALL_ZIP: Final = 50_000_000
_HEAD_BYTES: Final = 8192
_NOTE_FILES: Final = (".txt", ".text", ".ann", ".xml", ".xmi", ".conll", ".pubtator", ".jsonl")


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


class Source:
    """A folder of files, addressed by paths relative to it with `/` between their parts."""

    def __init__(self, root: Path, options: ReadOptions, loss: LossReport) -> None:
        self.root, self.options, self.loss = root, options, loss
        self.on_failure: Callable[[InputError], None] | None = None
        """Where it is set, a note that cannot be read is reported here and the rest go on."""
        self.named: str | None = None
        """The one file that was asked for, if the source is not the whole folder."""
        self.doubt: UsageError | None = None
        """Why a table was passed over, to be raised if no other file holds notes."""
        self.word_edges = WordEdges()
        self._indexes: dict[str, dict[str, str]] = {}

    def fail(self, error: InputError) -> None:
        """Give up on one note."""
        if self.on_failure is None:
            raise error from None
        self.on_failure(error)

    @cached_property
    def note_files(self) -> set[str]:
        """The stems of the files that are likely to be notes, other than tables."""
        names = (splitext(basename(path)) for path in self.paths())
        stems = {stem for stem, suffix in names if suffix.lower() in _NOTE_FILES}
        return {stem for stem in stems if not stem.lower().startswith(("readme", "licen"))}

    @cached_property
    def lines(self) -> Lines:
        return Lines()

    @cached_property
    def made_ids(self) -> SeenKeys:
        return SeenKeys()

    def paths(self) -> list[str]:
        return [self.named] if self.named else self._found

    @cached_property
    def _found(self) -> list[str]:
        return sorted(self._walk("", frozenset()))

    def file(self, path: str, name: str | None = None) -> "SourceFile":
        folder, _, base = path.rpartition("/")
        stem, suffix = splitext(base)
        return SourceFile(self, path, folder and f"{folder}/", stem, suffix.lower(), name or stem)

    def find(self, folder: str, name: str) -> "SourceFile | None":
        """The file of this name, with its extension in any letter case."""
        if folder not in self._indexes:
            self._indexes[folder] = {_plain(found): found for found in self._names(folder)}
        found = self._indexes[folder].get(_plain(name))
        return self.file(folder + found) if found else None

    def open(self, path: str) -> IO[bytes]:
        return (self.root / path).open("rb")

    def _names(self, folder: str) -> list[str]:
        with os.scandir(self.root / folder) as entries:
            return [entry.name for entry in entries if not entry.is_dir()]

    def _walk(self, folder: str, above: frozenset[Path]) -> Iterator[str]:
        real = (self.root / folder).resolve()
        if real in above:  # A link back to an enclosing folder.
            return
        with os.scandir(real) as found:
            entries = [entry for entry in found if not _hidden(entry.name)]
        for entry in entries:
            if entry.is_dir():
                yield from self._walk(f"{folder}{entry.name}/", above | {real})
            elif entry.is_file():
                yield folder + entry.name
            else:
                self.loss.add("broken link or special file skipped")


def _plain(name: str) -> str:
    stem, suffix = splitext(name)
    return stem + suffix.lower()


class _ZipSource(Source):
    def __init__(self, root: Path, archive: ZipFile, options: ReadOptions, loss: LossReport):
        super().__init__(root, options, loss)
        self._archive = archive
        self._members: dict[str, ZipInfo] = {}
        self._folders: dict[str, list[str]] = defaultdict(list)
        size = sum(member.file_size for member in archive.infolist())
        if size > max(_SMALL_ZIP, MAX_ZIP_RATIO * root.stat().st_size):
            cause = f"This zip unpacks to {size:,} bytes, over {MAX_ZIP_RATIO} times its size"
            raise InputError(root, None, cause, "If you trust it, unpack it and name the folder")
        for member in archive.infolist():
            self._add(member)

    def _add(self, member: ZipInfo) -> None:
        *folders, name = member.filename.replace("\\", "/").split("/")
        folders = [part for part in folders if part not in ("", ".", "..")]
        if not name or any(map(_hidden, [*folders, name])):
            return
        if member.flag_bits & 1:
            raise InputError(self.root, None, "This zip has a password", "Unpack it first")
        folder = "".join(f"{part}/" for part in folders)
        if self._members.setdefault(folder + name, member) is not member:
            raise InputError(self.root, None, f"This zip holds two files named {folder + name}")
        self._folders[folder].append(name)

    def paths(self) -> list[str]:
        return sorted(self._members)

    def open(self, path: str) -> IO[bytes]:
        return self._archive.open(self._members[path])

    def _names(self, folder: str) -> list[str]:
        return self._folders[folder]


@contextmanager
def open_source(path: Path, options: ReadOptions, loss: LossReport) -> Iterator[Source]:
    """Open a file, a folder or a zip. Failures of the disk or the zip become input errors."""
    with located(path):
        if path.is_dir():
            yield Source(path, options, loss)
        elif not path.is_file():
            raise InputError(path, None, "There is no such file or folder")
        elif path.suffix.lower() == ".zip":
            with ZipFile(path) as archive:
                yield _ZipSource(path, archive, options, loss)
        else:
            source = Source(path.parent, options, loss)
            source.named = path.name
            yield source


@contextmanager
def located(path: Path) -> Iterator[None]:
    """Turn failures of the disk or a zip into input errors that name this path."""
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        cause = f"This zip is damaged or of an unusual kind ({error})"
        raise InputError(path, None, cause, "Unpack it with another tool, or zip again") from None
    except OSError as error:
        cause = f"Cannot read it: {error.strerror or error}"
        raise InputError(error.filename or path, None, cause) from None


@dataclass(frozen=True)
class SourceFile:
    """One file of a source. `name` tells it from the source's other files, for making ids."""

    source: Source
    path: str
    folder: str
    stem: str
    suffix: str
    name: str

    @property
    def loss(self) -> LossReport:
        return self.source.loss

    @property
    def location(self) -> Path:
        """The path to show in messages."""
        return self.source.root / self.path

    def error(self, line: int | None, cause: str, remedy: str = "") -> InputError:
        return InputError(self.location, line, cause, remedy)

    @contextmanager
    def one_note(self, line: int | None) -> Iterator[None]:
        """Wraps the reading of one note, so that its fault is located and need not end the file."""
        try:
            yield
        except InvalidValueError as error:
            self.source.fail(self.error(line, str(error)))
        except InputError as error:
            self.source.fail(error)

    def check_unquoted(self, spans: Sequence[Span], text: str, line: int | None) -> None:
        self.source.word_edges.see(spans, text, self.location, line)

    def sibling(self, suffix: str) -> "SourceFile | None":
        return self.source.find(self.folder, self.stem + suffix)

    def open(self) -> IO[bytes]:
        return self.source.open(self.path)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The file, for reading in any order. In a zip, each step back would unpack it again."""
        with self.open() as stream:
            if not isinstance(self.source, _ZipSource):
                yield stream
                return
            with nameless_file() as copy:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy

    def starts_with(self, mark: bytes) -> bool:
        with self.open() as stream:
            return stream.read(len(mark)) == mark

    @cached_property
    def head(self) -> str:
        """The first few thousand characters, for recognising the format."""
        with self.open() as stream:
            start = stream.read(_HEAD_BYTES)
        with self._decoding():
            return start.decode(self.source.options.encoding, "replace").removeprefix(BOM)

    def content(self, limit: int = MAX_RECORD_LENGTH) -> bytes:
        with self.open() as stream:
            # Asking for `limit` bytes at once would reserve that much for every small file.
            data = stream.read(_HEAD_BYTES)
            if len(data) == _HEAD_BYTES:
                data += stream.read(limit)
        if len(data) > limit:
            raise self.error(None, f"It is over the limit of {limit:,} bytes", "Split it")
        return data

    def decode(self, data: bytes) -> str:
        with self._decoding():
            return data.decode(self.source.options.encoding)

    def note(self) -> str:
        """The file as one note: line endings, and any byte order mark, as they are."""
        text = self.decode(self.content(4 * MAX_NOTE_LENGTH))
        if "\0" in text[:2] and "\0" in text[2:4]:  # UTF-16 with no mark decodes without error.
            raise self._encoding_error()
        return text

    @contextmanager
    def decoded(self, encoding: str | None = None) -> Iterator[IO[str]]:
        encoding = encoding or self.source.options.encoding
        with self._decoding(), TextIOWrapper(self.open(), encoding) as stream:
            yield stream

    def lines(self, encoding: str | None = None) -> Iterator[tuple[int, str]]:
        """Each line without its ending, numbered from one."""
        with self.decoded(encoding) as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_LENGTH), ""), 1):
                if len(line) == MAX_RECORD_LENGTH:
                    cause = f"This line is over the limit of {MAX_RECORD_LENGTH:,} characters"
                    raise self.error(number, cause)
                # Files joined end to end carry a byte order mark at each joint.
                yield number, line.removesuffix("\n").removeprefix(BOM)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self._encoding_error() from None

    def _encoding_error(self) -> InputError:
        cause = f"This file is not {self.source.options.encoding} text"
        return self.error(None, cause, "Name its encoding with --encoding, as cp1252 or utf-16")
