import numpy as np
import torch

from chartmark.neural.recurrent import BothWays, final_states


def test_states_are_those_of_each_sequence_alone():
    torch.manual_seed(0)
    both, lengths = BothWays(3, 4), np.array([5, 1, 2])
    vectors = torch.randn(8, 3)
    states = both(vectors, lengths)
    ahead, behind = both.ways
    alone = [(ahead(own)[0], behind(own.flip(0))[0]) for own in vectors.split(lengths.tolist())]
    expected = torch.cat([torch.cat((a, b.flip(0)), 1) for a, b in alone])
    assert torch.allclose(states, expected, atol=1e-6)
    ends = torch.stack([torch.cat((a[-1], b[-1])) for a, b in alone])
    assert torch.allclose(final_states(states, lengths), ends, atol=1e-6)
