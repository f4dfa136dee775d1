"""What a model said and how it fared, each time that the text read had grown by a tenth."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Final

from pydantic import TypeAdapter

from chartmark.core import Document, EntityKey
from chartmark.core.coverage import Coverage
from chartmark.metrics import Counts, Evaluation
from chartmark.metrics.counting import count_note

STOP_WORDS: Final = 30_000
"""The size of the stop set: training notes on which each model's predictions are compared."""
GROWTH: Final = 1.2
"""A model is compared with the last one that had read this much less, or less still."""
LAYERS: Final = ("entities", "relations")

_SPACING: Final = 1.09
_FEW_UNREAD: Final = 40
_FEW_VALIDATED: Final = 10

Key = tuple[EntityKey] | tuple[EntityKey, EntityKey, str]
"""Of an entity, or of a relation."""
Edits = Mapping[str, tuple[int, int]]
"""By `label_name`: the suggestions that were wrong or missing, and the annotations wanted."""


def label_name(layer: str, label: str = "") -> str:
    """Without a label, the whole layer."""
    return f"{layer}:{label}"


def label_of(name: str) -> str:
    """The label in a `label_name`."""
    return name.partition(":")[2]


def _names(key: Key) -> tuple[str, str]:
    layer, label = ("entities", key[0][1]) if len(key) == 1 else ("relations", key[2])
    return label_name(layer, label), label_name(layer)


def edits_to(suggested: Document, wanted: Document) -> Edits:
    """Within what the wanted note's reviews and judgements cover."""
    counts = count_note(wanted, suggested, lenient=False, symmetric=(), seen=None)
    layers: list[Mapping[str, Counts]] = [getattr(counts, layer) for layer in LAYERS]
    return summed(
        {key: (c.false_alarms + c.misses, c.hits + c.misses)}
        for layer, labels in zip(LAYERS, layers, strict=True)
        for label, c in labels.items()
        for key in (label_name(layer, label), label_name(layer))
    )


def summed(parts: Iterable[Edits]) -> Edits:
    total: dict[str, tuple[int, int]] = {}
    for key, (wrong, wanted) in (item for part in parts for item in part.items()):
        before = total.get(key, (0, 0))
        total[key] = before[0] + wrong, before[1] + wanted
    return total


@dataclass
class Checkpoint:
    words: int
    predicted: dict[str, int]
    confirmed: dict[str, int]
    """Both in the stop set, by `label_name`."""
    change: dict[str, float] | None
    """The share of predictions on unread text that a fifth more reading has changed."""
    edits: Edits
    """Since the checkpoint before."""
    f1: dict[str, float]
    """On the validation notes."""
    unread: dict[str, list[Key]]
    """The predictions in each note's unread text, while a later model may be compared with them."""


_POINTS: Final = TypeAdapter(list[Checkpoint])


@dataclass
class Trail:
    points: list[Checkpoint] = field(default_factory=list)

    def to_json(self) -> str:
        return _POINTS.dump_json(self.points).decode()

    @classmethod
    def from_json(cls, text: str) -> "Trail":
        return cls(_POINTS.validate_json(text))

    def due(self, words: int) -> bool:
        return not self.points or words >= _SPACING * self.points[-1].words

    def earlier(self, words: int) -> Checkpoint | None:
        return next((p for p in reversed(self.points) if p.words * GROWTH <= words), None)

    def add(
        self,
        words: int,
        predicted: Sequence[Document],
        known: Sequence[Document],
        validation: Evaluation | None = None,
        edits: Edits | None = None,
    ) -> None:
        """`predicted` and `known` are the stop set, with the model's and the expert's annotations.

        Without `edits`, they are those that the last model would have needed in the stop set.
        """
        read = {note.id: Coverage(note) for note in known}
        unread = {note.id: _unread(_keys(note), read[note.id]) for note in predicted}
        counts, confirmed = _counted(map(_keys, predicted)), _counted(map(_keys, known))
        if edits is None:
            edits = _edits(self.points[-1], known, read, confirmed) if self.points else {}
        change = None
        if earlier := self.earlier(words):
            old = {id: _unread(earlier.unread[id], read[id]) for id in read if id in earlier.unread}
            # Predictions move somewhat less than in proportion to the logarithm of the growth.
            scale = (log(GROWTH) / log(words / earlier.words)) ** 0.7
            change = {key: scale * x for key, x in _changes(old, unread, counts).items()}
            for point in self.points[: self.points.index(earlier)]:
                point.unread = {}
        f1 = _f1(validation)
        self.points.append(Checkpoint(words, counts, confirmed, change, edits, f1, unread))


def _keys(note: Document) -> list[Key]:
    return [*((entity.key,) for entity in note.entities), *(link.key for link in note.relations)]


def _unread(keys: Iterable[Key], read: Coverage) -> list[Key]:
    return [k for k in keys if not (read.entity(k[0]) if len(k) == 1 else read.relation(*k))]


def _counted(notes: Iterable[Iterable[Key]]) -> dict[str, int]:
    return dict(Counter(own for keys in notes for key in keys for own in _names(key)))


def _changes(
    before: Mapping[str, list[Key]], after: Mapping[str, list[Key]], counts: Mapping[str, int]
) -> dict[str, float]:
    """One less the F1 between two models, where nobody has told them the answer."""
    moved = _counted(set(keys).symmetric_difference(after[id]) for id, keys in before.items())
    sizes = _counted([*keys, *after[id]] for id, keys in before.items())
    # Once nearly every example has been read, a change in one of the last says little.
    return {
        key: moved.get(key, 0) / max(sizes.get(key, 0), min(2 * count, _FEW_UNREAD))
        for key, count in counts.items()
    }


def _edits(
    last: Checkpoint,
    known: Sequence[Document],
    read: Mapping[str, Coverage],
    confirmed: dict[str, int],
) -> Edits:
    said = [
        set(last.unread[d.id]).difference(_unread(last.unread[d.id], read[d.id])) for d in known
    ]
    offered = _counted(said)
    hits = _counted(keys.intersection(_keys(note)) for keys, note in zip(said, known, strict=True))
    wanted = {
        key: confirmed.get(key, 0) - last.confirmed.get(key, 0) for key in confirmed | offered
    }
    return {k: (offered.get(k, 0) + n - 2 * hits.get(k, 0), n) for k, n in wanted.items()}


def _f1(validation: Evaluation | None) -> dict[str, float]:
    return {
        label_name(layer, label): score.f1
        for layer in (LAYERS if validation else ())
        for scores in [getattr(validation, layer)]
        for label, score in [("", scores.micro), *scores.labels.items()]
        if score.support >= _FEW_VALIDATED
    }
