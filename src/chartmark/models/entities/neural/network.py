"""From the tokens of sentences to the scores of their tags."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from chartmark.neural.loop import Plan
from chartmark.text import Corpus
from chartmark.text.compiled import Ints, ranges

TRAIT_WIDTH: Final = 32
_SHAPES, _MARKS, _GAPS = 1021, 509, 9


@dataclass(frozen=True)
class SentenceBatch:
    """Some sentences of a corpus, as ranges of tokens."""

    corpus: Corpus
    starts: Ints
    ends: Ints
    marks: Ints | None
    """For each token of the corpus, a key for its place in any listed term."""

    def take(self, rows: Ints) -> "SentenceBatch":
        return SentenceBatch(self.corpus, self.starts[rows], self.ends[rows], self.marks)

    @cached_property
    def tokens(self) -> Ints:
        return ranges(self.starts, self.ends)

    @cached_property
    def bounds(self) -> Ints:
        return np.append(0, np.cumsum(self.ends - self.starts))


class Reader(nn.Module, ABC):
    """Gives each token a state that depends on its sentence alone."""

    width: int

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def lengths(self, batch: SentenceBatch) -> Ints:
        """The positions that each sentence takes."""

    @abstractmethod
    def forward(self, batch: SentenceBatch, traits: Tensor) -> Tensor:
        """(tokens, width), given (tokens, TRAIT_WIDTH)."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write whatever is not among its weights."""


class TagNetwork(nn.Module):
    """Tells its reader each token's shape, spacing and place in a term, which pieces may hide."""

    def __init__(self, reader: Reader, labels: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.reader, self.dropout = reader, nn.Dropout(dropout)
        self.traits = nn.Embedding(_SHAPES + _MARKS + _GAPS, TRAIT_WIDTH)
        self.head = nn.Linear(reader.width, depth * 4 * labels)
        self.steps = nn.Parameter(torch.zeros(depth, labels + 1, labels + 1))
        nn.init.zeros_(self.traits.weight)  # So a shape that training never met says nothing.
        nn.init.constant_(self.head.bias, -3 - np.log(labels))

    def forward(self, batch: SentenceBatch) -> Tensor:
        """(layers of tags, tokens, 4 x labels)."""
        tokens, at = batch.corpus.tokens, batch.tokens
        after = tokens.gaps[np.minimum(at + 1, len(tokens) - 1)]
        after[batch.bounds[1:] - 1] = 1
        ids = [tokens.shapes[at] % _SHAPES, _SHAPES + 3 * tokens.gaps[at] + after]
        if batch.marks is not None:
            ids.append(_SHAPES + _GAPS + batch.marks[at] % _MARKS)
        traits = 4 * self.traits(torch.as_tensor(np.array(ids), device=self.steps.device)).sum(0)
        states = self.dropout(self.reader(batch, traits))
        with torch.autocast(states.device.type, enabled=False):
            scores: Tensor = self.head(states.float())
        return scores.view(len(at), len(self.steps), -1).transpose(0, 1).contiguous()
