"""What a note must not pass for, written inside its file in case the sidecar is lost.

A reader leaves the marks among the note's other fields, and `Sidecars` applies them.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Final
from urllib.parse import quote, unquote

from chartmark.core import Document
from chartmark.core.records import SYNTHETIC

PREDICTED: Final = "chartmark_predicted"
MARKS: Final = {
    PREDICTED: "predicted",
    "chartmark_split": "split",
    "chartmark_synthetic": SYNTHETIC,
}
"""Each with its key in a sidecar."""

_WORD: Final = re.compile(rf"{PREDICTED}=([\w%.~-]*)")


def marks(note: Document, *, predicted: bool = True) -> dict[str, str]:
    """For a format with named fields. Without `predicted`, one that marks predictions itself."""
    model = note.predicted if predicted else None
    values = model, note.split if note.held_out else None, note.synthetic
    return {key: value for key, value in zip(MARKS, values, strict=True) if value is not None}


def as_word(model: str) -> str:
    """The mark of a prediction, for a format with room for one word."""
    return f"{PREDICTED}={quote(model, safe='')}"


def in_words(text: str) -> dict[str, str]:
    return {PREDICTED: unquote(found[1])} if (found := _WORD.search(text)) else {}


def with_marks(note: Document, fields: Mapping[str, str]) -> Document:
    found = {key: fields[key] for key in MARKS if key in fields}
    return replace(note, meta={**note.meta, **found}) if found else note
