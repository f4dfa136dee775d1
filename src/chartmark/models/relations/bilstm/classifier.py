"""The network that scores a pair's classes, and training and running it."""

from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from chartmark.embeddings import Embeddings
from chartmark.models.entities.bilstm_crf.lexicon import Lexicon
from chartmark.models.entities.neural.network import SentenceBatch
from chartmark.models.relations.bilstm.options import BilstmOptions
from chartmark.models.relations.calibration import best_f1
from chartmark.models.relations.losses import PairLoss
from chartmark.models.relations.windows import window
from chartmark.neural.loop import Lesson, Plan, TrainingLoop
from chartmark.neural.recurrent import BothWays, final_states
from chartmark.text import PairClasses, Pairs
from chartmark.text.compiled import Bools, Floats, Ints, ranges
from chartmark.text.parsing import parse

_FARTHEST: Final = 50
_GRAMMAR: Final = 1021
"""Rows that the hashes of tags, and of dependency labels, are folded into."""
_LEARNED, _DISTANCE, _TAG, _IOB, _HIDDEN = 100, 25, 20, 5, 64
_PLAN: Final = Plan(rate=2e-3, epochs=15, steps=0, most_epochs=15, clip=5.0)
_FEWEST_BATCHES: Final = 10


def lengths(pairs: Pairs, most: int) -> Ints:
    lows, highs = pairs.extents()
    return np.asarray(np.minimum(highs - lows, most))


class PairReader(nn.Module):
    """Words have their frozen vectors or, without embeddings, learned ones."""

    def __init__(self, lexicon: Lexicon, classes: PairClasses, options: BilstmOptions) -> None:
        super().__init__()
        self.lexicon, self.options, units = lexicon, options, options.units
        width = lexicon.vectors.width if lexicon.vectors else _LEARNED
        self.words = nn.Embedding(1 if lexicon.vectors else len(lexicon.keys) + 1, width)
        sizes = [(2 * _FARTHEST + 1, _DISTANCE)] * 2 + [(1 + 2 * len(classes.allowed), _IOB)]
        sizes += [(_GRAMMAR, _TAG)] * 2 if options.parser else []
        self.traits = nn.ModuleList(nn.Embedding(*size) for size in sizes)
        nn.init.normal_(self.words.weight, std=0.3)
        inputs = width + sum(size for _, size in sizes)
        self.layers = nn.ModuleList((BothWays(inputs, units), BothWays(2 * units, units)))
        self.dropout = nn.Dropout(options.dropout)
        self.head = nn.Sequential(
            nn.Dropout(options.dropout),
            nn.Linear(2 * units + 2 * width, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, len(classes)),
        )

    def forward(self, pairs: Pairs) -> Tensor:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=self.words.weight.device)

        (at, sizes), forms = tokens_of(pairs, self.options.length), self.lexicon.forms(pairs.corpus)
        if forms.vectors is None:
            words = self.words(tensor(forms.rows[at]))
        else:
            words = tensor(forms.vectors[forms.spelling[at]]) * (
                0.5 * forms.vectors.shape[1] ** 0.5
            )
        owners = np.repeat(np.arange(len(pairs)), sizes)
        ids = list(positions(pairs, at, owners))
        if self.options.parser:
            ids += [part[at] % _GRAMMAR for part in parse(pairs.corpus, self.options.parser)[1:]]
        traits = (table(tensor(own)) for table, own in zip(self.traits, ids, strict=True))
        states = torch.cat((words, *traits), 1)
        for layer in self.layers:
            states = layer(self.dropout(states), sizes)
        parts = [final_states(states, sizes).float()]
        for distances in ids[:2]:
            inside = np.flatnonzero(distances == _FARTHEST)
            sums = words.new_zeros(len(pairs), words.shape[1])
            sums = sums.index_add(0, tensor(owners[inside]), words[tensor(inside)])
            parts.append(sums / tensor(np.bincount(owners[inside]))[:, None])
        scores: Tensor = self.head(torch.cat(parts, 1))
        return scores.float()


def tokens_of(pairs: Pairs, most: int) -> tuple[Ints, Ints]:
    """The tokens to read for the pairs, one pair after another, and how many each has."""
    mentions = pairs.corpus.mentions
    edges = [np.column_stack(pairs.extents()).tolist()]
    edges += [
        np.column_stack((mentions.firsts[side], mentions.lasts[side])).tolist()
        for side in (pairs.firsts, pairs.seconds)
    ]
    parts = [window(a, b, bounds, most) for bounds, a, b in zip(*edges, strict=True)]
    sizes = np.array([sum(high - low for low, high in own) for own in parts], np.int64)
    return ranges(*np.array([part for own in parts for part in own]).T), sizes


def positions(pairs: Pairs, at: Ints, owners: Ints) -> tuple[Ints, Ints, Ints]:
    """For each token, the rows of its signed distance to each entity, and of its typed IOB tag."""
    mentions, tags, distances = pairs.corpus.mentions, np.zeros(len(at), np.int64), []
    for side in (pairs.firsts[owners], pairs.seconds[owners]):
        away = at - np.clip(at, mentions.firsts[side], mentions.lasts[side] - 1)
        tags = np.where(away, tags, 1 + 2 * pairs.types[side] + (at > mentions.firsts[side]))
        distances.append(_FARTHEST + away.clip(-_FARTHEST, _FARTHEST))
    return distances[0], distances[1], tags


class BilstmClassifier:
    def __init__(
        self, lexicon: Lexicon, classes: PairClasses, options: BilstmOptions, seed: int
    ) -> None:
        self.options = options
        self.trainer = TrainingLoop(lambda: PairReader(lexicon, classes, options), options, seed)

    @classmethod
    def fitted(
        cls, pairs: Pairs, possible: Bools, held: Bools, options: BilstmOptions, seed: int
    ) -> "BilstmClassifier":
        """Learn from the pairs that are not `held`, and stop by those that are."""
        taught, checked = (pairs.take(np.flatnonzero(rows)) for rows in (~held, held))
        batch = int(np.clip(len(taught) // _FEWEST_BATCHES, 1, options.batch))
        starts, ends = np.unique(taught.extents(), axis=1)
        text, given = SentenceBatch(pairs.corpus, starts, ends, None), options.read_embeddings()
        lexicon = Lexicon.of(text, Embeddings(given.vectors) if given else None)
        made = cls(lexicon, pairs.classes, options.model_copy(update={"batch": batch}), seed)
        trainer, measure = made.trainer, PairLoss(taught.allowed, possible[~held], options.balanced)

        def loss(rows: Ints) -> Tensor:
            return measure(rows, trainer.network(taught.take(rows)))

        def score() -> float:
            return best_f1(made.scores(checked), possible[held])

        lesson = Lesson(lengths(taught, options.length), loss, len(taught))
        trainer.fit(lambda _: lesson, _PLAN, score if len(checked) else None)
        return made

    def scores(self, pairs: Pairs, draw: int | None = None) -> Floats:
        """(pairs, classes), with minus infinity where a class is not allowed."""
        allowed, sizes = pairs.allowed, lengths(pairs, self.options.length)
        out, network = np.empty(allowed.shape, np.float32), self.trainer.network
        for rows, scores in self.trainer.predict(sizes, lambda r: network(pairs.take(r)), draw):
            out[rows] = scores.cpu().numpy()
        return np.where(allowed, out, np.float32(-np.inf))

    def save(self, folder: Path) -> None:
        self.trainer.network.lexicon.save(folder)
        self.trainer.save(folder)

    @classmethod
    def load(
        cls, classes: PairClasses, options: BilstmOptions, seed: int, folder: Path
    ) -> "BilstmClassifier":
        loaded = cls(Lexicon.load(folder), classes, options, seed)
        loaded.trainer.load(folder)
        return loaded
