"""The record of a simulation: one row for each step of each run."""

from bisect import insort
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Final, Literal

from chartmark.active import Unit
from chartmark.active.checkpoints import label_of
from chartmark.active.corrections import Corrections
from chartmark.metrics import Counts, RelationScores, Scores

PASSIVE: Final = "passive"
"""The strategy of a row whose model was trained on all of the data."""

_NUMBER: Final = attrgetter("step")

Layer = Literal["entities", "relations"]
LayerScores = Mapping[Layer, RelationScores | Scores]
"""A model's scores on some notes, for each layer that it learns."""


@dataclass(frozen=True, slots=True)
class Round:
    """What one step of whole notes added, what that took, and the scores after it."""

    notes: int
    words: int
    counts: Mapping[Layer, Mapping[str, int]]
    """The entities and relations added, by label."""
    corrections: Corrections
    """To the suggestions of the round before."""
    expert_seconds: float
    """An estimate, from the words and the corrections."""
    unaided_seconds: float
    """The same estimate with no suggestions."""
    training_seconds: float = field(compare=False)
    scored_on: Literal["validation", "test"]
    scores: LayerScores
    levelled_off: bool | None
    """Whether the rule to stop is met. None on test notes, which may decide nothing."""


@dataclass(frozen=True, slots=True)
class Step:
    """A model's test scores after one step, and the labelling done up to then.

    `examples` counts labelled units and `words` the words read. `share`, `tar` and `car` are the
    fractions of the pool's examples, tokens and characters labelled. Precision, recall and `f1`
    are micro scores of `layer`. `seconds` is this step's selecting plus retraining.
    They are for the first test source, and `tests` has the full scores on each source.
    """

    model: str
    strategy: str
    seed: int
    step: int
    examples: int
    share: float
    words: int
    tar: float
    car: float
    precision: float
    recall: float
    f1: float
    seconds: float
    layer: Layer
    unit: Unit
    entity_f1: float | None = None
    relation_f1: float | None = None
    detection_f1: float | None = None
    macro_f1: float | None = None
    weighted_f1: float | None = None
    relation: str | None = None
    """In the per-type setting, the label whose pool this is."""
    counts: tuple[Counts, ...] = field(default=(), repr=False)
    """What the micro score on each test source comes from."""
    tests: tuple[LayerScores, ...] = field(default=(), repr=False, hash=False)
    round: Round | None = field(default=None, repr=False, hash=False)
    learned: Mapping[str, bool] = field(default_factory=dict, repr=False, hash=False)
    """The rule to stop, by `layer:label`, and by `layer:` for a layer as a whole."""

    @property
    def stop(self) -> bool | None:
        """Whether the workbench would now say that more annotation will not pay."""
        layers = [done for key, done in self.learned.items() if not label_of(key)]
        return all(layers) if layers else None


def by_run(steps: Iterable[Step]) -> dict[str, dict[int, list[Step]]]:
    """One model's steps in order, by strategy and then by seed."""
    found: dict[str, dict[int, list[Step]]] = {}
    for step in steps:
        insort(found.setdefault(step.strategy, {}).setdefault(step.seed, []), step, key=_NUMBER)
    return found


def score_columns(scores: LayerScores) -> dict[str, float | None]:
    """The fields of a step that are scores."""
    main, entities = scores.get("relations") or scores["entities"], scores.get("entities")
    linked = main if isinstance(main, RelationScores) else None
    return {
        "precision": main.micro.precision,
        "recall": main.micro.recall,
        "f1": main.micro.f1,
        "entity_f1": entities.micro.f1 if entities else None,
        "relation_f1": linked.micro.f1 if linked else None,
        "detection_f1": linked.detection.f1 if linked else None,
        "macro_f1": main.macro.f1,
        "weighted_f1": main.weighted.f1,
    }
