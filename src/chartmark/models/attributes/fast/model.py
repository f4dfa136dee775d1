"""Fitting, applying and storing the `fast` attribute model."""

import zlib
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Final

import numpy as np
from pydantic import Field

from chartmark.clinical.cues import Cues, read_cues
from chartmark.clinical.cues.naming import plain_value, targets
from chartmark.clinical.cues.scopes import Scopes, find_scopes, index
from chartmark.clinical.mention_layout import MentionLayout, lay_out
from chartmark.core.options import Options
from chartmark.models.attributes.base import UNKNOWN, AttributeAnswers
from chartmark.models.attributes.fast.features import featurise
from chartmark.models.hashed.codes import SLOTS
from chartmark.models.hashed.linear import (
    GRAIN,
    ExampleRows,
    pack,
    scores,
    share_out,
    train,
    unpack,
)
from chartmark.text import Corpus
from chartmark.text.compiled import Bools, Floats, Ints

_FILE, _CUES = "weights.npz", "cues.toml"
_FEWEST: Final = 5
"""Mentions that have an attribute, below which it is not learned. A corpus with none at all
most likely never marked it, and must not teach that the cues are wrong."""
_TRUST: Final = 1.5
"""The head start, in log odds, of the answer that the cues give."""
_LEANS: Final = (0.0, 0.5, 1.0, 1.5)
_FOLDS: Final = 4
_RATE: Final = 1.0
_DROPOUT: Final = 0.15
_BLOCK: Final = 4096


class FastAttributeOptions(Options):
    passes: int = Field(6, ge=1, le=100, description="Passes over the mentions.")


class FastAttributes:
    """Cue scopes give each answer a head start, which a linear classifier learns to correct."""

    Options: ClassVar[type[Options]] = FastAttributeOptions

    def __init__(
        self, choices: AttributeAnswers, options: FastAttributeOptions, seed: int, cues: Cues
    ) -> None:
        self.choices, self.options, self.seed, self.cues = choices, options, seed, cues
        # The answers of all attributes are the classes of one table.
        edges = np.cumsum([0, *map(len, choices.values)]).tolist()
        self._classes = [slice(*pair) for pair in pairwise(edges)]
        self._owners = np.repeat(np.arange(len(choices.names)), np.diff(edges))
        self._forget()

    @property
    def cues(self) -> Cues:
        return self._cues

    @cues.setter
    def cues(self, cues: Cues) -> None:
        self._cues, self._targets = cues, targets(cues, self.choices.schema.attributes)
        self._kinds = np.array([zlib.crc32(kind.name.encode()) for kind in cues.kinds], np.int64)

    def _forget(self) -> None:
        self._weights = np.zeros(SLOTS + len(self._owners), np.int16)
        self._learned = np.zeros(len(self._classes), np.bool_)
        self._leans = np.zeros(len(self._classes), np.float32)

    def assessed(self) -> Bools:
        return self._learned | np.array(list(map(bool, self._targets)), np.bool_)

    def fit(self, corpus: Corpus, answers: Ints) -> None:
        self._forget()
        taught = (answers > 0).sum(axis=0) >= _FEWEST
        mentions, columns = np.nonzero((answers != UNKNOWN) & taught)
        if not len(mentions):
            return
        layout, scopes = self._read(corpus)
        cued, truth = self._cued(scopes), answers[mentions, columns]
        used, rows = np.unique(mentions, return_inverse=True)
        allowed = self._owners == columns[:, None]
        possible = np.arange(len(self._owners)) == (allowed.argmax(axis=1) + truth)[:, None]
        prior = self._prior(cued[mentions])
        features = featurise(layout, scopes, self._kinds, used)
        sentences = corpus.sentence_of(layout.firsts[mentions])
        groups = (corpus.mentions.documents[mentions], sentences, mentions)
        self._weights, unseen = train(
            ExampleRows(features, rows, allowed, possible, prior),
            share_out(groups, _FOLDS, self.seed),
            self.options.passes,
            _RATE,
            _DROPOUT,
            self.seed,
        )
        unseen += prior
        for column in np.flatnonzero(taught).tolist():
            own = columns == column
            found = unseen[own, self._classes[column]]
            self._settle(column, found, cued[mentions[own], column], truth[own])

    def _settle(self, column: int, unseen: Floats, cued: Ints, truth: Ints) -> None:
        """Use what was learned only if it clearly beats the cues on notes that it did not see."""
        lean = max(_LEANS, key=lambda lean: _f1(_best(unseen, lean), truth))
        right, cue_right = _best(unseen, lean) == truth, cued == truth
        won, lost = (right & ~cue_right).sum(), (cue_right & ~right).sum()
        self._leans[column] = lean
        self._learned[column] = not self._targets[column] or won - lost > np.sqrt(won + lost)

    def predict(self, corpus: Corpus) -> Ints:
        wanted = self.choices.applicable(corpus) & self.assessed()
        if not wanted.any():
            return np.full(wanted.shape, UNKNOWN)
        layout, scopes = self._read(corpus)
        answers = self._cued(scopes)
        open_rows = np.flatnonzero((wanted & self._learned).any(axis=1))
        for low in range(0, len(open_rows), _BLOCK):
            rows = open_rows[low : low + _BLOCK]
            features = featurise(layout, scopes, self._kinds, rows)
            allowed = np.ascontiguousarray((wanted[rows] & self._learned)[:, self._owners])
            found = scores(self._weights, features, np.arange(len(rows)), allowed) * GRAIN
            found += self._prior(answers[rows])
            for column in np.flatnonzero(self._learned):
                answers[rows, column] = _best(found[:, self._classes[column]], self._leans[column])
        return np.where(wanted, answers, UNKNOWN)

    def _read(self, corpus: Corpus) -> tuple[MentionLayout, Scopes]:
        phrases = index(self.cues)
        labels = corpus.mentions.label_numbers(self.choices.schema.entity_labels)
        layout = lay_out(corpus, labels, phrases.joiners)
        return layout, find_scopes(layout, phrases)

    def _cued(self, scopes: Scopes) -> Ints:
        """(mentions, attributes): the answers of the cues alone. The nearest cue wins."""
        answers = np.zeros((len(scopes.distances), len(self._classes)), np.int64)
        for column, given in enumerate(self._targets):
            if given:
                values = self.choices.values[column]
                plain = plain_value(self.choices.schema.attributes[column]) or values[0]
                distances = scopes.distances[:, list(given)]
                # As an unsigned number, the -1 of a missing cue is the farthest of all.
                nearest = distances.astype(np.uint64).argmin(axis=1)
                cued = np.array([values.index(value) for value in given.values()])[nearest]
                answers[:, column] = np.where(distances.max(axis=1) < 0, values.index(plain), cued)
        return answers

    def _prior(self, cued: Ints) -> Floats:
        prior = np.zeros((len(cued), len(self._owners)), np.float32)
        for column, classes in enumerate(self._classes):
            if self._targets[column]:
                prior[np.arange(len(cued)), classes.start + cued[:, column]] = _TRUST
        return prior

    def save(self, folder: Path) -> None:
        learned = pack(self._weights) if self._learned.any() else {}
        np.savez(folder / _FILE, learned=self._learned, leans=self._leans, **learned)
        (folder / _CUES).write_text(self.cues.source, encoding="utf-8", newline="")

    def load(self, folder: Path) -> None:
        self._forget()
        self.cues = read_cues(folder / _CUES)
        with np.load(folder / _FILE) as arrays:
            self._learned, self._leans = arrays["learned"], arrays["leans"]
            if self._learned.any():
                unpack(arrays, self._weights)


def _best(found: Floats, lean: float) -> Ints:
    """The likeliest answers, with `lean` in favour of any other than `FALSE`."""
    return np.asarray((found + lean * (np.arange(found.shape[1]) > 0)).argmax(axis=1))


def _f1(guess: Ints, truth: Ints) -> float:
    return float(
        2 * ((guess == truth) & (truth > 0)).sum() / ((guess > 0).sum() + (truth > 0).sum())
    )
