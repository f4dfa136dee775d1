"""A bidirectional LSTM over sequences of unlike length."""

import numpy as np
import torch
from torch import Tensor, nn

from chartmark.text.compiled import Ints, ranges


class BothWays(nn.Module):
    """Runs each direction over its own copy, padded at the end, so padding never reaches a state.

    torch's packed sequences do the same, but on a processor at a fraction of the speed.
    """

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.ways = nn.ModuleList(nn.LSTM(inputs, units) for _ in range(2))

    def forward(self, vectors: Tensor, lengths: Ints) -> Tensor:
        """(positions, 2 x units) for (positions, inputs), the sequences being laid end to end."""
        count, steps = len(lengths), ranges(lengths * 0, lengths)
        row = np.repeat(np.arange(count), lengths)
        # Matrix routines are prepared anew for each shape, so it pays to have few shapes.
        longest, grain = -(-lengths.max() // 2) * 2, 1 if count <= 32 else 32
        width, found = -(-count // grain) * grain, []
        for way, time in zip(self.ways, (steps, lengths[row] - 1 - steps), strict=True):
            places = torch.as_tensor(time * width + row, device=vectors.device)
            grid = vectors.new_zeros(longest * width, vectors.shape[1]).index_copy(
                0, places, vectors
            )
            found.append(
                way(grid.view(longest, width, -1))[0].flatten(0, 1).index_select(0, places)
            )
        return torch.cat(found, 1)


def final_states(states: Tensor, lengths: Ints) -> Tensor:
    """(sequences, 2 x units): where each direction of `BothWays` ends."""
    ends, units = np.cumsum(lengths), states.shape[1] // 2
    lasts, firsts = torch.as_tensor(np.array([ends - 1, ends - lengths]), device=states.device)
    return torch.cat((states[lasts, :units], states[firsts, units:]), 1)
