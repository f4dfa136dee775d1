"""Embeddings on disk: the folder that `embed` writes, or another tool's file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Final

from chartmark.core import InputError
from chartmark.embeddings.foreign import read_foreign
from chartmark.embeddings.vectors import Vectors, intact

FORMAT_VERSION: Final = 1
LANGUAGE_MODEL_FILES: Final = ("language-model.json", "language-model.safetensors")
_CONFIG: Final = "embeddings.json"


@dataclass(frozen=True)
class Embeddings:
    vectors: Vectors
    language_model: Path | None = None
    """The folder for `LanguageModel.load`, where there is one."""


def describe(folder: Path, facts: Mapping[str, object]) -> None:
    """Mark a folder as ours, and record how it was made."""
    config = {"format": "chartmark-embeddings", "format_version": FORMAT_VERSION, **facts}
    (folder / _CONFIG).write_text(json.dumps(config, indent=2) + "\n", "ascii", newline="\n")


def load_embeddings(path: Path) -> Embeddings:
    """Read a folder that `embed` made, or a word2vec, GloVe or fastText file.

    The last result is kept until its file changes, and is shared, so do not alter it.
    """
    path = Path(path).absolute()
    marker = path / _CONFIG if path.is_dir() else path
    if not marker.is_file():
        remedy = "Name a folder that `chartmark embed` made, or a word2vec, GloVe or fastText file"
        raise InputError(path, None, "There are no embeddings here", remedy)
    state = marker.stat()
    return _load(path, (state.st_ino, state.st_size, state.st_mtime_ns))


@lru_cache(maxsize=1)
def _load(path: Path, state: object) -> Embeddings:
    if not path.is_dir():
        return Embeddings(read_foreign(path))
    with intact(path):
        config = json.loads((path / _CONFIG).read_bytes())
        if config["format_version"] > FORMAT_VERSION:
            cause = "A newer chartmark wrote these embeddings"
            raise InputError(path, None, cause, "Upgrade to use them")
        contextual = config["method"] == "elmo"
    return Embeddings(Vectors.load(path), path if contextual else None)
