"""Scoring a corpus: pairing its notes with their predictions and pooling the counts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from itertools import chain, islice
from typing import Any

from chartmark.core import ChartmarkError, Document
from chartmark.metrics.counting import NoteCounts, count_note, mention
from chartmark.metrics.scores import RelationScores, Scores, score, score_labels, total


@dataclass(frozen=True, slots=True)
class Unscored:
    """What was left out of the scores, by count."""

    predicted_without_gold: int
    gold_without_review: int
    annotations_outside_reviews: int
    synthetic_gold: int = 0


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Scores by layer. `missing` counts scored gold notes that the predictions lacked.

    `in_training` counts scored gold notes of the train split, which a model has likely learned.
    """

    entities: Scores
    attributes: Scores
    relations: RelationScores
    unseen: Scores | None
    missing: int
    in_training: int
    unscored: Unscored
    notes: tuple[NoteCounts, ...] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """The scores as plain values, ready for `json.dumps`."""
        layers = ("entities", "attributes", "relations", "unseen")
        return {name: asdict(s) for name in layers if (s := getattr(self, name)) is not None}

    def notices(self) -> list[str]:
        """A line for each thing that a reader of the scores should know was missing or left out."""
        left = self.unscored
        lines = (
            (self.in_training, "Scores may be too high. Gold notes from the train split, scored"),
            (self.missing, "Gold notes missing from the predictions, scored as misses"),
            (left.predicted_without_gold, "Predicted notes with no gold note, not scored"),
            (left.gold_without_review, "Gold notes that nobody has reviewed, not scored"),
            (left.annotations_outside_reviews, "Annotations outside reviewed text, not scored"),
            (left.synthetic_gold, "Synthetic notes among the gold, not scored"),
        )
        return [f"{what}: {count:,}" for count, what in lines if count]


def evaluate(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    lenient: bool = False,
    seen: Iterable[Document] | None = None,
    symmetric: Collection[str] = (),
) -> Evaluation:
    """Score predictions against what the gold notes' reviews and judgements cover.

    `lenient` accepts any overlap in place of equal offsets. With `seen`, the training notes,
    entities whose words were never a training mention are also scored apart. `symmetric` names
    relation labels whose direction is ignored, besides those that either side flags.
    """
    truth = _index_gold(gold)
    guesses, strangers = _index_predicted(predicted, truth)
    real = [note for note in truth.values() if not note.synthetic]
    if truth and not real:
        raise ChartmarkError("Every gold note is synthetic. Score against real notes.")
    reviewed = [note for note in real if note.reviewed or note.judgements]
    _check_overlap(real, reviewed, guesses, strangers)

    unordered = set(symmetric)
    for note in chain(truth.values(), guesses.values()):
        unordered.update(relation.label for relation in note.relations if relation.symmetric)
    known = None
    if seen is not None:
        known = {mention(e, note.text) for note in seen if note.annotated for e in note.entities}

    notes = tuple(
        count_note(
            note,
            guesses.get(note.id) or note.bare(),
            lenient=lenient,
            symmetric=unordered,
            seen=known,
        )
        for note in reviewed
    )
    links = score_labels(note.relations for note in notes)
    detection = score(total(note.detection for note in notes))
    return Evaluation(
        entities=score_labels(note.entities for note in notes),
        attributes=score_labels(note.attributes for note in notes),
        relations=RelationScores(links.micro, links.macro, links.weighted, links.labels, detection),
        unseen=None if known is None else score_labels(note.unseen for note in notes),
        missing=sum(note.id not in guesses for note in reviewed),
        in_training=sum(note.split == "train" for note in reviewed),
        unscored=Unscored(
            len(strangers),
            len(real) - len(reviewed),
            sum(note.unreviewed for note in notes),
            len(truth) - len(real),
        ),
        notes=notes,
    )


def _index_gold(gold: Iterable[Document]) -> dict[str, Document]:
    truth: dict[str, Document] = {}
    for note in gold:
        if note.predicted is not None:
            raise ChartmarkError(
                f"Gold note {note.id!r} is a model's output, not a person's annotation. "
                "Give the gold notes first and the predictions second."
            )
        if note.id in truth:
            raise _repeated("gold", note)
        truth[note.id] = note
    return truth


def _index_predicted(
    predicted: Iterable[Document], truth: Mapping[str, Document]
) -> tuple[dict[str, Document], list[str]]:
    """The predictions for gold notes, and only the ids of the rest, which may be many."""
    guesses: dict[str, Document] = {}
    strangers = []
    for note in predicted:
        if note.id not in truth:
            strangers.append(note.id)
        elif note.id in guesses:
            raise _repeated("predicted", note)
        elif note.text != truth[note.id].text:
            raise _different_text(truth[note.id], note)
        else:
            guesses[note.id] = note
    return guesses, strangers


def _check_overlap(
    truth: Collection[Document],
    reviewed: Collection[Document],
    guesses: Collection[str],
    strangers: Collection[str],
) -> None:
    if not reviewed:
        raise ChartmarkError(
            f"There is nothing to score against: of {len(truth):,} gold notes, none is annotated "
            "and reviewed. Give gold notes whose annotations a person has confirmed."
        )
    if not any(note.id in guesses for note in reviewed):
        raise ChartmarkError(
            "The annotated gold notes and the predictions have no id in common "
            f"(gold: {_some(note.id for note in reviewed)}; "
            f"predicted: {_some(chain(strangers, guesses))}). "
            "Run the model on the gold notes, keeping their ids."
        )


def _some(ids: Iterable[str]) -> str:
    first = [repr(name) for name in islice(ids, 4)]
    return ", ".join(first if len(first) < 4 else [*first[:3], "..."]) or "no notes"


def _repeated(side: str, note: Document) -> ChartmarkError:
    return ChartmarkError(
        f"Two {side} notes have the id {note.id!r}. Give each note an id of its own."
    )


def _different_text(gold: Document, predicted: Document) -> ChartmarkError:
    pairs = enumerate(zip(gold.text, predicted.text, strict=False))
    shorter = min(len(gold.text), len(predicted.text))
    offset = next((index for index, (a, b) in pairs if a != b), shorter)
    return ChartmarkError(
        f"Note {gold.id!r} has different text in the gold ({len(gold.text):,} characters) and in "
        f"the predictions ({len(predicted.text):,}), from offset {offset}, so their offsets cannot "
        "be compared. Run the model on the gold notes themselves, line endings unchanged."
    )
