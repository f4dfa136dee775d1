"""BALD (Houlsby et al. 2011) and BatchBALD (Kirsch et al. 2019): ask where samples disagree."""

from typing import ClassVar, Final

import numpy as np
from pydantic import Field

from chartmark.core.options import Options
from chartmark.strategies.base import Pool, Rows, Scores, entropy, highest
from chartmark.strategies.published import Ranking, RankingOptions

_VANISHED: Final = 1e-4
"""Nats. K samples can tell at most ln K in all, so gains come to this after some tens of picks."""
_CELLS: Final = 1 << 18
"""Joint probabilities held at a time."""
_DISPUTED: Final = 3
"""The decisions that stand for a passage in a joint entropy."""


class BaldOptions(RankingOptions):
    passes: int = Field(
        20, ge=2, le=200, description="Dropout passes, groups of trees or committee members."
    )


class BatchBaldOptions(BaldOptions):
    subsample: int | None = Field(5000, ge=1, description="Rank only this many random examples.")
    draws: int = Field(
        500, ge=1, le=100_000, description="Most configurations of the picks' labels to follow."
    )


class Bald(Ranking[BaldOptions]):
    Options: ClassVar[type[Options]] = BaldOptions

    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        return highest(pool.total(_worth(pool.decisions.draw(self.options.passes))), count, rng)


class BatchBald(Ranking[BatchBaldOptions]):
    Options: ClassVar[type[Options]] = BatchBaldOptions

    def rank(self, pool: Pool, count: int, rng: np.random.Generator) -> Rows:
        samples, owners = pool.decisions.draw(self.options.passes), pool.decisions.owners
        if not np.array_equal(owners, np.arange(len(pool))):
            samples = _one_answer_each(samples, owners, len(pool))
        return batch_bald(samples, count, rng, self.options.draws)


def information(samples: Scores) -> Scores:
    """The BALD score of each example, from (samples, examples, classes)."""
    return np.asarray(np.maximum(entropy(samples.mean(axis=0)) - entropy(samples).mean(axis=0), 0))


def _worth(samples: Scores) -> Scores:
    """Where the samples agree, as they do before a model has learned anything, doubt decides."""
    return np.asarray(information(samples) + _VANISHED * entropy(samples.mean(axis=0)))


def batch_bald(samples: Scores, count: int, rng: np.random.Generator, draws: int = 500) -> Rows:
    """Pick greedily by joint information, and once gains vanish, in proportion to the BALD score.

    A candidate's gain is its BALD score under the belief in each sample that the picks' labels
    would leave, averaged over those labels. It only falls, so a stale gain bounds the new one.
    """
    count = min(count, samples.shape[1])
    by_sample = samples[:, :, samples.any(axis=(0, 1))].astype(np.float32)
    own, gains = entropy(by_sample), information(by_sample).astype(np.float64)
    joint, picks = np.full((1, len(samples)), 1 / len(samples)), list[int]()
    while len(picks) < count and (best := _best(by_sample, own, joint, gains)) is not None:
        picks.append(best)
        gains[best] = -np.inf
        joint = _configurations(by_sample[:, picks], draws, rng)
    keys = np.log(_worth(samples) + 1e-30) + rng.gumbel(size=len(gains))
    keys[picks] = -np.inf
    return np.append(np.array(picks, np.int64), highest(keys, count - len(picks), rng))


def _best(samples: Scores, own: Scores, joint: Scores, gains: Scores) -> int | None:
    """Bring `gains` up to date, from the top, until none that is stale can be the greatest."""
    chances = joint.sum(axis=1)
    beliefs = (joint / chances[:, None]).astype(np.float32)
    order = np.argsort(-gains, kind="stable")
    step, best, top = max(1, _CELLS // (len(joint) * samples.shape[2])), None, _VANISHED
    for low in range(0, len(order), step):
        rows = order[low : low + step]
        if not len(rows := rows[gains[rows] > top]):
            break
        mixed = beliefs @ samples[:, rows].reshape(len(samples), -1)
        mixed *= np.log(np.maximum(mixed, 1e-30))
        expected = -(chances.astype(np.float32) @ mixed).reshape(len(rows), -1).sum(axis=1)
        gains[rows] = expected - joint.sum(axis=0) @ own[:, rows]
        if gains[row := rows[gains[rows].argmax()]] > top:
            best, top = int(row), gains[row]
    return best


def _configurations(answers: Scores, draws: int, rng: np.random.Generator) -> Scores:
    """(configurations, samples): the chance of each, given (samples, picks, classes).

    Configurations of the picks' labels are enumerated while there are at most `draws`. After that
    they are drawn, from each sample in turn.
    """
    passes, picks, classes = answers.shape
    if classes**picks <= draws:
        joint = np.full((1, passes), 1 / passes)
        for chances in answers.swapaxes(0, 1):
            joint = (joint[:, None] * chances.T).reshape(-1, passes)
        return np.asarray(joint[joint.any(axis=1)])
    ends = answers.cumsum(axis=2)[np.arange(draws) % passes, :, :-1]
    labels = (ends <= rng.random((draws, picks, 1))).sum(axis=2)
    logs = np.log(np.maximum(answers, 1e-30))[:, np.arange(picks), labels].sum(axis=2).T
    beliefs = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float64)
    return np.asarray(beliefs / (draws * beliefs.sum(axis=1, keepdims=True)))


def _one_answer_each(samples: Scores, owners: Rows, size: int) -> Scores:
    """An example's answer is which of its most disputed decisions go as the model expects."""
    order = np.lexsort((-_worth(samples), owners))
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    kept, places = order[places < _DISPUTED], places[places < _DISPUTED]
    agree = np.ones((_DISPUTED, len(samples), size, 1), np.float32)
    expected = samples[:, kept].mean(axis=0).argmax(axis=1)
    agree[places, :, owners[kept], 0] = samples[:, kept, expected].T.clip(0, 1)
    joint = np.ones(agree.shape[1:], np.float32)
    for chance in agree:
        joint = np.concatenate((joint * chance, joint * (1 - chance)), axis=2)
    return joint
