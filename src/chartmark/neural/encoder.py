"""A pretrained encoder behind one interface, whatever its family."""

from functools import cached_property
from pathlib import Path
from typing import Final

import torch
from torch import Tensor, nn

from chartmark.neural.loop import Plan
from chartmark.neural.options import EncoderOptions
from chartmark.neural.pretrained import read_network

_PROBE: Final = 140
"""Pieces in the packing test: more than the window of encoders that attend only nearby."""


class Encoder(nn.Module):
    def __init__(self, folder: Path, options: EncoderOptions, *, weights: bool = True) -> None:
        super().__init__()
        self.pretrained = read_network(folder, options.dropout, weights=weights)
        config, vectors = self.pretrained.config, self.pretrained.get_input_embeddings()
        vectors.requires_grad_(options.tune_pieces)
        self.width: int = config.hidden_size
        self.piece_width: int = vectors.embedding_dim
        self.piece_spread = float(vectors.weight.detach()[:20_000].std())
        # RoBERTa counts positions from after its padding id. XLNet has no limit.
        padding = getattr(getattr(self.pretrained, "embeddings", None), "padding_idx", None)
        self._origin: int = 0 if padding is None else padding + 1
        most = getattr(config, "max_position_embeddings", -1)
        self.length: int = options.length
        if most > 0:  # Batches are padded to a multiple of four, which must fit too.
            self.length = min(self.length, (most - self._origin) // 4 * 4)
        self._segmented = config.model_type == "xlnet" or getattr(config, "type_vocab_size", 0) > 1

    def plan(self, epochs: int, steps: int, most_epochs: int) -> Plan:
        """Wide or deep encoders need a lower rate: 1.1e-4 for MiniLM, 4e-5 for BERT."""
        depth = self.pretrained.config.num_hidden_layers
        rate = min(1e-3, 1.1e-4 * 384 / self.width * (6 / depth) ** 0.5)
        return Plan(rate, epochs, steps, most_epochs, fresh_rate=max(1e-3, rate))

    def vectors(self, ids: Tensor) -> Tensor:
        found: Tensor = self.pretrained.get_input_embeddings()(ids)
        return found

    def forward(self, vectors: Tensor, real: Tensor, segments: Tensor | None = None) -> Tensor:
        """(sequences, pieces, width). `real` is false for padding."""
        extra = {"token_type_ids": segments} if self._segmented else {}
        states: Tensor = self.pretrained(
            inputs_embeds=vectors, attention_mask=real.to(vectors.dtype), **extra
        )[0]
        return states

    def packed(self, vectors: Tensor, positions: Tensor, sees: Tensor) -> Tensor:
        """Encode pieces at given positions, where piece i attends to j only if `sees[:, i, j]`."""
        mask = torch.where(sees, 0.0, -1e4)[:, None]
        if torch.is_autocast_enabled(mask.device.type):
            mask = mask.to(torch.get_autocast_dtype(mask.device.type))
        extra = {"token_type_ids": torch.zeros_like(positions)} if self._segmented else {}
        states: Tensor = self.pretrained(
            inputs_embeds=vectors,
            attention_mask=mask,
            position_ids=positions + self._origin,
            **extra,
        )[0]
        return states

    @cached_property
    def packable(self) -> bool:
        """Whether it takes order from position ids alone, and obeys a mask for each piece.

        If so, a copy of a piece that is packed after the text gets just the state of that piece.
        """
        size, training = min(_PROBE, self.length), self.training
        positions = torch.tensor([[*range(size), 1]], device=self.pretrained.device)
        vectors = self.vectors(positions % 20 + 5)
        text = torch.arange(size + 1, device=positions.device) < size
        self.eval()
        with torch.no_grad():
            plain = self(vectors[:, :size], text[None, :size])[:, positions[0]]
            try:
                packed = self.packed(vectors, positions, text.expand(1, size + 1, size + 1))
            except (AssertionError, IndexError, RuntimeError, TypeError, ValueError):
                packed = plain + 1  # It does not even take such inputs.
        self.train(training)
        return torch.allclose(plain, packed, atol=1e-3)

    def save(self, folder: Path) -> None:
        """Write what it is. Its weights are saved with those of the network that holds it."""
        self.pretrained.config.to_json_file(folder / "config.json")
