"""Two versions that differ: what a reviewer is shown of them, and settling them."""

from collections.abc import Sequence
from typing import Literal

from chartmark.core import FALSE, TRUE, ChartmarkError, Document, Entity, Relation
from chartmark.core.display import brief
from chartmark.core.messages import Message
from chartmark.store import Store, doubles, history, settings
from chartmark.store.doubles import version_of
from chartmark.workbench.annotate.comparison import Choice
from chartmark.workbench.annotate.double_annotation import adopt, comparison
from chartmark.workbench.review.excerpts import Excerpt, excerpt


class SettledError(ChartmarkError):
    def __init__(self) -> None:
        super().__init__("This was settled, or the labels changed, since you opened it.")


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


class DisputeMark(Message):
    label: str
    start: int
    end: int


class DisputeVersion(Message):
    author: str
    marks: list[DisputeMark]
    """With offsets into the dispute's `text`."""


class Dispute(Message):
    double: int
    note: str
    split: str | None
    schema_revision: int
    text: str
    first: DisputeVersion
    second: DisputeVersion
    points: list[Point]


class Disputes(Message):
    disputed: list[int]
    """The twice-annotated texts whose versions differ, oldest first."""
    waiting: int
    """Texts with one version so far."""
    agreed: int
    settled: int


def read_disputes(store: Store) -> Disputes:
    with store.reading() as db:
        return Disputes(
            disputed=doubles.numbers(db, "disputed"),
            waiting=len(doubles.numbers(db, "open")),
            agreed=len(doubles.numbers(db, "agreed")),
            settled=len(doubles.numbers(db, "settled")),
        )


def read_dispute(store: Store, number: int) -> Dispute:
    with store.reading() as db:
        if doubles.state(db, number) != "disputed":
            raise SettledError
        both, tasks = comparison(db, number), doubles.versions(db, number)
        schema_revision = settings.load(db).schema_revision
    note, question = both.versions[0], tasks[0].question
    marked = [entity for version in both.versions for entity in version.entities]
    low = min([question.start, *(entity.start for entity in marked)])
    high = max([question.end, *(entity.end for entity in marked)])
    first, second = (
        DisputeVersion(
            author=str(task.author),
            marks=[
                DisputeMark(label=e.label, start=a - low, end=b - low)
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
        schema_revision=schema_revision,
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


def settle(
    store: Store, number: int, choices: Sequence[Choice], schema_revision: int, author: str
) -> None:
    with store.writing() as db:
        config = settings.load(db)
        if doubles.state(db, number) != "disputed" or schema_revision != config.schema_revision:
            raise SettledError
        adopt(db, number, comparison(db, number).merged(choices, config.schema), author, "settled")


def accept_single(store: Store, author: str) -> int:
    """Stop waiting for second versions, use the first ones as they are, and count them."""
    with store.writing() as db:
        alone = doubles.numbers(db, "open")
        for number in alone:
            (task,) = doubles.versions(db, number)
            adopt(db, number, version_of(db, task), str(task.author), "single")
        history.record(db, author, "accept single versions", {"texts": len(alone)})
    return len(alone)
