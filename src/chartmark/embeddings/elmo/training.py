"""Teaching the network to predict the next word and the one before."""

from collections.abc import Iterator
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from chartmark.core import Progress
from chartmark.core.progress import stage
from chartmark.embeddings.elmo.model import LanguageModel
from chartmark.embeddings.elmo.network import BiLanguageModel, WordBatch, characters
from chartmark.embeddings.geometry import to_unit
from chartmark.embeddings.options import ElmoOptions
from chartmark.embeddings.spool import Spool, sentences_of
from chartmark.embeddings.vectors import Vectors, word_key
from chartmark.neural.loop import Lesson, Plan, TrainingLoop
from chartmark.neural.options import TrainingOptions
from chartmark.text.compiled import Floats, Ints

_SHARD: Final = 500_000
"""Tokens in memory at once. Each shard is an epoch to the training loop."""
_COMMON: Final = 8000
"""So many words have a vector of their own as answers, added to that of their characters."""


class _Student(nn.Module):
    """The network with the layers that only training needs."""

    def __init__(self, options: ElmoOptions, common: int) -> None:
        super().__init__()
        units = options.units
        self.body = BiLanguageModel(units, options.dropout)
        self.ask = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(units), nn.Linear(units, units)) for _ in range(2)
        )
        self.answer = nn.Linear(units, units)
        self.common = nn.Embedding(common + 1, units, padding_idx=0)
        nn.init.zeros_(self.common.weight)
        self.scale = units**-0.5

    def answers(self, spelt: Tensor, common: Tensor) -> Tensor:
        vectors: Tensor = self.scale * self.answer(spelt) + self.common(common)
        return vectors


class _Course:
    def __init__(self, words: list[str], options: ElmoOptions, seed: int) -> None:
        self._common = {word: row for row, word in enumerate(words[:_COMMON], 1)}
        loop = options.model_dump(include={"batch", "rate", "precision", "device"})
        self.trainer = TrainingLoop(
            lambda: _Student(options, len(self._common)), TrainingOptions(**loop), seed
        )

    def _rows(self, words: list[str]) -> Ints:
        return np.array([self._common.get(word_key(word), 0) for word in words], np.int64)

    def lesson(self, sentences: list[list[str]]) -> Lesson:
        numbers = {"": 0}
        tokens = (numbers.setdefault(w, len(numbers)) for words in sentences for w in words)
        text = np.fromiter(tokens, np.int64)
        codes, common = characters(list(numbers)), self._rows(list(numbers))
        edges = np.cumsum([0, *map(len, sentences)])

        def loss(rows: Ints) -> Tensor:
            batch = WordBatch.of(text, edges[rows], edges[rows + 1])
            return self._loss(batch, codes[batch.words], common[batch.words])

        return Lesson(np.diff(edges) + 1, loss, 2 * (len(text) + len(sentences)))

    def _loss(self, batch: WordBatch, codes: Ints, common: Ints) -> Tensor:
        """A softmax over the batch's own words, so its cost does not grow with the vocabulary."""
        network, tensor = self.trainer.network, self.trainer.tensor
        spelt = network.body.spell(tensor(codes))
        # Filled up to one of a few shapes, with answers that can never be chosen.
        extra = -len(codes) % 32
        answers = network.answers(pad(spelt, (0, 0, 0, extra)), pad(tensor(common), (0, extra)))
        barred = pad(spelt.new_zeros(len(codes)), (0, extra), value=-1e4)
        real = np.arange(batch.ways.shape[2] - 1) <= batch.lengths[:, None]
        wanted = np.where(real, batch.ways[:, :, 1:], -1)
        states = network.body(spelt, tensor(batch.ways))
        asked = torch.stack([ask(way[-1]) for ask, way in zip(network.ask, states, strict=True)])
        scores = nn.functional.linear(asked.flatten(0, 2), answers, barred)
        return cross_entropy(scores, tensor(wanted.ravel()), ignore_index=-1, reduction="sum")

    def vectors(self, words: list[str]) -> Floats:
        """Out of context: what the network reads in each word, and what it expects it to be."""
        network, tensor = self.trainer.network, self.trainer.tensor
        found = np.empty((len(words), 2, network.answer.out_features), np.float32)

        def run(rows: Ints) -> None:
            some = [words[row] for row in rows]
            spelt = network.body.spell(tensor(characters(some)))
            both = torch.stack([spelt, network.answers(spelt, tensor(self._rows(some))).float()], 1)
            found[rows] = both.cpu().numpy()

        self.trainer.predict(np.ones(len(words), np.int64), run)
        found -= found.mean(axis=0)
        return to_unit(found.reshape(2 * len(words), -1)).reshape(len(words), -1)


def train_language_model(
    spool: Spool, words: list[str], epochs: int, options: ElmoOptions, seed: int, progress: Progress
) -> tuple[LanguageModel, Vectors]:
    course, total = _Course(words, options, seed), epochs * spool.tokens
    count = max(epochs, -(-total // _SHARD))
    shards = _shards(spool.blocks(epochs, np.random.default_rng(seed)), total, count)
    plan = Plan(options.rate, epochs=count, steps=0, most_epochs=count)
    with stage("Training", progress):
        course.trainer.fit(lambda _: course.lesson(next(shards)), plan, None)
    model = LanguageModel(options.units, course.trainer.network.body.state_dict())
    return model, Vectors.from_raw(words, course.vectors(words))


def _shards(blocks: Iterator[str], total: int, count: int) -> Iterator[list[list[str]]]:
    """The sentences in `count` parts of about the same number of tokens."""
    done = 0
    for number in range(1, count + 1):
        shard: list[list[str]] = []
        while done * count < number * total:
            sentences = sentences_of(next(blocks))
            shard += sentences
            done += sum(map(len, sentences))
        yield shard
