"""Choosing what to ask next, from arrays alone."""

from chartmark.runtime.plugins import Registry
from chartmark.strategies.base import Decisions, Pool, Strategy

STRATEGIES: Registry[type[Strategy]] = Registry(
    "strategy",
    {
        "auto": "chartmark.strategies.auto:Auto",
        "random": "chartmark.strategies.uncertainty:Random",
        "least-confidence": "chartmark.strategies.uncertainty:LeastConfidence",
        "margin": "chartmark.strategies.uncertainty:Margin",
        "entropy": "chartmark.strategies.uncertainty:Entropy",
        "batch-lc": "chartmark.strategies.batch_lc:BatchLc",
        "bald": "chartmark.strategies.bald:Bald",
        "batch-bald": "chartmark.strategies.bald:BatchBald",
    },
)

__all__ = ["STRATEGIES", "Decisions", "Pool", "Strategy"]
