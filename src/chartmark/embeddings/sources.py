"""Which notes some embeddings were learned from, as hashes, so that a leak can be told."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

import numpy as np

from chartmark.core import Document
from chartmark.core.held_out import is_telling, wording
from chartmark.embeddings.vectors import intact

_FILE: Final = "sources.npy"


def recorded(documents: Iterable[Document], folder: Path) -> Iterator[Document]:
    """Pass the notes on, and list them in the folder once they are through."""
    keys = set()
    for note in documents:
        if is_telling(note.text):
            keys.add(wording(note.text))
        yield note
    np.save(folder / _FILE, np.array(sorted(keys), np.int64))


def learned_from(folder: Path, keys: Iterable[int]) -> int:
    """How many of the notes with these wordings. Another tool's embeddings cannot tell."""
    if not (folder / _FILE).is_file():
        return 0
    with intact(folder):
        return int(np.isin(np.fromiter(keys, np.int64), np.load(folder / _FILE)).sum())
