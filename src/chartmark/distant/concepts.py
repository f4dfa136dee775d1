"""Concept lists: reading one, and finding the concept that a mention stands for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from chartmark.core import InputError, InvalidValueError
from chartmark.runtime import StrPath
from chartmark.tabular import Table, plain_name, read_delimited

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_HEADERS = {
    "term": "term terms termine termino name nome nombre text",
    "synonyms": "synonyms synonym aliases alias sinonimi sinonimos",
    "concept": "concept concept_name concetto concepto",
    "group": "group class category gruppo classe categoria grupo clase",
    "code": "code concept_code codice codigo",
    "label": "label entity etichetta etiqueta",
    "concept_id": "concept_id omop_concept_id",
}
_Cells = dict[str, str]


@dataclass(frozen=True, slots=True)
class Concept:
    """What mentions of these terms mean. With a `label`, only mentions that have it."""

    name: str
    terms: tuple[str, ...] = ()
    group: str | None = None
    code: str | None = None
    label: str | None = None
    omop_id: int | None = None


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


def read_concepts(path: StrPath, encoding: str = "utf-8") -> tuple[Concept, ...]:
    """The concepts of a CSV file, for `WriteOptions(concepts=...)`.

    Its columns are term, synonyms, concept, group, code, label and concept_id. It needs one of
    term and concept.
    """
    path = Path(path)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(path, None, "A concept list must be CSV", "Save the sheet as CSV")
    try:
        with path.open("rb") as stream:
            expected = " ".join(_HEADERS.values()).split()
            rows = list(_rows(read_delimited(stream, str(path), encoding, expected), path))
    except OSError as error:
        raise InputError(path, None, f"Cannot read it: {error.strerror}") from error
    if not rows:
        raise InputError(path, None, "It holds no concepts")
    concepts = tuple(_concepts(rows))
    try:
        ConceptIndex(concepts)  # A contradiction should show now, not after a long extraction.
    except InvalidValueError as error:
        raise InputError(path, None, str(error).removesuffix(".")) from None
    return concepts


def _rows(table: Table, path: Path) -> Iterator[_Cells]:
    header, places = list(map(plain_name, table.columns)), {}
    for role, names in _HEADERS.items():
        if found := [name for name in map(plain_name, names.split()) if name in header]:
            if header.count(found[0]) > 1:
                raise InputError(path, None, f"It has two columns called {found[0]}", "Keep one")
            places[role] = header.index(found[0])
    if not places.keys() & {"term", "concept"}:
        remedy = "Give it a header row, such as: term, synonyms, concept, group, code"
        raise InputError(path, None, "It has no column called term or concept", remedy)
    for line, cells in table.rows:
        row = dict.fromkeys(_HEADERS, "") | {
            k: " ".join(cells[n].split()) for k, n in places.items()
        }
        # A data frame with a gap writes its whole numbers as 12.0.
        row["concept_id"] = row["concept_id"].removesuffix(".0")
        if row["concept_id"] and not (
            row["concept_id"].isdecimal() and len(row["concept_id"]) < 19
        ):
            raise InputError(path, line, "Its concept_id is not a whole number")
        if row["term"] or row["concept"]:
            yield row | {"concept": row["concept"] or row["term"]}
        elif any(row.values()):
            raise InputError(path, line, "The row has neither a term nor a concept")


def _concepts(rows: list[_Cells]) -> Iterator[Concept]:
    """People give a concept's group and code once, and do not always spell it the same way."""
    shared: dict[tuple[str, str], _Cells] = {}
    groups: dict[str, str] = {}
    for row in rows:
        row["group"] = groups.setdefault(folded(row["group"]), row["group"])
        first = shared.setdefault((folded(row["concept"]), folded(row["label"])), {})
        first.update({role: cell for role, cell in row.items() if not first.get(role)})
    for row in rows:
        first, cell = shared[folded(row["concept"]), folded(row["label"])], row["synonyms"]
        group, code, number = (row[role] or first[role] for role in ("group", "code", "concept_id"))
        synonyms = cell.split("|" if "|" in cell else ";")
        if len(synonyms) == 1 and ", " in cell:  # One name with a comma, or several names.
            synonyms += cell.split(", ")
        yield Concept(
            first["concept"],
            tuple(filter(None, map(str.strip, [row["term"], *synonyms]))),
            group or None,
            code or None,
            row["label"] or None,
            int(number) if number else None,
        )
