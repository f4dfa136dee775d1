"""Tokens, sentences and candidate pairs, computed for a batch of documents at a time."""

from chartmark.text.corpus import Corpus, Mentions, batches
from chartmark.text.pairs import (
    PairClasses,
    Pairs,
    candidate_chunks,
    candidates,
    covering_distance,
    possible_classes,
    relation_distances,
)
from chartmark.text.tokens import Tokens

__all__ = [
    "Corpus",
    "Mentions",
    "PairClasses",
    "Pairs",
    "Tokens",
    "batches",
    "candidate_chunks",
    "candidates",
    "covering_distance",
    "possible_classes",
    "relation_distances",
]
