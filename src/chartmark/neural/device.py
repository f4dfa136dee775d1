"""Where a network runs, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from chartmark.core import ChartmarkError
from chartmark.neural.options import TrainingOptions


@dataclass(frozen=True)
class Device:
    kind: str
    narrow: torch.dtype | None
    """The type that matrix products use, where the hardware is faster in one."""

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.kind, self.narrow, enabled=self.narrow is not None)

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Draw torch's random numbers from a seed, and leave the caller's as they were."""
        gpus = [torch.cuda.current_device()] if self.kind == "cuda" else []
        with torch.random.fork_rng(gpus):
            torch.manual_seed(seed)
            try:
                yield
            except torch.OutOfMemoryError:
                raise ChartmarkError(
                    "The GPU ran out of memory. Use a smaller encoder, or --set device=cpu."
                ) from None


def choose_device(options: TrainingOptions) -> Device:
    narrow: torch.dtype | None
    if options.device == "auto" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        kind, narrow = "cuda", torch.bfloat16 if native else torch.float16
    else:
        # Other processors only emulate it, which is slower than full precision.
        native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
        kind, narrow = "cpu", torch.bfloat16 if native else None
    return Device(kind, narrow if options.precision == "auto" else None)
