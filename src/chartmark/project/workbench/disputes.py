"""What a reviewer is shown of two versions that differ."""

from collections.abc import Sequence
from typing import Literal

from chartmark.core import FALSE, TRUE, Document, Entity, Relation
from chartmark.core.display import brief
from chartmark.project.workbench.excerpts import Excerpt, excerpt
from chartmark.project.workbench.settling import SettledError, comparison
from chartmark.project.workbench.sheets import Message
from chartmark.store import Connection, doubles, settings


class Reading(Message):
    says: str
    """What this person marked, or nothing."""
    text: Excerpt


class Point(Message):
    layer: Literal["entities", "relations"]
    first: Reading
    second: Reading
    needs: list[int]
    """The points that decide a link's entities. If one leaves none, choose `neither` here."""


class Marked(Message):
    label: str
    start: int
    end: int


class Version(Message):
    author: str
    marks: list[Marked]
    """With offsets into the dispute's `text`."""


class Dispute(Message):
    double: int
    note: str
    split: str | None
    schema_revision: int
    text: str
    first: Version
    second: Version
    points: list[Point]


def read_dispute(db: Connection, number: int) -> Dispute:
    if doubles.state(db, number) != "disputed":
        raise SettledError
    both, tasks = comparison(db, number), doubles.versions(db, number)
    note, question = both.versions[0], tasks[0].question
    marked = [entity for version in both.versions for entity in version.entities]
    low = min([question.start, *(entity.start for entity in marked)])
    high = max([question.end, *(entity.end for entity in marked)])
    first, second = (
        Version(
            author=str(task.author),
            marks=[
                Marked(label=e.label, start=a - low, end=b - low)
                for e in version.entities
                for a, b in e.fragments
            ],
        )
        for task, version in zip(tasks, both.versions, strict=True)
    )
    return Dispute(
        double=number,
        note=note.id,
        split=note.split,
        schema_revision=settings.load(db).schema_revision,
        text=note.text[low:high],
        first=first,
        second=second,
        points=[
            _point(note, needs, *difference)
            for needs, difference in zip(both.needs, both.differences, strict=True)
        ],
    )


def _point(note: Document, needs: list[int], *sides: Sequence[Entity | Relation]) -> Point:
    spans = [
        [span for item in side for end in _ends(item) for span in end.fragments] for side in sides
    ]
    first, second = (
        Reading(
            says="; ".join(_said(note, item) for item in side),
            text=excerpt(note.text, own, spans[0] + spans[1]),
        )
        for side, own in zip(sides, spans, strict=True)
    )
    linked = isinstance([*sides[0], *sides[1]][0], Relation)
    return Point(
        layer="relations" if linked else "entities", first=first, second=second, needs=needs
    )


def _ends(item: Entity | Relation) -> tuple[Entity, ...]:
    return (item,) if isinstance(item, Entity) else (item.head, item.tail)


def _said(note: Document, item: Entity | Relation) -> str:
    if isinstance(item, Relation):
        head, tail = (brief(end.quote(note.text)) for end in _ends(item))
        return f"{item.label}: {head} {'↔' if item.symmetric else '→'} {tail}"
    traits = (k if v == TRUE else f"{k}={v}" for k, v in item.attributes.items() if v != FALSE)
    return ", ".join([item.label, *traits])
