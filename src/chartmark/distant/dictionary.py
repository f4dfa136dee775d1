"""Term lists in a form that finds all their terms in one pass over the tokens."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from chartmark.distant.casing import in_capitals, is_sayable
from chartmark.distant.scanning import build_trie, first_come, range_keys, running_keys, walk
from chartmark.distant.terms import Term, is_findable
from chartmark.text import Tokens
from chartmark.text.characters import DIGIT, LOWER, UPPER
from chartmark.text.compiled import Bools, Ints, ranges

_CHUNK = 20_000
"""Terms tokenised at a time, which bounds the memory needed."""


@dataclass(frozen=True)
class Matches:
    """Ranges of tokens that are terms, sorted by first token and then longest first."""

    firsts: Ints
    lasts: Ints
    labels: Ints
    entries: Ints
    """Rows of the dictionary."""

    def take(self, rows: Ints | Bools) -> "Matches":
        return Matches(self.firsts[rows], self.lasts[rows], self.labels[rows], self.entries[rows])

    def longest(self) -> "Matches":
        """The leftmost and longest of those that overlap."""
        return self.take(first_come(self.firsts, self.lasts))


class Dictionary:
    """Terms by entity label, held as hashes. A term in several lists is first the earliest's."""

    def __init__(self, lists: Mapping[str, Iterable[Term]]) -> None:
        self.labels = tuple(lists)
        numbers: dict[str | None, int] = {None: -1}
        nothing = np.zeros(0, np.int64)
        entries, beginnings, wholes = [np.zeros((3, 0), np.int64)], [nothing], [nothing]
        for label, listed in enumerate(lists.values()):
            terms, capitals = (term for term in listed if is_findable(term.text.strip())), None
            while chunk := list(islice(terms, _CHUNK)):
                texts = [term.text.strip() for term in chunk]
                capitals = capitals or _longest_acronym(texts)
                tokens = Tokens(texts)
                firsts, lasts = tokens.bounds[:-1], tokens.bounds[1:]
                beginnings.append(running_keys(tokens.words, firsts, lasts))
                wholes.append(beginnings[-1][lasts - 1])
                cased = [len(text) <= capitals and _needs_case(text) for text in texts]
                keys = wholes[-1] + range_keys(tokens.shapes, firsts, lasts) * cased
                codes = [numbers.setdefault(term.code or None, len(numbers) - 1) for term in chunk]
                entries.append(np.vstack((keys, np.full(len(keys), label), codes)))
        self._trie = build_trie(np.concatenate(beginnings), np.concatenate(wholes))
        self._keys, self._labels, self._codes = _merge(np.hstack(entries))
        names = [code for code in numbers if code]
        self._code_text = "".join(names)
        self._code_bounds: Ints = np.cumsum([0, *map(len, names)], dtype=np.int64)

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, tokens: Tokens, labels: Sequence[str] | None = None) -> Matches:
        """Every occurrence of a term of these labels, which number the matches' labels."""
        found = tokens.cached(self, self._scan)
        if labels is None:
            return found
        places = [labels.index(name) if name in labels else -1 for name in self.labels]
        numbers = np.array(places, np.int64)[found.labels]
        return Matches(found.firsts, found.lasts, numbers, found.entries).take(numbers >= 0)

    def codes(self, entries: Ints) -> list[str | None]:
        numbers, text = self._codes[entries], self._code_text
        lows, highs = self._code_bounds[numbers].tolist(), self._code_bounds[numbers + 1].tolist()
        # No code is number -1, whose range runs backwards and so is empty.
        return [text[low:high] or None for low, high in zip(lows, highs, strict=True)]

    def _scan(self, tokens: Tokens) -> Matches:
        spans = walk(self._trie, tokens.words, tokens.bounds)
        firsts, lasts = np.ascontiguousarray(spans[:, ~_runs_on(tokens, spans[1] - 1)])
        folded = range_keys(tokens.words, firsts, lasts)
        keys = np.append(folded + range_keys(tokens.shapes, firsts, lasts), folded)
        lows, highs = np.searchsorted(self._keys, keys), np.searchsorted(self._keys, keys, "right")
        rows, entries = (
            np.repeat(np.tile(np.arange(len(firsts)), 2), highs - lows),
            ranges(lows, highs),
        )
        found = Matches(firsts[rows], lasts[rows], self._labels[entries], entries)
        found = found.take(np.lexsort((found.labels, -found.lasts, found.firsts)))
        # "ASA" may be listed both as written and in any case.
        changes = np.diff([found.firsts, found.lasts, found.labels], prepend=-1)
        return found.take(np.flatnonzero(changes.any(axis=0)))

    def save(self, path: Path) -> None:
        names = json.dumps([self.labels, self._code_text]).encode()
        np.savez(
            path,
            allow_pickle=False,
            trie=self._trie,
            entries=np.array([self._keys, self._labels, self._codes]),
            code_bounds=self._code_bounds,
            names=np.frombuffer(names, np.uint8),
        )

    @classmethod
    def load(cls, path: Path) -> "Dictionary":
        loaded = cls.__new__(cls)
        with np.load(path, allow_pickle=False) as arrays:
            labels, loaded._code_text = json.loads(arrays["names"].tobytes())
            loaded.labels, loaded._trie = tuple(labels), arrays["trie"]
            loaded._keys, loaded._labels, loaded._codes = arrays["entries"]
            loaded._code_bounds = arrays["code_bounds"]
        return loaded


def _longest_acronym(texts: list[str]) -> int:
    """Four letters in capitals are an acronym ("AIDS"), unless the whole list is ("PAIN")."""
    return 3 if in_capitals(texts) else 4


def _needs_case(text: str) -> bool:
    """Whether a short term could be an ordinary word if folded: "AT", "In", "SAMe"; not "HTN"."""
    if len(text) == 2:
        return text.isalpha() and text[0].isupper()
    return text.isalpha() and is_sayable(text) and sum(map(str.isupper, text)) > 1


def _runs_on(tokens: Tokens, finals: Ints) -> Bools:
    """Whether each token is a letter or two of a longer name, as the B of "vitamin B12" is."""
    starts, ends = tokens.starts[finals], tokens.ends[finals]
    short = (ends - starts <= 2) & np.isin(tokens.kinds[starts], (LOWER, UPPER))
    return np.asarray(short & (tokens.kinds[ends] == DIGIT))


def _merge(entries: Ints) -> Ints:
    """One column of key, label and code for each term, sorted. Codes that conflict give none."""
    keys, labels, codes = entries = entries[:, np.lexsort(entries[1::-1])]
    if not len(keys):
        return entries
    firsts = np.flatnonzero(np.append(True, (np.diff(keys) != 0) | (np.diff(labels) != 0)))
    highest = np.maximum.reduceat(codes, firsts)
    lowest = np.minimum.reduceat(np.where(codes < 0, codes.max(), codes), firsts)
    return np.vstack((keys[firsts], labels[firsts], np.where(lowest == highest, highest, -1)))
