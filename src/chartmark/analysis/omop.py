"""The NOTE_NLP table of the OMOP Common Data Model, version 5.4: one row for each mention."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import count, takewhile
from pathlib import Path

from chartmark.analysis.findings import AFFIRMED, Finding, NoteFindings
from chartmark.analysis.layout import Row, TableLayout, TableOptions, distinct, fixed
from chartmark.analysis.mentions import CONFIRMED, NOT_ASSESSED
from chartmark.analysis.scratch import Spill, spill
from chartmark.clinical.assertions import HISTORICAL
from chartmark.core import LossReport, Schema
from chartmark.tabular.sinks import Cell, Sink, csv_sink, parquet_sink, workbook_sinks

_COLUMNS = distinct(
    fixed(
        "note_nlp_id:i note_id:i section_concept_id:i snippet offset lexical_variant "
        "note_nlp_concept_id:i note_nlp_source_concept_id:i nlp_system nlp_date:d nlp_datetime:t "
        "term_exists term_temporal term_modifiers"
    )
)
# "007" is not among them: as a number it would be the note "7". A data frame or a
# decimal column writes 7 as "7.0".
_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,18})(?:\.0+)?")
_TOO_LARGE = "{} too large for the model's 32-bit integer: make that column a bigint"
_SEPARATORS = str.maketrans(";=", ",:")
_RENUMBERED = (
    "note whose id is no 64-bit integer, given a negative note_id; term_modifiers has its own"
)


def write_note_nlp(
    pieces: Iterable[bytes],
    path: Path,
    schema: Schema | None,
    options: TableOptions,
    loss: LossReport,
) -> None:
    with spill(path) as kept, ExitStack() as stack:
        layout = TableLayout(schema, kept.keep(pieces), options)
        add = _open(path, options.table_kind, loss, stack)
        numbers, stand_ins = count(1), _stand_ins(kept)
        for piece in kept.by_patient():
            note = NoteFindings(piece, layout)
            loss.add("note not assessed, so with no rows", note.source == NOT_ASSESSED)
            if not piece.mentions:
                continue
            if (number := _integer(piece.id)) is None:
                number = next(stand_ins)
                loss.add(_RENUMBERED)
            loss.add(_TOO_LARGE.format("note_id"), not _fits(number, 32))
            for row in _rows(note, number, layout, loss):
                row["note_nlp_id"] = next(numbers)
                add(map(_without_nul, map(row.get, _COLUMNS)))


def _fits(number: int, bits: int) -> bool:
    return -(1 << bits - 1) <= number < 1 << bits - 1


def _integer(id_: str) -> int | None:
    found = _INTEGER.fullmatch(id_)
    return int(found[1]) if found and _fits(int(found[1]), 64) else None


def _stand_ins(kept: Spill) -> Iterator[int]:
    """Negative numbers that no note has. Any other could join another patient's row of NOTE."""
    taken = {n for piece in kept.by_patient() if (n := _integer(piece.id) or 0) < 0}
    # Negative ids that are missing here, between those that are not, may well be in NOTE.
    below = count(min(taken, default=0) - 1, -1)
    yield from takewhile(lambda number: _fits(number, 32), below)
    yield from (n for n in range(-1, min(taken, default=0), -1) if n not in taken)


def _without_nul(cell: Cell) -> Cell:
    """No database takes one in its text."""
    return cell.replace("\0", " ") if isinstance(cell, str) else cell


def _open(path: Path, kind: str, loss: LossReport, stack: ExitStack) -> Sink:
    columns = list(_COLUMNS.values())
    if kind == "xlsx":
        return stack.enter_context(workbook_sinks(path, loss))("NOTE_NLP", columns)
    if kind == "csv":
        return stack.enter_context(csv_sink(path, columns, for_database=True))
    return stack.enter_context(parquet_sink(path, columns))


def _rows(note: NoteFindings, number: int, layout: TableLayout, loss: LossReport) -> Iterator[Row]:
    piece, linked = note.piece, _linked(note)
    for place, finding in enumerate(note.findings):
        mention = finding.mention
        system = CONFIRMED if mention.source == CONFIRMED else piece.model or ""
        modifiers = [
            ("source_note_id", None if piece.id == str(number) else piece.id),
            ("label", mention.label),
            ("end", mention.end),
            ("source", mention.source),
            ("confidence", mention.score),
            *finding.values.items(),
            ("concept", finding.concept if finding.listed else None),
            ("group", finding.group),
            ("code", finding.code),
            ("section", mention.section),
            *linked[place],
        ]
        loss.add("lexical_variant cut to 250 characters", _cut(mention.text) != mention.text)
        concept = (finding.listed.omop_id if finding.listed else None) or 0
        loss.add(_TOO_LARGE.format("note_nlp_concept_id"), not _fits(concept, 32))
        yield {
            "note_id": number,
            "section_concept_id": 0,
            "snippet": _cut(mention.snippet),
            "offset": str(mention.start),
            "lexical_variant": _cut(mention.text) or " ",
            "note_nlp_concept_id": concept,
            "note_nlp_source_concept_id": 0,
            "nlp_system": _cut(f"chartmark {_version()} {system}".strip()),
            "nlp_date": datetime.date.fromisoformat(piece.meta["nlp_date"]),
            "term_exists": _exists(finding),
            "term_temporal": _temporal(finding, layout),
            "term_modifiers": _modifiers(modifiers, loss),
        }


def _linked(note: NoteFindings) -> dict[int, list[tuple[str, str]]]:
    """The table has no place for relations, so each end names the other as a modifier."""
    linked = defaultdict(list)
    for link in note.piece.links:
        for own, place, way in ((link.head, link.tail, "to"), (link.tail, link.head, "from")):
            other = note.findings[place]
            text = (
                other.mention.text if other.plain else f"{other.mention.text} ({other.assertion})"
            )
            linked[own].append((link.label if link.symmetric else f"{link.label}_{way}", text))
    return linked


def _exists(finding: Finding) -> str | None:
    """The model asks whether the patient has it or had it, so history does not deny it."""
    if any(reason != HISTORICAL for reason in finding.reasons):
        return "N"
    return "Y" if finding.assessed else None


def _temporal(finding: Finding, layout: TableLayout) -> str | None:
    if HISTORICAL in finding.reasons:
        return "past"
    asked = any(HISTORICAL in layout.denials.get(name, {}).values() for name in finding.values)
    return "present" if asked and finding.status == AFFIRMED else None


def _modifiers(pairs: Iterable[tuple[str, object]], loss: LossReport) -> str:
    kept, room = [], 2001
    for name, value in pairs:
        if value is not None:
            pair = f"{name.translate(_SEPARATORS)}={str(value).translate(_SEPARATORS)}"
            if len(pair) < room:
                kept.append(pair)
                room -= len(pair) + 1
            else:
                loss.add("modifier left out: term_modifiers holds 2,000 characters")
    return ";".join(kept)


def _cut(text: str) -> str:
    return text[:250]


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("chartmark")
