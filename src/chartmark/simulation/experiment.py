"""The description of a simulated study: which models and strategies, on what schedule."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, get_args

from chartmark.active import Unit
from chartmark.core import UsageError, unknown_name
from chartmark.core.options import Options, Settings, route, validate
from chartmark.models import Recipe, option_keys
from chartmark.simulation.steps import Layer
from chartmark.strategies import STRATEGIES, Strategy

Goal = Literal["relations", "entities", "both"]


@dataclass(frozen=True)
class Experiment:
    """What to simulate. `step` and `until` are shares of the pool's examples.

    Without a `unit`, relations are asked by pair and the other tasks by passage.
    Steps of whole notes are also reported as rounds, with an estimate of the expert's time from
    `words_per_minute` and `seconds_per_correction`, and a rule to stop set by `min_gain`.

    With `per_type`, each relation has its own pool and binary model. `passive` adds a run on all
    of the labels, and `most` limits the examples of a step. A key of `settings` that begins with
    a model's name, as `bilstm.epochs`, is for that model alone.
    """

    task: Goal
    models: Sequence[str] = ("fast",)
    strategies: Sequence[str] = ("auto", "random")
    unit: Unit | None = None
    seeds: int = 5
    step: float = 0.025
    until: float = 0.5
    seed: int = 0
    language: str = "en"
    settings: Settings = field(default_factory=dict)
    words_per_minute: float = 150
    seconds_per_correction: float = 8
    min_gain: float = 0.01
    per_type: bool = False
    passive: bool = True
    most: int | None = None

    def __post_init__(self) -> None:
        for kind, given, names in (("task", self.task, Goal), ("unit", self.asked_by, Unit)):
            if given not in get_args(names):
                raise unknown_name(kind, given, get_args(names))
        if not (self.models and self.strategies):
            raise UsageError("Name at least one model and one strategy.")
        if not 0 < self.step <= self.until <= 1:
            raise UsageError("--step and --until are shares of the pool: 0 < step <= until <= 1.")
        if self.seeds < 1 or self.seed < 0:
            raise UsageError("--seeds must be at least 1, and --seed at least 0.")
        if not (0 < self.words_per_minute < inf and 0 <= self.seconds_per_correction < inf):
            raise UsageError(
                "--words-per-minute must be above 0, and --seconds-per-correction at least 0."
            )
        if not 0 <= self.min_gain <= 1:
            raise UsageError("--min-gain is a difference in F1, from 0 to 1.")
        if self.unit == "pair" and self.task != "relations":
            raise UsageError("--unit pair needs --task relations. Use passage or note.")
        if self.per_type and self.asked_by != "pair":
            raise UsageError("--per-type asks about pairs, so it needs --task relations by pair.")
        if self.most is not None and self.most < 1:
            raise UsageError("--most must be at least 1.")
        for name in self.strategies:
            if not hasattr(STRATEGIES[name], "Options"):
                raise UsageError(
                    f"The strategy {name!r} must be a class with `Options = chartmark.Options`, "
                    "`__init__(self, options)` and `select(self, pool, count, rng)`."
                )
        for model in self.models:
            self.recipe(model)
            for name in self.strategies:
                self.strategy(model, name)

    @property
    def asked_by(self) -> Unit:
        return self.unit or ("pair" if self.task == "relations" else "passage")

    @property
    def given(self) -> bool:
        """Whether the entities are given, and not learned."""
        return self.task == "relations"

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Those that are learned. The curves are of the last."""
        return get_args(Layer) if self.task == "both" else (self.task,)

    def expert_seconds(self, words: int, corrections: int) -> float:
        return 60 * words / self.words_per_minute + corrections * self.seconds_per_correction

    def recipe(self, model: str) -> Recipe:
        options = self._options(model)
        return Recipe(
            *self._models(model),
            options["entities"],
            options["relations"],
            self.language,
            attributes=None,
        )

    def strategy(self, model: str, name: str) -> Strategy:
        return STRATEGIES[name](self.strategy_options(model, name))

    def strategy_options(self, model: str, name: str) -> Options:
        kind, given = STRATEGIES[name].Options, self._options(model)["strategy"]
        return validate(kind, {key: given[key] for key in given if key in kind.model_fields})

    def _models(self, model: str) -> tuple[str | None, str | None]:
        return (
            None if self.task == "relations" else model,
            None if self.task == "entities" else model,
        )

    def _options(self, model: str) -> dict[str, dict[str, object]]:
        """The settings that this model takes. Each must be taken by some model or strategy."""
        owners = {"entities": set[str](), "relations": set[str](), "strategy": set[str]()}
        for name in self.strategies:
            owners["strategy"] |= set(STRATEGIES[name].Options.model_fields)
        own = owners | option_keys(*self._models(model))
        for name in self.models:
            for prefix, keys in option_keys(*self._models(name)).items():
                owners[prefix] = owners.get(prefix, set()) | keys
        shared, single = {}, {}
        for key, value in self.settings.items():
            if (name := key.partition(".")[0]) not in self.models:
                shared[key] = value
            elif name == model:
                single[key.partition(".")[2]] = value
        alone = route(single, own)
        return {
            prefix: {key: given[key] for key in given if key in own[prefix]} | alone[prefix]
            for prefix, given in route(shared, owners).items()
        }
