"""How a note came to be annotated, where that was not by a plain random draw.

It travels in the note's other fields, which every format keeps.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Final

from chartmark.core import FALSE, TRUE, ChartmarkError, Document
from chartmark.core.records import SAMPLE_LABELS

STRATUM: Final = "sample_stratum"
PROBABILITY: Final = "sample_probability"
LABELS: Final = SAMPLE_LABELS
RANDOM: Final = "sample_random"
"""`true` for a note of a stratum that the plain random draw reached as well."""
KEYS: Final = (STRATUM, PROBABILITY, LABELS, RANDOM)
_FLAGS: Final = {
    **dict.fromkeys((TRUE, "yes", "1"), True),
    **dict.fromkeys((FALSE, "no", "0", ""), False),
}


@dataclass(frozen=True, slots=True)
class Unit:
    """A note as a bootstrap sees it: whose it is, and how many notes it stands for."""

    patient: object
    stratum: str = ""
    weight: float = 1


def patient_of(note: Document) -> object:
    return ("note", note.id) if note.patient is None else note.patient


def _field(note: Document, key: str) -> str:
    return next((text.strip() for name, text in note.meta.items() if name.lower() == key), "")


def is_random(note: Document) -> bool:
    if not (_field(note, STRATUM) or is_sampled(note)):
        return True
    if (flag := _FLAGS.get(_field(note, RANDOM).lower())) is None:
        raise ChartmarkError(f"The {RANDOM} of note {note.id!r} must be true or false.")
    return flag


def is_sampled(note: Document) -> bool:
    return bool(_field(note, PROBABILITY))


def weighed(note: Document) -> Unit:
    try:
        chance = float(_field(note, PROBABILITY).replace(",", "."))
    except ValueError:
        chance = 0
    if not 0 < chance <= 1:
        raise ChartmarkError(f"The {PROBABILITY} of note {note.id!r} must be above 0, and up to 1.")
    return Unit(patient_of(note), _field(note, STRATUM), 1 / chance)


def _labels(gold: Document) -> list[str] | None:
    if not (written := _field(gold, LABELS)):
        return None
    try:
        labels = json.loads(written)
    except (RecursionError, ValueError):
        labels = None
    if not (isinstance(labels, list) and all(isinstance(label, str) for label in labels)):
        raise ChartmarkError(f'The {LABELS} of note {gold.id!r} must be as in ["Drug"].')
    return labels


def sampled_labels(gold: Iterable[Document]) -> set[str]:
    return {label for note in filter(is_sampled, gold) for label in _labels(note) or ()}


def narrowed(note: Document, gold: Document) -> Document:
    """The note with only the labels that its gold note was sampled for."""
    if (labels := _labels(gold)) is None:
        return note
    kept = note.map_entities(lambda entity: entity if entity.label in labels else None)
    return replace(kept, relations=tuple(r for r in kept.relations if r.label in labels))
