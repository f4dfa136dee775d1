"""Scoring a corpus: pooling the counts of its notes, as a whole, by group and by sample."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Final, TypeVar

from chartmark.core import Document, UsageError, unknown_name
from chartmark.metrics import design
from chartmark.metrics.counting import NoteCounts, count_note, mention
from chartmark.metrics.design import Unit
from chartmark.metrics.pairing import Paired, Unscored, pair_up
from chartmark.metrics.scores import RelationScores, Scores, score, score_labels, total
from chartmark.tabular import plain_name

if TYPE_CHECKING:
    from chartmark.metrics.diagnostic import Accuracy, Verdicts

T = TypeVar("T", bound="ScoresByLayer")

MOST_GROUPS: Final = 200
_LAYERS: Final = ("entities", "attributes", "relations", "unseen")


@dataclass(frozen=True, slots=True)
class ScoresByLayer:
    """The scores of some notes, by layer."""

    entities: Scores
    attributes: Scores
    relations: RelationScores
    unseen: Scores | None
    notes: tuple[NoteCounts, ...] = field(repr=False)
    tables: Mapping[str, Mapping[str, "Accuracy"]]
    """For `notes` and `patients`, the accuracy of each column, if that was asked for."""
    groups: Mapping[str, "ScoresByLayer"]
    """The same for each value of the column that was asked for."""

    def to_json(self) -> dict[str, Any]:
        """The scores as plain values, ready for `json.dumps`."""
        record = {name: asdict(s) for name in _LAYERS if (s := getattr(self, name)) is not None}
        for table, columns in self.tables.items():
            record.setdefault("tables", {})[table] = {k: asdict(v) for k, v in columns.items()}
        for name, group in self.groups.items():
            record.setdefault("groups", {})[name] = group.to_json() | {"notes": len(group.notes)}
        return record


@dataclass(frozen=True, slots=True)
class Evaluation(ScoresByLayer):
    """`missing` counts scored gold notes that the predictions lacked.

    `in_training` counts scored gold notes of the train split, which a model has likely learned.
    """

    missing: int
    in_training: int
    unscored: Unscored
    split: str
    sample: ScoresByLayer | None
    """From the notes that were sampled by stratum, if others were drawn at random too."""
    weighted_back: bool
    """Whether there are only notes sampled by stratum, so that these are their scores."""
    partial_patients: int
    """Rows of the patient table that were scored on only some of the patient's notes."""

    def to_json(self) -> dict[str, Any]:
        return ScoresByLayer.to_json(self) | (
            {"sample": self.sample.to_json()} if self.sample else {}
        )

    def without_tables(self) -> "Evaluation":
        def plain(tally: T) -> T:
            return replace(tally, tables={}, groups={k: plain(v) for k, v in tally.groups.items()})

        return replace(plain(self), sample=self.sample and plain(self.sample), partial_patients=0)

    def notices(self) -> list[str]:
        """A line for each thing that a reader of the scores should know was missing or left out."""
        left = self.unscored
        lines = (
            (self.in_training, "Scores may be too high. Gold notes from the train split, scored"),
            (left.other_splits, f"Gold notes outside the {self.split} split, not scored"),
            (len(self.notes) * self.weighted_back, "Notes sampled by stratum, weighted back"),
            (len(self.notes) * (self.split == "validation"), "Scored on validation notes"),
            (self.missing, "Gold notes missing from the predictions, scored as misses"),
            (left.predicted_without_gold, "Predicted notes with no gold note, not scored"),
            (left.gold_without_review, "Gold notes that nobody has reviewed, not scored"),
            (left.annotations_outside_reviews, "Annotations outside reviewed text, not scored"),
            (left.synthetic_gold, "Synthetic notes among the gold, not scored"),
            (self.partial_patients, "Patients scored on only those notes that were reviewed"),
        )
        return [f"{what}: {count:,}" for count, what in lines if count]


def evaluate(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    lenient: bool = False,
    seen: Iterable[Document] | None = None,
    symmetric: Collection[str] = (),
    intervals: bool = False,
) -> Evaluation:
    """Score predictions against what the gold notes' reviews and judgements cover.

    `lenient` accepts any overlap in place of equal offsets. With `seen`, the training notes,
    entities whose words were never a training mention are also scored apart. `symmetric` names
    relation labels whose direction is ignored, besides those that either side flags.
    """
    paired = pair_up(gold, predicted)
    return Scorer(paired, lenient, seen, symmetric, intervals).evaluation()


class Scorer:
    def __init__(
        self,
        paired: Paired,
        lenient: bool = False,
        seen: Iterable[Document] | None = None,
        symmetric: Collection[str] = (),
        intervals: bool = True,
        verdicts: Mapping[str, "Verdicts"] | None = None,
        seed: int = 0,
    ) -> None:
        self._paired, self._lenient, self._intervals = paired, lenient, intervals
        self._verdicts, self._seed = verdicts, seed
        every = chain(paired.gold, paired.found.values())
        self._symmetric = {
            *symmetric,
            *(r.label for d in every for r in d.relations if r.symmetric),
        }
        self._seen = None
        if seen is not None:
            self._seen = {mention(e, d.text) for d in seen if d.annotated for e in d.entities}

    def evaluation(self, by: str | None = None) -> Evaluation:
        paired = self._paired
        column = by and _column(by, paired.gold)
        random = list(filter(design.is_random, paired.gold))
        sampled = list(filter(design.is_sampled, paired.gold))
        if not (random or sampled):
            raise UsageError(
                "The gold notes were sampled by stratum, and some stratum has too few reviewed "
                "notes to be weighted back. Annotate more of the sample."
            )
        main = self._tally(random or sampled, not random, column)
        unreviewed = sum(note.unreviewed for note in main.notes)
        partial = {note.patient for note in random}.intersection(paired.unfinished)
        return Evaluation(
            **{name: getattr(main, name) for name in ScoresByLayer.__dataclass_fields__},
            missing=sum(note.id not in paired.found for note in paired.gold),
            in_training=sum(note.split == "train" for note in paired.gold),
            unscored=replace(paired.unscored, annotations_outside_reviews=unreviewed),
            split=paired.split,
            sample=self._tally(sampled, True, column) if random and sampled else None,
            weighted_back=not random,
            partial_patients=len(partial) * ("patients" in main.tables),
        )

    def _tally(self, gold: Sequence[Document], sampled: bool, column: str | None) -> ScoresByLayer:
        counts = [self._count(note, sampled) for note in gold]
        units = [design.weighed(d) if sampled else Unit(design.patient_of(d)) for d in gold]
        rows = defaultdict(list)
        for row, note in enumerate(gold if column else ()):
            rows[_value(note, column or "")].append(row)
        if len(rows) > MOST_GROUPS:
            raise UsageError(
                f"{column!r} has {len(rows):,} values. At most {MOST_GROUPS} are scored."
            )
        groups = {
            name: self._pooled([counts[n] for n in own], [units[n] for n in own], sampled)
            for name, own in sorted(rows.items())
        }
        return replace(self._pooled(counts, units, sampled), groups=groups)

    def _count(self, gold: Document, sampled: bool) -> NoteCounts:
        sides = gold, self._paired.predicted(gold)
        truth, guess = (design.narrowed(side, gold) for side in sides) if sampled else sides
        return count_note(
            truth, guess, lenient=self._lenient, symmetric=self._symmetric, seen=self._seen
        )

    def _pooled(
        self, notes: Sequence[NoteCounts], units: Sequence[Unit], sampled: bool
    ) -> ScoresByLayer:
        layers = [[getattr(note, name) for note in notes] for name in _LAYERS]
        detected = [note.detection for note in notes]
        if self._intervals or sampled:
            # Imported here, so that scoring in a loop needs only the standard library.
            from chartmark.metrics.bootstrap import Bootstrap
            from chartmark.metrics.intervals import estimate, estimate_labels

            bootstrap = Bootstrap(units, self._seed)
            entities, attributes, links, unseen = (estimate_labels(x, bootstrap) for x in layers)
            detection = estimate(detected, bootstrap)
        else:
            entities, attributes, links, unseen = map(score_labels, layers)
            detection = score(total(detected))
        return ScoresByLayer(
            entities,
            attributes,
            RelationScores(links.micro, links.macro, links.weighted, links.labels, detection),
            None if self._seen is None else unseen,
            tuple(notes),
            self._tables(notes, units, sampled),
            {},
        )

    def _tables(
        self, notes: Sequence[NoteCounts], units: Sequence[Unit], sampled: bool
    ) -> dict[str, dict[str, "Accuracy"]]:
        if self._verdicts is None:
            return {}
        from chartmark.metrics.diagnostic import by_note, by_patient

        rows = [self._verdicts[note.id] for note in notes]
        if sampled:
            # Weights hold for the whole sample, and for notes: a patient's chance is not known.
            shared = set.intersection(*map(set, rows))
            rows = [{k: v for k, v in row.items() if k in shared} for row in rows]
        tables = {"notes": by_note(rows, units, self._seed)}
        if not sampled and any(note.patient for note in notes):
            tables["patients"] = by_patient(rows, units, self._seed)
        return tables


def columns_of(notes: Iterable[Document]) -> list[str]:
    """What these notes can be grouped by."""
    names = (
        name
        for d in notes
        for name in (*d.meta, *["year"] * bool(d.date), *["split"] * bool(d.split))
    )
    return [name for name in dict.fromkeys(names) if name not in design.KEYS]


def _column(name: str, notes: Sequence[Document]) -> str:
    choices = columns_of(notes)
    alike = (choice for choice in choices if plain_name(choice) == plain_name(name))
    if (found := name if name in choices else next(alike, None)) is None:
        raise unknown_name("column", name, choices)
    return found


def _value(note: Document, column: str) -> str:
    own = {"year": note.date and note.date.year, "split": note.split}.get(column)
    return note.meta.get(column, str(own or "")).strip() or "(blank)"
