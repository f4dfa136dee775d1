"""Reading sentences with a pretrained encoder, in windows that it can take."""

from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chartmark.models.entities.neural.network import TRAIT_WIDTH, Reader, SentenceBatch
from chartmark.neural.batches import fitting, padded
from chartmark.neural.encoder import Encoder
from chartmark.neural.loop import Plan
from chartmark.neural.pieces import Vocabulary
from chartmark.text.compiled import Ints, ranges

_AT_ONCE: Final = 8192
"""Positions in one call of the encoder, which only a very long sentence exceeds."""


class Windows(NamedTuple):
    """Window `i` reads pieces `lows[i]` to `highs[i]` and speaks for `opens[i]` to `closes[i]`."""

    lows: Ints
    highs: Ints
    opens: Ints
    closes: Ints


def windows(lows: Ints, highs: Ints, room: int) -> Windows:
    """Neighbours overlap by at least a quarter, and each speaks for its own half of the overlap,
    so every piece is spoken for once, with context on both sides.
    """
    spare = np.maximum(highs - lows - room, 0)
    counts = 1 + -(-spare // (room - room // 4))
    run, place = np.repeat(np.arange(len(lows)), counts), ranges(counts * 0, counts)
    starts = lows[run] + spare[run] * place // np.maximum(counts[run] - 1, 1)
    ends = np.minimum(starts + room, highs[run])
    middles = (np.roll(starts, -1) + ends) // 2
    opens = np.where(place == 0, starts, np.roll(middles, 1))
    return Windows(starts, ends, opens, np.where(place == counts[run] - 1, ends, middles))


class PieceReader(Reader):
    """A token's state joins those of its first and last piece."""

    def __init__(self, encoder: Encoder, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder, self.vocabulary = encoder, vocabulary
        self.hint = nn.Linear(TRAIT_WIDTH, encoder.piece_width, bias=False)
        self.width = 2 * encoder.width + TRAIT_WIDTH

    def plan(self) -> Plan:
        return self.encoder.plan(epochs=5, steps=2000, most_epochs=20)

    def _extents(self, batch: SentenceBatch) -> tuple[Ints, Ints]:
        pieces = self.vocabulary.pieces(batch.corpus)
        return pieces.firsts[batch.starts], pieces.lasts[batch.ends - 1]

    def lengths(self, batch: SentenceBatch) -> Ints:
        lows, highs = self._extents(batch)
        return highs - lows + len(self.vocabulary.frames[0].ids) - 1

    def forward(self, batch: SentenceBatch, traits: Tensor) -> Tensor:
        pieces, (lows, highs) = self.vocabulary.pieces(batch.corpus), self._extents(batch)
        # From here on, the batch's pieces are numbered one sentence after another.
        ids, ends = pieces.ids[ranges(lows, highs)], np.cumsum(highs - lows)
        shift = np.repeat(ends - highs, batch.ends - batch.starts)
        edges = np.array([pieces.firsts[batch.tokens], pieces.lasts[batch.tokens] - 1]) + shift
        firsts, lasts = torch.as_tensor(edges, device=traits.device)
        vectors = self.encoder.vectors(torch.as_tensor(ids, device=traits.device))
        hints = self.hint(traits).to(vectors.dtype) * self.encoder.piece_spread
        room = self.encoder.length - len(self.vocabulary.frames[0].ids) + 1
        states = self._encode(
            vectors.index_add(0, firsts, hints), windows(ends - highs + lows, ends, room)
        )
        return torch.cat((states[firsts], states[lasts], traits.to(states.dtype)), 1)

    def _encode(self, vectors: Tensor, cut: Windows) -> Tensor:
        """The state of each piece, from the window that speaks for it."""
        frame, device, size = self.vocabulary.frames[0], vectors.device, len(vectors)
        at = int(np.flatnonzero(frame.ids < 0)[0])
        own = self.encoder.vectors(torch.as_tensor(np.maximum(frame.ids, 0), device=device))
        vectors, around = torch.cat((vectors, own)), size + np.arange(len(frame.ids))
        states, spoken = [], []
        for rows in fitting(np.arange(len(cut.lows)), cut.highs - cut.lows, _AT_ONCE):
            lows, highs, opens, closes = (column[rows] for column in cut)
            passes = [
                np.concatenate((around[:at], np.arange(low, high), around[at + 1 :]))
                for low, high in zip(lows, highs, strict=True)
            ]
            # Matrix routines are prepared anew for each shape, so it pays to have few shapes.
            cells = torch.as_tensor(padded(passes, -1, multiple=4), device=device)
            segments = np.append(np.full(size, frame.segments[at]), frame.segments)
            found = self.encoder(
                vectors[cells], cells >= 0, torch.as_tensor(segments, device=device)[cells]
            )
            origins = np.arange(len(rows)) * cells.shape[1] + at - lows
            places = ranges(origins + opens, origins + closes)
            states.append(found.flatten(0, 1)[torch.as_tensor(places, device=device)])
            spoken.append(ranges(opens, closes))
        return torch.cat(states)[torch.as_tensor(np.concatenate(spoken).argsort(), device=device)]

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        self.encoder.save(folder)
