"""Precision, recall and F1 of predicted annotations against gold ones. Standard library only."""

from chartmark.metrics.counting import NoteCounts
from chartmark.metrics.evaluation import Evaluation, Unscored, evaluate
from chartmark.metrics.scores import Counts, RelationScores, Score, Scores

__all__ = [
    "Counts",
    "Evaluation",
    "NoteCounts",
    "RelationScores",
    "Score",
    "Scores",
    "Unscored",
    "evaluate",
]
