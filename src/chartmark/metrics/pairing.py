"""Choosing the gold notes to score, and finding the prediction for each."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Final

from chartmark.core import SPLITS, ChartmarkError, Document, unknown_name

CHOICES: Final = ("auto", "all", *SPLITS)


@dataclass(frozen=True, slots=True)
class Unscored:
    """What was left out of the scores, by count."""

    predicted_without_gold: int
    gold_without_review: int
    annotations_outside_reviews: int
    synthetic_gold: int = 0
    other_splits: int = 0


@dataclass(frozen=True, slots=True)
class Paired:
    gold: list[Document]
    """The reviewed notes that are to be scored."""
    found: Mapping[str, Document]
    """Their predictions by id, where there are any."""
    split: str
    unscored: Unscored
    unfinished: Collection[str | None]
    """The patients who also have a note that nobody reviewed."""

    def predicted(self, note: Document) -> Document:
        return self.found.get(note.id) or note.bare()


def pair_up(gold: Iterable[Document], predicted: Iterable[Document], split: str = "all") -> Paired:
    """With `auto`, only test notes are scored, or failing those validation notes, or else all."""
    if split not in CHOICES:
        raise unknown_name("split", split, CHOICES)
    ids, reviewed, left = set[str](), list[Document](), Counter[str]()
    unfinished: set[str | None] = set()
    for note in gold:
        if note.predicted is not None:
            raise ChartmarkError(
                f"Gold note {note.id!r} is a model's output, not a person's annotation. "
                "Give the gold notes first and the predictions second."
            )
        if note.id in ids:
            raise _repeated("gold", note)
        ids.add(note.id)
        if note.synthetic:
            left["synthetic"] += 1
        elif note.reviewed or note.judgements:
            reviewed.append(note)
        else:
            left["unreviewed"] += 1
            unfinished.add(note.patient)
    if ids and left["synthetic"] == len(ids):
        raise ChartmarkError("Every gold note is synthetic. Score against real notes.")
    if split == "auto":
        held = (s for s in ("test", "validation") if any(note.split == s for note in reviewed))
        split = next(held, "all")
    truth = {note.id: note for note in reviewed if split in ("all", note.split)}
    if not truth:
        where = "" if split == "all" else f" in the {split} split"
        raise ChartmarkError(
            f"There is nothing to score against: of {len(ids):,} gold notes, none{where} is "
            "annotated and reviewed. Give gold notes whose annotations a person has confirmed."
        )
    found, strangers = _index_predicted(predicted, truth)
    if not found:
        raise ChartmarkError(
            "The annotated gold notes and the predictions have no id in common "
            f"(gold: {_some(truth)}; predicted: {_some(strangers)}). "
            "Run the model on the gold notes, keeping their ids."
        )
    others = len(reviewed) - len(truth)
    strange = sum(id not in ids for id in strangers)
    unscored = Unscored(strange, left["unreviewed"], 0, left["synthetic"], others)
    return Paired(list(truth.values()), found, split, unscored, unfinished - {None})


def _index_predicted(
    predicted: Iterable[Document], truth: Mapping[str, Document]
) -> tuple[dict[str, Document], list[str]]:
    """The predictions for these notes, and only the ids of the rest, which may be many."""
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
