"""Training and running a tagging network."""

from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
import torch
from torch import Tensor

from chartmark.models.entities.neural.crf import losses, marginal_spans, viterbi_spans
from chartmark.models.entities.neural.network import Reader, SentenceBatch, TagNetwork
from chartmark.models.entities.neural.options import NeuralTaggerOptions
from chartmark.models.entities.tagging.tagger import open_odds
from chartmark.neural.loop import Lesson, TrainingLoop
from chartmark.text.compiled import Doubles, Floats, Ints
from chartmark.text.tags import OUTSIDE, Supervision

_UNSEEN, _SOLVED = 0.1, 1e-3
"""The loss assumed of an empty sentence before it is first shown, and the least after."""
_ROUNDS: Final = 5
"""Epochs in which every empty sentence can have its turn, however few hold an entity."""


class Labeller:
    def __init__(
        self,
        reader: Callable[[], Reader],
        labels: int,
        depth: int,
        options: NeuralTaggerOptions,
        seed: int,
    ) -> None:
        self.options = options
        self.trainer = TrainingLoop(
            lambda: TagNetwork(reader(), labels, depth, options.dropout), options, seed
        )

    def fit(
        self,
        text: SentenceBatch,
        layers: list[Ints],
        known: Supervision,
        score: Callable[[], float] | None,
    ) -> None:
        """Each epoch has every sentence with an entity, and the least mastered of the rest."""
        trainer, network, odds = self.trainer, self.trainer.network, _odds(text, known)
        rng, lengths = np.random.default_rng(trainer.seed), network.reader.lengths(text)
        tagged = np.append(0, np.cumsum(layers[0] != OUTSIDE))
        is_empty = tagged[text.ends] == tagged[text.starts]
        full, empty = np.flatnonzero(~is_empty), np.flatnonzero(is_empty)
        count = int(np.ceil(max(self.options.empty * len(full), len(empty) / _ROUNDS)))
        trouble = np.full(len(lengths), _UNSEEN)

        def loss(among: Ints, places: Ints) -> Tensor:
            rows = among[places]
            batch = text.take(rows)
            scores, at = network(batch), batch.tokens
            found = [
                losses(own, batch.bounds, steps, tags[at], known.states[at], odds)
                for (own, steps), tags in zip(self._arrays(scores), layers, strict=True)
            ]
            each, *gradients = map(np.array, zip(*found, strict=True))
            trouble[rows] = each.sum(axis=0)
            # This sum has the gradient of the loss, and then is moved to its value.
            total = torch.stack(
                [
                    (values * trainer.tensor(gradient.astype(np.float32))).sum()
                    for values, gradient in zip((scores, network.steps), gradients, strict=True)
                ]
            ).sum()
            return total - total.detach() + float(each.sum())

        def lesson(done: float) -> Lesson:
            keys = np.log(np.maximum(trouble[empty], _SOLVED)) + rng.gumbel(size=len(empty))
            rows = np.append(full, empty[np.argsort(-keys)[:count]])
            return Lesson(lengths[rows], partial(loss, rows), len(rows))

        trainer.fit(lesson, network.reader.plan(), score)

    def likely(self, text: SentenceBatch, draw: int | None = None) -> list[Doubles]:
        network = self.trainer.network
        decode = viterbi_spans if self.options.decoding == "viterbi" else marginal_spans

        def run(rows: Ints) -> list[Doubles]:
            batch = text.take(rows)
            layers = self._arrays(network(batch))
            return [decode(scores, batch.bounds, steps, batch.starts) for scores, steps in layers]

        found = [each for _, each in self.trainer.predict(network.reader.lengths(text), run, draw)]
        return [np.hstack(parts) for parts in zip(*found, strict=True)]

    def _arrays(self, scores: Tensor) -> list[tuple[Floats, Doubles]]:
        """The scores and the step potentials of each layer of tags."""
        steps = self.trainer.network.steps.detach().cpu().double().exp()
        return list(zip(scores.detach().cpu().numpy(), steps.numpy(), strict=True))


def _odds(text: SentenceBatch, known: Supervision) -> Doubles:
    """A network follows even a slight lean towards no entity, given enough unchecked text. So the
    lean is eased until it weighs no more than twice the sentences that were checked for a label.
    """
    odds = open_odds(known)
    unchecked = np.logical_or.reduceat(known.unknown[known.states[text.tokens]], text.bounds[:-1])
    easing = 2 * (~unchecked).sum(axis=0).clip(min=1) / unchecked.sum(axis=0).clip(min=1)
    return np.asarray(odds ** np.minimum(1, easing))
