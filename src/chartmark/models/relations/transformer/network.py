"""The encoder with a head that classifies pairs."""

from typing import Final

import torch
from torch import Tensor, nn

from chartmark.models.relations.transformer.inputs import (
    GROUP,
    LABEL,
    PIECE,
    POSITION,
    ROLE,
    ROLES,
    SEGMENT,
)
from chartmark.neural.encoder import Encoder

SCHEMES: Final = {1: [0], 2: [0, 1, 3], 3: [0, 1, 2, 3, 4], 4: [1, 3]}
"""Which of the summary, S1, E1, S2 and E2 each published representation joins."""

_WIDTH, _HEADS, _NEAR = 256, 8, 8


class PairNetwork(nn.Module):
    def __init__(
        self, encoder: Encoder, labels: int, classes: int, scheme: int | None, dropout: float
    ) -> None:
        """Without a `scheme`, the input is packed."""
        super().__init__()
        self.encoder, self.scheme = encoder, scheme
        self.labels = nn.Embedding(labels + 1, encoder.piece_width, padding_idx=0)
        self.roles = nn.Embedding(ROLES, encoder.piece_width, padding_idx=0)
        self.labels.weight.data *= 0.3 * encoder.piece_spread
        self.roles.weight.data *= 0.7 * encoder.piece_spread
        self.dropout = nn.Dropout(dropout)
        self.context = None if scheme else _Context(encoder.width, labels)
        width = len(SCHEMES[scheme]) * encoder.width if scheme else 2 * _WIDTH
        self.output = nn.Linear(width, classes)

    def forward(self, cells: Tensor, reads: Tensor) -> Tensor:
        """Scores (passes, pairs, classes). A cell of padding is -1 throughout."""
        groups, cells = cells[..., GROUP], cells.clamp(min=0)
        vectors = self.encoder.vectors(cells[..., PIECE])
        vectors = vectors + self.labels(cells[..., LABEL]) + self.roles(cells[..., ROLE])
        if self.context is None:
            states = self.encoder(vectors, groups == 0, cells[..., SEGMENT])
            found = _gather(states, reads[..., SCHEMES[self.scheme or 1]]).flatten(2)
        else:
            sees = (groups[:, None] == 0) | (groups[:, None] == groups[:, :, None])
            states = self.encoder.packed(vectors, cells[..., POSITION], sees)
            found = self.context(self.dropout(states), cells, groups == 0, reads[..., 1:])
        scores: Tensor = self.output(self.dropout(found))
        return scores.float()


class _Context(nn.Module):
    """Joins two entities, and lets the pair attend to the words before, between and after them.

    The encoder never sees a packed pair as such, so this is where word order meets the pair.
    """

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.labels = nn.Embedding(labels + 1, width)
        self.sides = nn.Linear(width, 4 * _WIDTH)
        self.words = nn.Linear(width, 2 * _WIDTH)
        self.layout = _PairPosition(labels)
        self.query = nn.Linear(3 * _WIDTH, _WIDTH)
        self.mix = nn.Linear(4 * _WIDTH, 2 * _WIDTH)
        self.places = nn.Embedding((2 * _NEAR - 1) ** 2, _HEADS)
        self.labels.weight.data *= 0.3
        # Half the heads start between the entities, and one on each outer side.
        after = torch.arange(1 - _NEAR, _NEAR)
        first, second = torch.meshgrid(after, after, indexing="ij")
        zones = [(first > 0) & (second < 0)] * 4 + [first < 0, second > 0] + [first * 0] * 2
        self.places.weight.data = torch.stack(zones, -1).flatten(0, 1).float()

    def forward(self, states: Tensor, cells: Tensor, text: Tensor, reads: Tensor) -> Tensor:
        passes, pairs, size = *reads.shape[:2], states.shape[1]
        states = states + self.labels(cells[..., LABEL])
        quarter = torch.arange(4, device=reads.device)
        sides = _gather(self.sides(states).view(passes, 4 * size, -1), 4 * reads + quarter)
        first, second = sides[:, :, 0] + sides[:, :, 1], sides[:, :, 2] + sides[:, :, 3]
        own, place = _gather(cells, reads), torch.arange(size, device=reads.device)
        at = own[..., POSITION, None]
        a, b = (place - place.clamp(at[:, :, k], at[:, :, k + 1]) for k in (0, 2))
        layout = self.layout(cells[..., LABEL] * text, own, (a > 0) & (b < 0))
        pair = torch.cat((nn.functional.gelu(first + second + layout), first * second, layout), -1)

        keys, values = self.words(states).view(passes, size, 2, _HEADS, -1).permute(2, 0, 3, 1, 4)
        queries = self.query(pair).view(passes, pairs, _HEADS, -1).transpose(1, 2)
        zones = (_coarse(a) + _NEAR - 1) * (2 * _NEAR - 1) + _coarse(b) + _NEAR - 1
        # The factor lets these few weights move as far as they must at the usual rate.
        bias = 4 * self.places(zones).permute(0, 3, 1, 2)
        scores = queries @ keys.transpose(2, 3) / keys.shape[-1] ** 0.5 + bias
        weights = scores.masked_fill(~text[:, None, None], -1e4).softmax(-1)
        context = (weights @ values).transpose(1, 2).flatten(2)
        return nn.functional.gelu(self.mix(torch.cat((pair, context), -1)))


class _PairPosition(nn.Module):
    """A pair's labels, how far apart it stands, and which mentions come between."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self._labels = labels + 1
        sizes = (self._labels**2, 2 * _NEAR, _NEAR, 3 * 3)
        self.tables = nn.ModuleList(nn.Embedding(size, _WIDTH) for size in sizes)
        for weight in self.parameters():
            weight.data *= 0.25

    def forward(self, labels: Tensor, own: Tensor, between: Tensor) -> Tensor:
        first, second = own[:, :, 0, LABEL], own[:, :, 2, LABEL]
        opening = (labels * (labels != labels.roll(1, 1)))[:, None] * between
        rivals = [(opening == side[..., None]).sum(-1).clamp(max=2) for side in (first, second)]
        keys = (
            first * self._labels + second,
            _coarse(own[:, :, 2, POSITION] - own[:, :, 1, POSITION]) + _NEAR,
            (opening > 0).sum(-1).clamp(max=_NEAR - 1),
            3 * rivals[0] + rivals[1],
        )
        return torch.stack([table(key) for table, key in zip(self.tables, keys, strict=True)]).sum(
            0
        )


def _coarse(offsets: Tensor) -> Tensor:
    """Signed distances, exact up to 3 and ever rougher beyond."""
    edges = torch.tensor([0, 1, 2, 3, 6, 12, 24], device=offsets.device)
    return offsets.sign() * torch.bucketize(offsets.abs(), edges)


def _gather(states: Tensor, places: Tensor) -> Tensor:
    """The states (passes, cells, width) at the places (passes, ...) of each pass."""
    origins = torch.arange(len(states), device=states.device) * states.shape[1]
    flat = (places.flatten(1) + origins[:, None]).flatten()
    return states.flatten(0, 1).index_select(0, flat).view(*places.shape, -1)
