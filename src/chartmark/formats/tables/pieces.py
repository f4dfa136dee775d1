"""All that the tables need from one note, without its text, and its form as bytes."""

import json
import zlib
from typing import Final, NamedTuple

CONFIRMED: Final = "confirmed"
PREDICTED: Final = "predicted"
PARTLY_CONFIRMED: Final = "partly confirmed"
PARTLY_ASSESSED: Final = "partly assessed"
NOT_ASSESSED: Final = "not assessed"

Names = list[str] | None
"""None means every name."""


class Mention(NamedTuple):
    label: str
    text: str
    start: int
    end: int
    code: str | None
    score: float | None
    source: str
    attributes: dict[str, str]
    settled: Names
    """The attributes that a person checked, so that one not listed does not apply."""
    searched: Names
    """The relation labels that a person looked for."""
    section: str | None
    snippet: str
    fingerprint: str


class Link(NamedTuple):
    label: str
    head: int
    tail: int
    symmetric: bool
    score: float | None
    source: str
    snippet: str


class Piece(NamedTuple):
    id: str
    patient: str | None
    date: str | None
    meta: dict[str, str]
    model: str | None
    model_links: Names
    """The relation labels that the model looked for."""
    annotated: bool
    complete: Names
    """The entity labels for which a person reviewed all of the note."""
    mentions: list[Mention]
    links: list[Link]


def pack(piece: Piece) -> bytes:
    text = json.dumps(piece, ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(text.encode(errors="replace"), 1)


def unpack(packed: bytes) -> Piece:
    *note, mentions, links = json.loads(zlib.decompress(packed))
    return Piece._make([*note, list(map(Mention._make, mentions)), list(map(Link._make, links))])
