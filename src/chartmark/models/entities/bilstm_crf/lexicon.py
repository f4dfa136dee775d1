"""What the network is told of each word: its letters, its row, and any pretrained vectors."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np
from numpy.typing import NDArray

from chartmark.models.entities.neural.network import SentenceBatch
from chartmark.text import Corpus, Tokens
from chartmark.text.compiled import Floats, Ints
from chartmark.text.keys import find_keys, index_keys
from chartmark.text.spellings import spellings

if TYPE_CHECKING:
    from chartmark.embeddings import Embeddings, Vectors
    from chartmark.embeddings.elmo import LanguageModel

LETTERS: Final = 1021
_LONGEST: Final = 24
"""Characters read of a word: half from each end."""
_MOST_KEPT: Final = 1 << 30
"""Bytes of the language model's states that are kept for the next epoch."""
_FILE, _VECTORS, _LANGUAGE_MODEL = "words.npz", "vectors", "language-model"


@dataclass
class Forms:
    """A corpus's words. `letters`, `sizes` and `vectors` have a row for each spelling."""

    tokens: Tokens
    spelling: Ints
    rows: Ints
    """Each token's row among the learned vectors. Row 0 is for any other word."""
    letters: Ints
    sizes: Ints
    vectors: Floats | None
    states: dict[tuple[int, int], NDArray[np.float16]] = field(default_factory=dict)
    kept: int = 0


class Lexicon:
    def __init__(
        self,
        keys: Ints,
        notes: Ints,
        vectors: "Vectors | None",
        language_model: "LanguageModel | None",
    ) -> None:
        """`notes` counts the training notes that hold each of the words with these hashes."""
        self.keys, self.notes = keys, notes
        self.vectors, self.language_model = vectors, language_model
        self._index = index_keys(keys)
        self._latest: Forms | None = None

    @classmethod
    def of(cls, text: SentenceBatch, embeddings: "Embeddings | None") -> "Lexicon":
        """A word of one note gets no row, so that the network learns to cope with new words."""
        words, notes = text.corpus.tokens.words[text.tokens], text.corpus.origin_of(text.tokens)
        once = np.unique(words + notes, return_index=True)[1]
        keys, counts = np.unique(words[once], return_counts=True)
        kept = keys[counts > 1], counts[counts > 1]
        if embeddings and embeddings.language_model:
            return cls(*kept, embeddings.vectors, _language_model(embeddings.language_model))
        return cls(*kept, embeddings.vectors if embeddings else None, None)

    def forms(self, corpus: Corpus) -> Forms:
        if self._latest is None or self._latest.tokens is not corpus.tokens:
            written, half = spellings(corpus), _LONGEST // 2
            short = [w if len(w) <= _LONGEST else w[:half] + w[-half:] for w in written.words]
            codes = np.array(short, f"<U{_LONGEST}").view(np.uint32).reshape(-1, _LONGEST)
            self._latest = Forms(
                corpus.tokens,
                written.of,
                find_keys(self._index, corpus.tokens.words) + 1,
                codes.astype(np.int64) % LETTERS,
                np.array([len(word) for word in short], np.int64),
                self.vectors.of(written.words) if self.vectors else None,
            )
        return self._latest

    def states(self, model: "LanguageModel", batch: SentenceBatch) -> NDArray[np.float16]:
        """(tokens, layers, width) from the language model, which is frozen."""
        forms = self.forms(batch.corpus)
        wanted = list(zip(batch.starts.tolist(), batch.ends.tolist(), strict=True))
        new = batch.take(np.flatnonzero([each not in forms.states for each in wanted]))
        fresh = {}
        if len(new.starts):
            found = model.layers(batch.corpus, new.starts, new.ends)
            keys = zip(new.starts.tolist(), new.ends.tolist(), strict=True)
            fresh = dict(zip(keys, np.split(found, new.bounds[1:-1]), strict=True))
            if (total := forms.kept + found.nbytes) <= _MOST_KEPT:
                forms.states.update(fresh)
                forms.kept = total
        return np.concatenate([fresh[k] if k in fresh else forms.states[k] for k in wanted])

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, keys=self.keys, notes=self.notes)
        for name, part in ((_VECTORS, self.vectors), (_LANGUAGE_MODEL, self.language_model)):
            if part:
                (folder / name).mkdir()
                part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        from chartmark.embeddings import Vectors

        static, contextual = folder / _VECTORS, folder / _LANGUAGE_MODEL
        with np.load(folder / _FILE) as arrays:
            return cls(
                arrays["keys"],
                arrays["notes"],
                Vectors.load(static) if static.exists() else None,
                _language_model(contextual) if contextual.exists() else None,
            )


def _language_model(folder: Path) -> "LanguageModel":
    from chartmark.embeddings.elmo import LanguageModel

    return LanguageModel.load(folder)
