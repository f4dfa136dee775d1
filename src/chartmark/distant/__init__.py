"""Knowledge from outside the notes: term lists, finding their terms, and swapping them in."""

from chartmark.distant.augmentation import Augmentation, ClassCount, synthesise
from chartmark.distant.dictionary import Dictionary, Matches
from chartmark.distant.held_out import without_leaks
from chartmark.distant.terms import Term, TermOptions, read_terms

__all__ = [
    "Augmentation",
    "ClassCount",
    "Dictionary",
    "Matches",
    "Term",
    "TermOptions",
    "read_terms",
    "synthesise",
    "without_leaks",
]
