"""The tables that sum mentions up: by note, by patient, and by patient and concept."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from chartmark.analysis.findings import AFFIRMED, NOT_AFFIRMED, Finding, NoteFindings
from chartmark.analysis.layout import Columns, Row, TableLayout, distinct, fixed, joined
from chartmark.analysis.mentions import CONFIRMED, NOT_ASSESSED, PARTLY_ASSESSED
from chartmark.distant.concepts import folded
from chartmark.tabular.sinks import Column

MOST_GROUPS: Final = 200
"""With more groups than this, none gets columns of its own."""

_STRENGTH = (AFFIRMED, NOT_ASSESSED, NOT_AFFIRMED)
_MOST_EVIDENCE = 20


@dataclass(slots=True)
class _Tally:
    """The mentions of one concept that have one status, met in order of date."""

    first: Finding
    first_note: str
    mentions: int = 0
    notes: int = 0
    copies: int = 0
    confirmed: int = 0
    first_date: datetime.date | None = None
    last_date: datetime.date | None = None
    last_seen: datetime.date | None = None
    last_note: str | None = None
    reasons: dict[str, None] = field(default_factory=dict)

    def add(self, finding: Finding, note: NoteFindings, copied: bool) -> None:
        self.last_seen = note.date or self.last_seen
        self.confirmed += finding.mention.source == CONFIRMED
        self.reasons.update(dict.fromkeys(finding.reasons))
        if copied:
            self.copies += 1
            return
        self.mentions += 1
        self.notes += note.piece.id != self.last_note
        self.last_note = note.piece.id
        self.first_date, self.last_date = self.first_date or note.date, self.last_seen


class FindingSummary:
    """What one note says, or all of a patient's notes in order of date."""

    def __init__(self, layout: TableLayout, *, copies_count: bool) -> None:
        self._layout, self._copies_count = layout, copies_count
        self._concepts: dict[tuple[str, str, str], dict[str, _Tally]] = defaultdict(dict)
        self.notes = self.unread = self.partly_read = 0
        self.first_date: datetime.date | None = None
        self.last_date: datetime.date | None = None

    def add(self, note: NoteFindings) -> None:
        self.notes += 1
        self.unread += note.source == NOT_ASSESSED
        self.partly_read += note.source == PARTLY_ASSESSED
        self.first_date, self.last_date = self.first_date or note.date, note.date or self.last_date
        for finding in note.findings:
            label = finding.mention.label
            if finding.listed or label in self._layout.findings:
                tallies = self._concepts[label, folded(finding.concept), finding.group or ""]
                if finding.status not in tallies:
                    tallies[finding.status] = _Tally(finding, note.piece.id)
                copied = bool(finding.copied_from) and not self._copies_count
                tallies[finding.status].add(finding, note, copied)

    def leading(self) -> list[tuple[_Tally, dict[str, _Tally]]]:
        """For each concept, the tally of its strongest status, and all its tallies."""
        return [
            (next(tallies[status] for status in _STRENGTH if status in tallies), tallies)
            for tallies in self._concepts.values()
        ]

    def cells(self, *, dated: bool) -> Row:
        leading = [tally for tally, _ in self.leading()]
        lists: dict[Hashable, list[str]] = defaultdict(list)
        groups: dict[str, list[_Tally]] = defaultdict(list)
        for tally in leading:
            finding = tally.first
            label = finding.mention.label
            if finding.status == NOT_AFFIRMED:
                lists["not_affirmed"].append(f"{finding.concept} ({', '.join(tally.reasons)})")
            elif finding.plain:
                lists["label", label].append(finding.concept)
            else:
                lists["not_assessed"].append(finding.concept)
            if finding.listed:
                groups[finding.group or finding.concept].append(tally)
        row: Row = {key: joined(texts) for key, texts in lists.items()}
        row["result"], found = self._result(leading)
        row["evidence"] = _evidence(found, dated)
        row["first_date"], row["last_date"] = _dates(found)
        for group in _groups(self._layout):
            row["group", group], found = self._result(groups.get(group, ()))
            if dated:
                row["first", group], row["last", group] = _dates(found)
        return row

    def _result(self, tallies: Iterable[_Tally]) -> tuple[str, list[_Tally]]:
        """The verdict on these concepts, and those that it rests on."""
        for status, verdict in ((AFFIRMED, AFFIRMED), (NOT_ASSESSED, "mentioned")):
            if found := [tally for tally in tallies if tally.first.status == status]:
                return verdict, found
        if self.unread == self.notes:
            return NOT_ASSESSED, []
        return PARTLY_ASSESSED if self.unread or self.partly_read else "no finding", []


def _dates(found: list[_Tally]) -> tuple[datetime.date | None, datetime.date | None]:
    dates = [date for tally in found for date in (tally.first_date, tally.last_date) if date]
    return (min(dates), max(dates)) if dates else (None, None)


def _evidence(found: list[_Tally], dated: bool) -> str | None:
    quotes = list(
        dict.fromkeys(
            f"[{t.first_note}] {t.first.mention.snippet}" if dated else t.first.mention.snippet
            for t in sorted(found, key=lambda tally: tally.first.listed is None)
        )
    )
    if len(quotes) > _MOST_EVIDENCE:
        quotes[_MOST_EVIDENCE:] = [f"and {len(quotes) - _MOST_EVIDENCE} more"]
    return " | ".join(quotes) or None


def _groups(layout: TableLayout) -> list[str]:
    return layout.concepts.groups if len(layout.concepts.groups) <= MOST_GROUPS else []


def _list_columns(layout: TableLayout) -> list[tuple[Hashable, Column]]:
    return [
        *(
            (("label", x), Column(f"{x}_{'affirmed' if x in layout.affirmable else 'mentioned'}"))
            for x in layout.findings
        ),
        *fixed("not_affirmed not_assessed" if layout.deniable else ""),
    ]


def note_columns(layout: TableLayout) -> Columns:
    return distinct(
        fixed("note patient date:d result"),
        [(("group", group), Column(group)) for group in _groups(layout)],
        _list_columns(layout),
        fixed("mentions:i copied_mentions:i evidence source model"),
        [(("meta", name), Column(name)) for name in layout.meta],
    )


def note_row(note: NoteFindings, layout: TableLayout) -> Row:
    summary, piece = FindingSummary(layout, copies_count=True), note.piece
    summary.add(note)
    row = summary.cells(dated=False)
    row.update(note=piece.id, patient=piece.patient, date=note.date)
    row.update(source=note.source, model=piece.model)
    if note.source != NOT_ASSESSED:
        row["mentions"] = len(note.findings)
        row["copied_mentions"] = sum(f.copied_from is not None for f in note.findings)
    row.update({("meta", name): value for name, value in piece.meta.items()})
    return row


def patient_columns(layout: TableLayout) -> Columns:
    return distinct(
        fixed("patient result first_date:d last_date:d"),
        *(
            [
                (("group", group), Column(group)),
                (("first", group), Column(f"{group}_first_date", "date")),
                (("last", group), Column(f"{group}_last_date", "date")),
            ]
            for group in _groups(layout)
        ),
        _list_columns(layout),
        fixed("notes:i notes_assessed:i first_note_date:d last_note_date:d evidence"),
    )


def patient_row(patient: str, summary: FindingSummary) -> Row:
    row = summary.cells(dated=True)
    row.update(patient=patient, notes=summary.notes)
    row["notes_assessed"] = summary.notes - summary.unread - summary.partly_read
    row["first_note_date"], row["last_note_date"] = summary.first_date, summary.last_date
    return row


def patient_concept_columns(layout: TableLayout) -> Columns:
    return distinct(
        fixed(
            "patient label concept group code assertion first_date:d last_date:d notes:i "
            "affirmed:i not_affirmed:i not_assessed:i confirmed:i copies:i last_seen:d "
            "evidence evidence_note evidence_start:i evidence_end:i"
        )
    )


def patient_concept_rows(patient: str, summary: FindingSummary) -> Iterator[Row]:
    for tally, tallies in summary.leading():
        finding, counts = tally.first, Counter({s: t.mentions for s, t in tallies.items()})
        row: Row = {
            "patient": patient,
            "label": finding.mention.label,
            "concept": finding.concept,
            "group": finding.group,
            "code": finding.code,
            "assertion": ", ".join(tally.reasons) or finding.status,
            "affirmed": counts[AFFIRMED],
            "not_affirmed": counts[NOT_AFFIRMED],
            "not_assessed": counts[NOT_ASSESSED],
            "notes": tally.notes,
            "confirmed": tally.confirmed,
            "copies": tally.copies,
            "evidence": finding.mention.snippet,
            "evidence_note": tally.first_note,
            "evidence_start": finding.mention.start,
            "evidence_end": finding.mention.end,
        }
        # The day on which a bleed was denied must not be averaged in as the day of a bleed.
        if finding.status != NOT_AFFIRMED:
            row.update(first_date=tally.first_date, last_date=tally.last_date)
            row["last_seen"] = tally.last_seen
        yield row
