"""A character CNN under two LSTM layers that read forwards and two that read backwards."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from chartmark.neural.batches import padded
from chartmark.text.compiled import Ints

LAYERS: Final = 3
_EDGE: Final = 9
"""A longer word is read as this many characters from each end."""
_PLACES: Final = 2 * _EDGE + 2
_OPENS, _CLOSES = 1, 2
_DIRECT, _SHARED = 0x700, 0x200
"""Scripts up to Arabic have a row for each character. The others share some rows."""
_CHARACTER, _KERNEL = 24, 5


def characters(words: Sequence[str]) -> Ints:
    """(words, places): twice the row of each character in lower case, plus one for a capital."""
    codes = np.zeros((len(words), _PLACES), np.int64)
    for row, written in zip(codes, words, strict=True):
        word = unicodedata.normalize("NFC", written)
        word = word[:_EDGE] + word[_EDGE:][-_EDGE:]
        row[: len(word) + 2] = [2 * _OPENS, *map(_code, word), 2 * _CLOSES]
    return codes


def _code(character: str) -> int:
    code = ord(character.lower()[0])
    return 2 * (code if code < _DIRECT else _DIRECT + code % _SHARED) + character.isupper()


@dataclass(frozen=True)
class WordBatch:
    """Sentences as rows of the batch's own list of distinct words."""

    words: Ints
    """The number of each in the whole text, where 0 is the boundary of a sentence."""
    ways: Ints
    """(2, sentences, places): forwards and backwards, with a boundary at each end."""
    lengths: Ints

    @classmethod
    def of(cls, text: Ints, starts: Ints, ends: Ints) -> "WordBatch":
        forwards = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        # Both ways are padded on the right: packed sequences are several times slower on a CPU.
        both = padded([*forwards, *(sentence[::-1] for sentence in forwards)], multiple=2)
        words, rows = np.unique(np.pad(both, ((0, 0), (1, 1))), return_inverse=True)
        return cls(words, rows.reshape(2, len(forwards), -1), ends - starts)


class BiLanguageModel(nn.Module):
    def __init__(self, units: int, dropout: float = 0.0) -> None:
        super().__init__()
        filters = 2 * units
        self.characters = nn.Embedding(_DIRECT + _SHARED, _CHARACTER)
        self.capital = nn.Parameter(0.3 * torch.randn(_CHARACTER))
        self.filters = nn.Linear(_KERNEL * _CHARACTER, filters)
        self.highway = nn.Linear(filters, 2 * filters)
        self.project = nn.Sequential(nn.Linear(filters, units), nn.LayerNorm(units))
        self.lower = nn.ModuleList(nn.LSTM(units, units, batch_first=True) for _ in range(2))
        self.upper = nn.ModuleList(nn.LSTM(units, units, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(dropout)

    def spell(self, codes: Tensor) -> Tensor:
        """A vector for each word, from its characters alone."""
        count = len(codes)
        # oneDNN compiles a kernel for each shape that it meets, so it is shown few.
        codes = nn.functional.pad(codes, (1, 1, 0, -count % 32))
        table = torch.stack([self.characters.weight, self.characters.weight + self.capital], 1)
        windows = embedding(codes, table.flatten(0, 1)).unfold(1, _KERNEL, 1).flatten(2)
        found = relu(self.filters(windows).max(dim=1).values)
        gate, changed = self.highway(found).chunk(2, dim=1)
        vectors: Tensor = self.project(torch.lerp(found, relu(changed), torch.sigmoid(gate - 1)))
        return vectors[:count].float()

    def forward(self, spelt: Tensor, ways: Tensor) -> list[list[Tensor]]:
        """For each way, the states of each layer: (sentences, places but the last, units)."""
        states = []
        for rows, lower, upper in zip(ways, self.lower, self.upper, strict=True):
            words = embedding(rows[:, :-1], spelt)
            first = lower(self.dropout(words))[0]
            states.append([words, first, first + upper(self.dropout(first))[0]])
        return states
