"""What each mention says of the patient."""

import datetime
from dataclasses import dataclass
from typing import Final

from chartmark.analysis.layout import TableLayout, shown
from chartmark.analysis.mentions import (
    CONFIRMED,
    NOT_ASSESSED,
    PARTLY_ASSESSED,
    PARTLY_CONFIRMED,
    PREDICTED,
    Mention,
    Piece,
)
from chartmark.core import FALSE
from chartmark.distant.concepts import Concept

AFFIRMED: Final = "affirmed"
NOT_AFFIRMED: Final = "not affirmed"


@dataclass(slots=True)
class Finding:
    mention: Mention
    values: dict[str, str]
    """Every attribute that applies, as it is shown."""
    reasons: list[str]
    """Why it is not affirmed."""
    assessed: bool
    """Whether everything that could deny it, negation included, was assessed."""
    status: str
    plain: bool
    """Whether it may be named without a caveat: affirmed, or of a label that is never checked."""
    listed: Concept | None
    concept: str
    copied_from: str | None = None

    @property
    def assertion(self) -> str:
        return ", ".join(self.reasons) or self.status

    @property
    def group(self) -> str | None:
        return self.listed.group if self.listed else None

    @property
    def code(self) -> str | None:
        return (self.listed.code if self.listed else None) or self.mention.code


class NoteFindings:
    def __init__(self, piece: Piece, layout: TableLayout) -> None:
        self.piece, self.source = piece, _source(piece, layout)
        self.date = datetime.date.fromisoformat(piece.date) if piece.date else None
        self.findings = [_finding(mention, layout) for mention in piece.mentions]


def _source(piece: Piece, layout: TableLayout) -> str:
    """Who read the note, and how much of it."""
    if not piece.annotated:
        return PREDICTED if piece.model else NOT_ASSESSED
    if piece.complete is None or (piece.complete and layout.sought.issubset(piece.complete)):
        return CONFIRMED
    return PARTLY_CONFIRMED if piece.model else PARTLY_ASSESSED


def _finding(mention: Mention, layout: TableLayout) -> Finding:
    values, reasons, assessed = {}, [], mention.label in layout.affirmable
    for kind in layout.attributes[mention.label]:
        name = kind.name
        value = mention.attributes.get(name)
        if value is None and (mention.settled is None or name in mention.settled):
            value = FALSE
        values[name] = NOT_ASSESSED if value is None else shown(kind, value)
        if denying := layout.denials.get(name):
            if value is None:
                assessed = False
            elif value in denying and denying[value] not in reasons:
                reasons.append(denying[value])
    status = NOT_AFFIRMED if reasons else AFFIRMED if assessed else NOT_ASSESSED
    plain = not reasons and (assessed or mention.label not in layout.affirmable)
    listed = layout.concepts.find(mention.text, mention.label)
    concept = listed.name if listed else mention.text.lower()
    return Finding(mention, values, reasons, assessed, status, plain, listed, concept)
