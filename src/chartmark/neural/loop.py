"""The one loop that trains and applies every neural model."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Generic, TypeVar

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from chartmark.core import ChartmarkError
from chartmark.core.progress import advance
from chartmark.neural.batches import fitting, shuffled_batches
from chartmark.neural.device import choose_device
from chartmark.neural.dropout import cheapen_dropout
from chartmark.neural.options import TrainingOptions
from chartmark.text.compiled import Ints

N = TypeVar("N", bound=nn.Module)
T = TypeVar("T")

_WEIGHTS: Final = "weights.safetensors"
_WARM_UP: Final = 0.08
_AT_ONCE: Final = {"cpu": 2048, "cuda": 8192}
"""Padded positions in one call. A larger batch adds up its gradients, so memory stays bounded."""
_TICKS: Final = 1000


@dataclass(frozen=True)
class Lesson:
    """The examples of one epoch."""

    lengths: Ints
    loss: Callable[[Ints], Tensor]
    """The summed loss of some of the examples."""
    answers: int
    """How many terms the loss of all the examples has."""


@dataclass(frozen=True)
class Plan:
    """What a model asks of the loop wherever the user's options are silent."""

    rate: float
    epochs: int
    steps: int
    """A set too small for this many steps gets more epochs, up to `most_epochs`."""
    most_epochs: int
    fresh_rate: float | None = None
    """For the weights outside the network's `pretrained` part, where it has one."""
    clip: float = 1.0


class TrainingLoop(Generic[N]):
    """Holds a network. `build` makes it with its initial weights, the same for the same seed."""

    def __init__(self, build: Callable[[], N], options: TrainingOptions, seed: int) -> None:
        self.options, self.seed, self.device = options, seed, choose_device(options)
        self._build = build
        self.reset()

    def reset(self) -> None:
        """Go back to the initial weights, as each step of active learning must."""
        with self.device.seeded(self.seed):
            self.network = self._build()
        if self.device.kind == "cpu":
            cheapen_dropout(self.network)
        self.network.to(self.device.kind).eval()
        self.scores: list[float] = []
        """The held-out score after each epoch."""

    def fit(
        self, lessons: Callable[[float], Lesson], plan: Plan, score: Callable[[], float] | None
    ) -> None:
        """Train on the lesson given for each epoch, which is told the share of training done.

        With `score`, keep the weights of the best epoch, and stop early when none is better.
        """
        options, rng, lesson = self.options, np.random.default_rng(self.seed), lessons(0.0)
        wanted = math.ceil(plan.steps * options.batch / max(options.batch, len(lesson.lengths)))
        epochs = options.epochs or min(max(plan.epochs, wanted), plan.most_epochs)
        stepper = _Stepper(self, plan)
        best: list[Tensor] = []
        stale = 0
        with self.device.seeded(self.seed):
            for epoch in range(epochs):
                lesson = lessons(epoch / epochs) if epoch else lesson
                batches = shuffled_batches(lesson.lengths, options.batch, rng)
                self.network.train()
                for place, rows in enumerate(batches):
                    done = (epoch + (place + 0.5) / len(batches)) / epochs
                    stepper.step(lesson, rows, lesson.answers / len(batches), done)
                    advance(int(done * _TICKS), _TICKS)
                self.network.eval()
                if score is None:
                    continue
                self.scores.append(score())
                if self.scores[-1] >= max(self.scores):
                    best, stale = [w.detach().clone() for w in stepper.weights], 0
                # While the rate is high, a poor epoch says little about the later ones.
                elif (stale := stale + (epoch >= epochs // 2)) >= options.patience:
                    break
        for weight, kept in zip(stepper.weights, best, strict=False):
            weight.data = kept
        advance(_TICKS, _TICKS)

    def predict(
        self, lengths: Ints, run: Callable[[Ints], T], draw: int | None = None
    ) -> list[tuple[Ints, T]]:
        """Call `run` on batches of rows. Each `draw` is another sample with dropout left on."""
        self.network.train(draw is not None)
        device, batches = self.device, self.split(np.arange(len(lengths)), lengths)
        try:
            with device.seeded(self.seed + 1 + (draw or 0)), torch.no_grad(), device.autocast():
                return [(rows, run(rows)) for rows in batches]
        finally:
            self.network.eval()

    def split(self, rows: Ints, lengths: Ints) -> Iterator[Ints]:
        return fitting(rows, lengths, _AT_ONCE[self.device.kind])

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device.kind)

    def save(self, folder: Path) -> None:
        with self._on_processor() as network:
            save_model(network, str(folder / _WEIGHTS))

    def load(self, folder: Path) -> None:
        with self._on_processor() as network:
            load_model(network, folder / _WEIGHTS)

    @contextmanager
    def _on_processor(self) -> Iterator[N]:
        """On a GPU, an LSTM's weights are views of one block, which safetensors refuses."""
        try:
            yield self.network.cpu()
        finally:
            self.network.to(self.device.kind)


class _Stepper(Generic[N]):
    """An optimiser with clipping, a short warm-up and a linear fall to zero."""

    def __init__(self, trainer: TrainingLoop[N], plan: Plan) -> None:
        self.trainer, self.plan = trainer, plan
        options, device = trainer.options, trainer.device
        rate = options.rate or plan.rate
        groups: dict[tuple[float, float], list[Tensor]] = {}
        self.weights: list[Tensor] = []
        for name, weight in trainer.network.named_parameters():
            if weight.requires_grad:
                peak = rate if "pretrained." in name else plan.fresh_rate or rate
                groups.setdefault((peak, options.weight_decay * (weight.ndim > 1)), []).append(
                    weight
                )
                self.weights.append(weight)
        self.optimiser = (torch.optim.SGD if options.optimiser == "sgd" else torch.optim.AdamW)(
            [{"params": w, "peak": peak, "weight_decay": d} for (peak, d), w in groups.items()],
            fused=True,
        )
        self.scaler = torch.GradScaler(device.kind, enabled=device.narrow == torch.float16)

    def step(self, lesson: Lesson, rows: Ints, usual_answers: float, done: float) -> None:
        for part in self.trainer.split(rows, lesson.lengths):
            with self.trainer.device.autocast():
                # Not this batch's own count, or a long example's answers would weigh less.
                loss = lesson.loss(part) / max(usual_answers, 1.0)
            if not loss.isfinite():
                raise ChartmarkError("Training diverged. Try a lower --set rate=.")
            torch.autograd.backward(self.scaler.scale(loss))
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.weights, self.plan.clip, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
