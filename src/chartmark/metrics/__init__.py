"""Precision, recall and F1 of predicted annotations against gold ones."""

from chartmark.metrics.counting import NoteCounts
from chartmark.metrics.evaluation import Evaluation, ScoresByLayer, evaluate
from chartmark.metrics.pairing import Unscored
from chartmark.metrics.scores import Counts, RelationScores, Score, Scores

__all__ = [
    "Counts",
    "Evaluation",
    "NoteCounts",
    "RelationScores",
    "Score",
    "Scores",
    "ScoresByLayer",
    "Unscored",
    "evaluate",
]
