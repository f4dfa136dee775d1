"""How a note came to be annotated, where that was not by a plain random draw.

It travels in the note's other fields, which every format keeps.
"""

import json
from dataclasses import dataclass, replace
from typing import Final

from chartmark.core import TRUE, ChartmarkError, Document

STRATUM: Final = "sample_stratum"
PROBABILITY: Final = "sample_probability"
LABELS: Final = "sample_labels"
RANDOM: Final = "sample_random"
"""`true` for a note of a stratum that the plain random draw reached as well."""
KEYS: Final = (STRATUM, PROBABILITY, LABELS, RANDOM)


@dataclass(frozen=True, slots=True)
class Unit:
    """A note as a bootstrap sees it: whose it is, and how many notes it stands for."""

    patient: object
    stratum: str = ""
    weight: float = 1


def patient_of(note: Document) -> object:
    return ("note", note.id) if note.patient is None else note.patient


def is_random(note: Document) -> bool:
    by_stratum = STRATUM in note.meta or PROBABILITY in note.meta
    return not by_stratum or note.meta.get(RANDOM, "").lower() == TRUE


def is_sampled(note: Document) -> bool:
    return bool(note.meta.get(PROBABILITY))


def weighed(note: Document) -> Unit:
    try:
        chance = float(note.meta[PROBABILITY].replace(",", "."))
    except ValueError:
        chance = 0
    if not 0 < chance <= 1:
        raise ChartmarkError(f"The {PROBABILITY} of note {note.id!r} must be above 0, and up to 1.")
    return Unit(patient_of(note), note.meta.get(STRATUM, ""), 1 / chance)


def narrowed(note: Document, gold: Document) -> Document:
    """The note with only the labels that its gold note was sampled for."""
    if not gold.meta.get(LABELS):
        return note
    try:
        labels = frozenset(json.loads(gold.meta[LABELS]))
    except (TypeError, ValueError):
        raise ChartmarkError(f'The {LABELS} of note {gold.id!r} must be as in ["Drug"].') from None
    kept = note.map_entities(lambda entity: entity if entity.label in labels else None)
    return replace(kept, relations=tuple(r for r in kept.relations if r.label in labels))
