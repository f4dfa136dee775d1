"""Writing a listed term in the letter case of the mention that it replaces."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Final

_WORD: Final = re.compile(r"[^\W_]+")
_LONGEST_ACRONYM: Final = 6


class Case(Enum):
    LOWER = "lower"
    CAPITAL = "Capital"
    UPPER = "UPPER"


def case_of(sentence: str, start: int, end: int) -> Case:
    """How another name would be written in place of this range."""
    words = _WORD.findall(sentence[start:end])
    if sentence[start:end].isupper() and (
        max(map(len, words), default=0) > _LONGEST_ACRONYM
        or (sentence[:start] + sentence[end:]).isupper()
    ):
        return Case.UPPER
    first = next((word for word in words if not word.isdigit()), "")
    if first.islower():
        return Case.LOWER
    # The capitals of an acronym say nothing, so its place in the sentence decides.
    capital = (first.istitle() and not first.isupper()) or not _WORD.search(sentence, 0, start)
    return Case.CAPITAL if capital else Case.LOWER


class Speller:
    """Changes the case of ordinary words. The notes show which short words are acronyms."""

    def __init__(self, notes: Sequence[str]) -> None:
        self._notes = notes

    @cached_property
    def _written(self) -> Counter[str]:
        return Counter(word for text in self._notes for word in _WORD.findall(text))

    def fit(self, term: str, case: Case, capitals: bool) -> str:
        """`capitals` says that the term's list is written in them."""

        def spelled(match: re.Match[str]) -> str:
            word = match[0]
            if not word.isupper() and word[1:] != word[1:].lower():
                return word  # "mRNA", "CellCept"
            if case is Case.UPPER:
                return word.upper()
            if word.isupper():
                if self._is_acronym(match, capitals):
                    return word
                word = word.lower()
            if case is Case.LOWER:
                return word.lower()
            return word if match.start() else word.capitalize()

        return _WORD.sub(spelled, term)

    def _is_acronym(self, match: re.Match[str], capitals: bool) -> bool:
        word, term = match[0], match.string
        if not (term.isupper() and word.isalpha()) or (len(word) == 1 and match.end() == len(term)):
            return True  # "HIV infection", "B12", "VITAMINA E"
        if len(word) > _LONGEST_ACRONYM:
            return False
        if lead := self._written[word] - self._written[word.lower()]:
            return lead > 0
        return not (capitals and len(word) > 3 and is_sayable(word))


def is_sayable(word: str) -> bool:
    return not (word.isascii() and set(word.lower()).isdisjoint("aeiouy"))


def in_capitals(terms: Iterable[str]) -> bool:
    """Whether a list is written in capitals, so that they mark no acronym."""
    long = [term.isupper() for term in terms if len(term) > _LONGEST_ACRONYM]
    return sum(long) > 0.9 * len(long)
