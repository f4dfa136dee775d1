"""What a format is: the protocol, what it can hold, and the options it is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Final, Protocol, runtime_checkable

from chartmark.core import Document, LossReport, Schema
from chartmark.formats.common.options import WriteOptions
from chartmark.formats.common.source import SourceFile

NO_PAIRS: Final = "note left out: it has no pair with a known answer"
"""How a format of `pairs` counts a note that it was given and did not write."""


class Match(IntEnum):
    """How sure a format is that a file is its own. The surest format reads it."""

    NO = 0
    FALLBACK = 1
    LIKELY = 2
    CERTAIN = 3


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a format can hold. The rest is removed and counted before its writer is called."""

    entities: bool = True
    fragments: bool = False
    breaks: bool = True
    """Whether a fragment can hold a line break or a tab."""
    overlap: bool = False
    attributes: bool = False
    codes: bool = False
    scores: bool = False
    relations: bool = False
    links_codes: bool = False
    """Whether a relation names its entities by concept code, so each needs one of its own."""
    direction: bool = False
    """Whether a relation can run from head to tail."""
    symmetry: bool = False
    """Whether a relation can be marked as having no direction."""
    spaced_names: bool = False
    """Whether labels, attributes and codes may contain spaces."""
    sentences: bool = False
    ids: bool = True
    unannotated: bool = False
    """Whether a note that nobody annotated differs from one confirmed to hold nothing."""
    details: bool = False
    """Whether it keeps each note's own id, patient, date, split and other fields."""
    pairs: bool = False
    """Whether it holds only pairs of entities with their sentences, under their note's id.

    Its writer is given notes as they are, reviewed or not, and counts what it leaves out.
    """
    readable: bool = True
    writable: bool = True
    lossless: bool = False
    """Whether it holds every document as it is, whatever the other fields say."""

    @property
    def needs_sidecar(self) -> bool:
        return not (self.lossless or self.details)

    @property
    def synthetic(self) -> bool:
        """Whether a model can be trained from it, which is all that synthetic text is for."""
        return self.entities and self.readable


@dataclass(frozen=True, slots=True)
class Export:
    """What a writer is given beside the documents."""

    path: Path
    """The file to create, or the empty folder to fill."""
    schema: Schema | None = None
    options: WriteOptions = field(default_factory=WriteOptions)
    loss: LossReport = field(default_factory=LossReport)


class Format(Protocol):
    """One way of keeping notes in files.

    Recognising a file imports every format's module, so a module imports heavy libraries only
    inside the functions that use them.
    """

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The extensions, in lower case, of the files that it looks at in a folder."""

    @property
    def folder(self) -> bool:
        """Whether it writes a folder with files named after the notes, or a single file."""

    @property
    def holds(self) -> Capabilities: ...

    def recognise(self, file: SourceFile) -> Match: ...

    def read(self, file: SourceFile) -> Iterator[Document]: ...

    def write(self, documents: Iterable[Document], export: Export) -> None:
        """Write every document. Each fits `holds`, and its id is safe as a file name."""


@runtime_checkable
class Piecewise(Protocol):
    """A format whose share of each note can be made on its own, in any process, and kept."""

    def encode(self, note: Document, predicted: Document | None, schema: Schema) -> bytes:
        """One note's share, from what a person confirmed in it and what a model found."""

    def assemble(self, pieces: Iterable[bytes], export: Export) -> None:
        """Write the whole from the share of every note."""
