"""The tables of annotations: mentions, relations, and heads with all that is linked to them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from chartmark.analysis.findings import Finding, NoteFindings
from chartmark.analysis.layout import Columns, Row, TableLayout, distinct, fixed, joined
from chartmark.analysis.mentions import CONFIRMED, NOT_ASSESSED, PARTLY_CONFIRMED, MentionLink
from chartmark.tabular.sinks import Column

_WHAT = "note patient date:d label text assertion concept group code"
_WHERE = "section snippet start:i end:i confidence:n source model copied_from"


def mention_columns(layout: TableLayout) -> Columns:
    return distinct(fixed(_WHAT), _attribute_columns(layout, set(layout.attributes)), fixed(_WHERE))


def mentions(note: NoteFindings, layout: TableLayout) -> Iterator[Row]:
    return (_mention_row(note, finding, layout) for finding in note.findings)


def relation_columns(layout: TableLayout) -> Columns:
    ends = ("from", "to")
    return distinct(
        fixed("note patient date:d relation"),
        *(fixed(f"{e}_label {e}_text {e}_assertion {e}_concept") for e in ends),
        fixed("directed section snippet"),
        *(fixed(f"{e}_start:i {e}_end:i") for e in ends),
        fixed("confidence:n source model copied_from"),
        *(
            [
                ((end, kind.name), Column(f"{end}_{kind.name}"))
                for kind in layout.schema.attributes
                if any(kind.applies_to(p[n]) for r in layout.schema.relations for p in r.arguments)
                or any(r.symmetric for r in layout.schema.relations)
            ]
            for n, end in enumerate(ends)
        ),
    )


def relations(note: NoteFindings, layout: TableLayout) -> Iterator[Row]:
    for link in note.piece.links:
        head, tail = note.findings[link.head], note.findings[link.tail]
        row = _note_cells(note, link.source)
        row["relation"], row["directed"] = link.label, "no" if link.symmetric else "yes"
        row["section"], row["snippet"] = head.mention.section, link.snippet
        row["confidence"], row["copied_from"] = link.score, tail.copied_from and head.copied_from
        for end, finding in (("from", head), ("to", tail)):
            mention = finding.mention
            row[f"{end}_label"], row[f"{end}_text"] = mention.label, mention.text
            row[f"{end}_start"], row[f"{end}_end"] = mention.start, mention.end
            row[f"{end}_assertion"] = _assertion(finding, layout)
            row[f"{end}_concept"] = finding.concept
            for name, value in finding.values.items():
                row[end, name] = value
        yield row


def head_columns(layout: TableLayout) -> Columns:
    linked: list[tuple[Hashable, Column]] = []
    for (_, other, _), name in layout.links.items():
        linked.append((("linked", name), Column(name)))
        if other in layout.deniable:
            linked.append((("doubted", name), Column(f"{name}_not_affirmed")))
    return distinct(fixed(_WHAT), linked, _attribute_columns(layout, layout.heads), fixed(_WHERE))


def heads(note: NoteFindings, layout: TableLayout) -> Iterator[Row]:
    partners: dict[int, list[tuple[int, MentionLink, bool]]] = defaultdict(list)
    for link in note.piece.links:
        partners[link.head].append((link.tail, link, True))
        partners[link.tail].append((link.head, link, False))
    for place, finding in enumerate(note.findings):
        if finding.mention.label in layout.heads:
            linked = [(note.findings[n], link, out) for n, link, out in sorted(partners[place])]
            yield _head_row(note, finding, linked, layout)


def _head_row(
    note: NoteFindings,
    head: Finding,
    linked: list[tuple[Finding, MentionLink, bool]],
    layout: TableLayout,
) -> Row:
    row, sources = _mention_row(note, head, layout), {head.mention.source}
    by_person, by_model = head.mention.searched, note.piece.model_links
    if by_person is not None and by_model is not None:
        searched = {*by_person, *by_model}
        unsearched = (name for key, name in layout.links.items() if key[0] not in searched)
        row.update({("linked", name): NOT_ASSESSED for name in unsearched})
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for other, link, outward in linked:
        label, text = other.mention.label, other.mention.text
        name = layout.links[link.label, label, outward]
        if other.plain:
            cells["linked", name].append(text)
        else:
            cells["doubted", name].append(f"{text} ({other.assertion})")
        sources.update((link.source, other.mention.source))
        if not other.copied_from:
            row["copied_from"] = None
    row.update({key: joined(texts) for key, texts in cells.items()})
    if len(sources) > 1:
        row["source"], row["model"] = PARTLY_CONFIRMED, note.piece.model
    return row


def _attribute_columns(layout: TableLayout, labels: set[str]) -> list[tuple[Hashable, Column]]:
    kinds = (kind for kind in layout.schema.attributes if any(map(kind.applies_to, labels)))
    return [(("attribute", kind.name), Column(kind.name)) for kind in kinds]


def _note_cells(note: NoteFindings, source: str) -> Row:
    piece = note.piece
    return {
        "note": piece.id,
        "patient": piece.patient,
        "date": note.date,
        "source": source,
        "model": None if source == CONFIRMED else piece.model,
    }


def _assertion(finding: Finding, layout: TableLayout) -> str | None:
    """None for a dose or the like, of which the question is not asked."""
    return finding.assertion if finding.mention.label in layout.findings else None


def _mention_row(note: NoteFindings, finding: Finding, layout: TableLayout) -> Row:
    mention = finding.mention
    row = _note_cells(note, mention.source)
    row.update(
        label=mention.label,
        text=mention.text,
        assertion=_assertion(finding, layout),
        concept=finding.concept,
        group=finding.group,
        code=finding.code,
        section=mention.section,
        snippet=mention.snippet,
        start=mention.start,
        end=mention.end,
        confidence=mention.score,
        copied_from=finding.copied_from,
    )
    for name, value in finding.values.items():
        row["attribute", name] = value
    return row
