"""The public corpora, found through CHARTMARK_CORPORA, and a stopwatch."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import chartmark
from chartmark import Document

T = TypeVar("T")


def path(name: str) -> Path:
    if "CHARTMARK_CORPORA" not in os.environ:
        sys.exit("Set CHARTMARK_CORPORA to the folder of corpora; see docs/benchmarks.md.")
    return Path(os.environ["CHARTMARK_CORPORA"], name)


@dataclass(frozen=True)
class Dataset:
    name: str
    train_path: str
    test_path: str
    language: str = "en"
    one_label: str | None = None

    def _read(self, name: str) -> list[Document]:
        notes = chartmark.read(path(name))
        if label := self.one_label:
            return [note.map_entities(lambda e: replace(e, label=label)) for note in notes]
        return list(notes)

    @cached_property
    def train(self) -> list[Document]:
        return self._read(self.train_path)

    @cached_property
    def test(self) -> list[Document]:
        return self._read(self.test_path)


NCBI = Dataset("NCBI", "ncbi/train.txt", "ncbi/test.txt", one_label="Disease")
DDI = Dataset("DDI", "ddi/train", "ddi/test")
CT_EBM = Dataset("CT-EBM-SP", "ct-ebm-sp/train", "ct-ebm-sp/dev", "es")
ITALIAN = Dataset(
    "Italian drugs", "multicardioner-it/train.conll", "multicardioner-it/dev.conll", "it"
)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the least processor time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return result, min(times)


def words(notes: list[Document]) -> int:
    return sum(len(note.text.split()) for note in notes)
