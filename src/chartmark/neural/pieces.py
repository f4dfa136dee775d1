"""An encoder's word pieces, lined up with our tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Final

import numpy as np
from tokenizers import Tokenizer

from chartmark.core import ChartmarkError
from chartmark.text import Corpus
from chartmark.text.compiled import Ints

_FILE: Final = "tokenizer.json"
_TEXTS_AT_ONCE: Final = 256
_SURROGATE: Final = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Pieces:
    """A corpus as word pieces. Token `i` has pieces `firsts[i]` to `lasts[i]`, at least one.

    Tokens share a piece where the encoder joins them, as it may `).` or `5%`.
    """

    ids: Ints
    firsts: Ints
    lasts: Ints


@dataclass(frozen=True)
class Frame:
    """The encoder's own pieces around one or two segments of text."""

    ids: Ints
    """-1 where a segment goes."""
    segments: Ints
    summary: int
    """The place of the piece that stands for the whole: the first, or in XLNet the last."""


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # So `[SEP]` in a note is only text.
        self._tokenizer = tokenizer
        self._reserved = [
            number
            for number, token in tokenizer.get_added_tokens_decoder().items()
            if token.special and "unk" not in token.content.lower()
        ]
        self.frames = (self._frame("a", None), self._frame("a", "a"))

    def _frame(self, first: str, second: str | None) -> Frame:
        encoded = self._tokenizer.encode(first, second)
        text = np.array([-1 if part is None else part for part in encoded.sequence_ids])
        kept = (text < 0) | (text != np.append(-1, text[:-1]))
        if (text >= 0).all() or (text < 0).all():
            raise ChartmarkError("This is no encoder of the BERT, RoBERTa or XLNet kind.")
        ids = np.where(text < 0, encoded.ids, -1)[kept]
        return Frame(ids, np.array(encoded.type_ids)[kept], 0 if ids[0] >= 0 else -1)

    def spell(self, text: str) -> Ints:
        """The pieces of a text that follows a space."""
        return self._encode([f" {text}"])[0][0]

    def pieces(self, corpus: Corpus) -> Pieces:
        return corpus.tokens.cached(("pieces", self._key), lambda _: self._pieces(corpus))

    @cached_property
    def _key(self) -> bytes:
        return sha256(self._tokenizer.to_str().encode()).digest()

    def _pieces(self, corpus: Corpus) -> Pieces:
        tokens, texts = corpus.tokens, [note.text for note in corpus.documents]
        ids, firsts, lasts, before = [np.empty(0, np.int64)], tokens.starts * 0, tokens.ends * 0, 0
        for low in range(0, len(texts), _TEXTS_AT_ONCE):
            for text, (found, edges) in enumerate(
                self._encode(texts[low : low + _TEXTS_AT_ONCE]), low
            ):
                own, origin = slice(*tokens.bounds[text : text + 2]), tokens.text_starts[text]
                first = np.searchsorted(edges[:, 1] + origin, tokens.starts[own], side="right")
                last = np.searchsorted(edges[:, 0] + origin, tokens.ends[own])
                # A token that the encoder drops, such as a control character, borrows a piece.
                firsts[own] = before + np.minimum(first, len(found) - 1)
                lasts[own] = np.maximum(before + last, firsts[own] + 1)
                ids.append(found)
                before += len(found)
        return Pieces(np.concatenate(ids), firsts, lasts)

    def _encode(self, texts: Sequence[str]) -> list[tuple[Ints, Ints]]:
        """The ids of each text's pieces, at least one, and the offsets of each piece."""
        blank = self._tokenizer.encode("_", add_special_tokens=False).ids[-1]
        found = []
        valid = [_SURROGATE.sub("?", text) for text in texts]
        for encoded in self._tokenizer.encode_batch(valid, add_special_tokens=False):
            ids = np.array(encoded.ids or [blank], np.int64)
            # A SentencePiece vocabulary can still spell `</s>` as the piece of that name.
            ids[np.isin(ids, self._reserved)] = blank
            found.append((ids, np.array(encoded.offsets or [(0, 0)], np.int64)))
        return found

    def save(self, folder: Path) -> None:
        self._tokenizer.save(str(folder / _FILE), pretty=False)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(Tokenizer.from_file(str(folder / _FILE)))
