"""Knowledge from outside the notes: term lists, and finding their terms in text."""

from chartmark.distant.dictionary import Dictionary, Matches
from chartmark.distant.terms import Term, TermOptions, read_terms

__all__ = ["Dictionary", "Matches", "Term", "TermOptions", "read_terms"]
