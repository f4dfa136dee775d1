"""What the note table would say of each note, from a person's work and from a model's."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Final

from chartmark.analysis.findings import NOT_AFFIRMED, NoteFindings
from chartmark.analysis.layout import Survey, TableLayout, TableOptions
from chartmark.analysis.mentions import merge
from chartmark.analysis.summary_tables import MOST_GROUPS
from chartmark.core import Document, Schema
from chartmark.tabular import plain_name

ANY: Final = "(any finding)"


def verdicts(
    gold: Sequence[Document],
    predicted: Callable[[Document], Document],
    schema: Schema | None,
    options: TableOptions,
    sampled: Collection[str] = (),
) -> dict[str, dict[str, tuple[bool, bool]]]:
    """By note id and column: whether each side has a mention that nothing denies.

    The columns are the table's: each label of a finding, each group of concepts, and any finding.
    Before them comes each relation that was `sampled` for. A note has only those
    for which it was reviewed from end to end.
    """
    pieces = [(merge(d, None, schema), merge(d.bare(), predicted(d), schema)) for d in gold]
    survey = Survey()
    for piece in (piece for both in pieces for piece in both):
        survey.add(piece)
    layout = TableLayout(schema, survey, options)
    needs, found = _columns(layout, options), {}
    links = [name for name in layout.schema.relation_labels if name in sampled]
    asked = {name: replace(layout.schema.only([name]), attributes=()) for name in links}
    for note, (truth, guess) in zip(gold, pieces, strict=True):
        has, says = (_positive(NoteFindings(piece, layout), layout) for piece in (truth, guess))
        columns = [name for name in links if asked[name].fully_reviewed(note)]
        complete = truth.complete
        columns += (
            x for x, labels in needs.items() if complete is None or labels.issubset(complete)
        )
        found[truth.id] = {column: (column in has, column in says) for column in columns}
    return found


def _group(name: str) -> str:
    return f"{name} (concepts)"


def _columns(layout: TableLayout, options: TableOptions) -> dict[str, set[str]]:
    """Each column, with the labels that a note must be reviewed for to settle it."""
    every, groups = set(layout.findings), dict[str, set[str]]()
    for concept in options.concepts if len(layout.concepts.groups) <= MOST_GROUPS else ():
        wanted = plain_name(concept.label or "")
        labels = {x for x in layout.schema.entity_labels if plain_name(x) == wanted} or every
        groups.setdefault(_group(concept.group or concept.name), set()).update(labels)
    return {**{x: {x} for x in layout.findings}, **groups, **({ANY: every} if every else {})}


def _positive(note: NoteFindings, layout: TableLayout) -> set[str]:
    denied = [finding.status == NOT_AFFIRMED for finding in note.findings]
    columns = {x.label for x in note.piece.links if not (denied[x.head] or denied[x.tail])}
    for finding in note.findings:
        label = finding.mention.label
        if finding.status != NOT_AFFIRMED and (finding.listed or label in layout.findings):
            columns |= {ANY, label}
            if finding.listed:
                columns.add(_group(finding.group or finding.concept))
    return columns
