"""Dropout that costs a processor little. torch's own takes a sixth of the time of training."""

import torch
from torch import Tensor, nn


class _ByteDropout(nn.Dropout):
    """Spends one random byte on a unit instead of eight, so its rate is in steps of 1/256."""

    def forward(self, input: Tensor) -> Tensor:
        cut = round(self.p * 256)
        if not (self.training and cut):
            return input
        words = torch.empty(-(-input.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        drawn = words.view(torch.uint8)[: input.numel()].view(input.shape)
        return input * drawn.ge_(cut).to(input.dtype).mul_(256 / (256 - cut))


def cheapen_dropout(network: nn.Module) -> None:
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, _ByteDropout(child.p))
