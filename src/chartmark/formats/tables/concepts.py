"""Finding the concept that a mention stands for."""

import re
from collections.abc import Iterable
from functools import lru_cache

from chartmark.core import InvalidValueError
from chartmark.formats.write_options import Concept
from chartmark.tabular import plain_name

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


@lru_cache(maxsize=16_384)
def folded(text: str) -> str:
    """The text without case, accents or spacing, as term lists are matched."""
    if text.isascii():
        text = text.lower().replace("`", "'")
    else:
        from chartmark.text.characters import describe

        text = "".join(map(chr, filter(None, describe(text)[1].tolist())))
    return " ".join(_TOKEN.findall(text))


class ConceptIndex:
    """A whole mention must be a term: "aspirin allergy" is not aspirin."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self._terms: dict[str, dict[str, Concept]] = {}
        concepts = list(concepts)
        for concept in concepts:
            for term in concept.terms:
                old = self._add(term, concept)
                if (old.name, old.group) != (concept.name, concept.group):
                    raise InvalidValueError(
                        f"The concept list gives the term {term!r} two meanings: "
                        f"{_meaning(old)} and {_meaning(concept)}. Keep one, or give each a label."
                    )
        for concept in concepts:
            self._add(concept.name, concept)
        self.groups = list(dict.fromkeys(concept.group or concept.name for concept in concepts))
        self.labels = {concept.label for concept in concepts if concept.label}

    def find(self, text: str, label: str) -> Concept | None:
        meanings = self._terms.get(folded(text)) if self._terms else None
        return meanings.get(plain_name(label)) or meanings.get("") if meanings else None

    def _add(self, term: str, concept: Concept) -> Concept:
        meanings = self._terms.setdefault(folded(term), {})
        return meanings.setdefault(plain_name(concept.label or ""), concept)


def _meaning(concept: Concept) -> str:
    return f"{concept.name} ({concept.group or 'no group'})"
