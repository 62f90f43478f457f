"""Splits a change in the mean score among the topics.

With b a topic's two coefficients (criticism, praise) and d the change in the means of its two columns:

    part = b·d          Var(part) = d' Cov(b) d + b' Cov(d) b

The regression is that of `costs.py`, but within periods or groups, so that a fall which has nothing to do with the
texts cannot be laid on a topic that happened to grow at the same time. It uses the whole table, so it is the same for
any two sides, and each side enters only through its `Sums`. The report's script repeats `split` on those.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import stats

from hintjax.analysis.comparison.trend import scores_of
from hintjax.analysis.costs import CHANGE_ERROR, Z, fit_costs, mention_matrix
from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.analysis.records import Heading
from hintjax.data.targets.metrics import Estimate


class Subjects(NamedTuple):
    """The topics that can be causes, and after them their sub-topics. `parent` has each one's topic, by its place."""

    headings: list[Heading]
    parent: Int[np.ndarray, " subjects"]
    topics: int

    @classmethod
    def of(cls, headings: Sequence[Heading]) -> "Subjects":
        topics = [heading for heading in headings if not heading.get("general")]
        under = [(place, one) for place, topic in enumerate(topics) for one in topic.get("subtopics", ())]
        parent = np.array([*range(len(topics)), *(place for place, _ in under)], int)
        return cls([*topics, *(one for _, one in under)], parent, len(topics))

    @property
    def thresholds(self) -> Float[np.ndarray, " subjects"]:
        """The z that a cause must pass, by Bonferroni's correction among the topics, or among one topic's sub-topics.

        It is one-sided, since only a part of the change's own sign can be a cause.
        """
        siblings = np.bincount(self.parent[self.topics :], minlength=self.topics)[self.parent]
        return stats.norm.isf(0.05 / np.where(np.arange(len(self.parent)) < self.topics, self.topics, siblings))


class Rows(NamedTuple):
    """What each document brings to a comparison.

    Attributes:
        weights: Its entries in `mention_matrix`. A topic's are shared out among its sub-topics.
        counted: Whether it criticises the subject, praises it, and raises it.
    """

    scores: Float[np.ndarray, " documents"]
    wrote: Bool[np.ndarray, " documents"]
    weights: Float[np.ndarray, "documents subjects 2"]
    counted: Bool[np.ndarray, "documents subjects 3"]

    @classmethod
    def of(cls, mentions: Mentions, subjects: Subjects) -> "Rows":
        ids = [heading["topic"] for heading in subjects.headings]
        weights = mention_matrix(mentions, ids).reshape(len(mentions), 2, len(ids)).swapaxes(1, 2)
        for topic in np.unique(subjects.parent[subjects.topics :]):
            own = np.flatnonzero(subjects.parent == topic)[1:]
            claims = weights[:, own] + 1e-9  # a faint mention of a topic may be too faint for any sub-topic
            weights[:, own] = weights[:, [topic]] * claims / claims.sum(1, keepdims=True)
        counted = np.zeros((len(mentions), len(ids), 3), bool)
        for place, clauses in enumerate(map(mentions.of, ids)):
            for kind, tone in enumerate((CRITICISM, PRAISE)):
                counted[mentions.document[clauses[mentions.tone[clauses] == tone]], place, kind] = True
            counted[mentions.document[clauses], place, 2] = True
        return cls(scores_of(mentions), mentions.wrote, weights, counted)


class Weights(NamedTuple):
    """The regression. `covariance` is that of the flattened `coefficients`."""

    coefficients: Float[np.ndarray, "topics 2"]
    covariance: Float[np.ndarray, "columns columns"]


def fit_weights(rows: Rows, topics: int, strata: Int[np.ndarray, " documents"]) -> Weights:
    """Regresses the scores of those who wrote on their mentions, both less their stratum's mean.

    With too few such documents every coefficient is zero, and the whole change is unexplained.
    """
    used = rows.wrote & ~np.isnan(rows.scores)
    matrix = rows.weights[used, :topics].swapaxes(1, 2).reshape(used.sum(), 2 * topics)
    table = np.column_stack([matrix, rows.scores[used]])
    _, stratum, sizes = np.unique(strata[used], return_inverse=True, return_counts=True)
    totals = np.zeros((len(sizes), table.shape[1]))
    np.add.at(totals, stratum, table)
    table -= (totals / sizes[:, None])[stratum]
    if (costs := fit_costs(table[:, :-1], table[:, -1])) is None:
        return Weights(np.zeros((topics, 2)), np.zeros((2 * topics, 2 * topics)))
    by_topic = np.arange(2 * topics).reshape(2, topics).T
    return Weights(costs.coefficients[by_topic], costs.covariance[np.ix_(by_topic.ravel(), by_topic.ravel())])


class Sums(NamedTuple):
    """All that `split` needs of one side.

    Attributes:
        variances: Those of the mean of each subject's b·x, then of all the topics' together, then of the residual.
    """

    score: float
    means: Float[np.ndarray, "subjects 2"]
    variances: Float[np.ndarray, " figures"]

    @classmethod
    def of(cls, rows: Rows, chosen: Bool[np.ndarray, " documents"], subjects: Subjects, fit: Weights) -> "Sums":
        scores, weights = rows.scores[chosen], rows.weights[chosen]
        own = np.einsum("dst,st->ds", weights, fit.coefficients[subjects.parent])
        together = own[:, : subjects.topics].sum(1)
        variances = np.column_stack([own, together, scores - together]).var(0, ddof=1) / len(scores)
        return cls(float(scores.mean()), weights.mean(0), variances)


class Split(NamedTuple):
    """A subject `stands_out` if both its movement and its weight on the score are beyond chance."""

    parts: list[Estimate]
    by_tone: Float[np.ndarray, "subjects 2"]
    stands_out: Bool[np.ndarray, " subjects"]
    explained: Estimate
    unexplained: Estimate


def split(before: Sums, after: Sums, subjects: Subjects, fit: Weights) -> Split:
    moved, topics = after.means - before.means, subjects.topics
    by_tone = moved * fit.coefficients[subjects.parent]
    values = by_tone.sum(1)
    *of_means, of_together, of_residual = before.variances + after.variances
    blocks = fit.covariance.reshape(topics, 2, topics, 2)[subjects.parent, :, subjects.parent]
    of_weights = np.einsum("si,sij,sj->s", moved, blocks, moved)
    margins = Z * np.sqrt(of_means + of_weights)
    passes = np.abs(values) > np.maximum(subjects.thresholds * np.sqrt(np.maximum(of_means, of_weights)), margins)
    explained, of_all_weights = values[:topics].sum(), moved[:topics].ravel() @ fit.covariance @ moved[:topics].ravel()
    coding = Z * CHANGE_ERROR * np.linalg.norm(values[:topics])
    left = float(after.score - before.score - explained)
    margin = float(np.hypot(Z * np.sqrt(of_residual + of_all_weights), coding))
    return Split(
        [_part(value, own, Z * CHANGE_ERROR * abs(value)) for value, own in zip(values, margins, strict=True)],
        by_tone,
        passes,
        _part(explained, Z * np.sqrt(of_together + of_all_weights), coding),
        {"value": left, "low": left - margin, "high": left + margin},
    )


def _part(value: float, sampling: float, coding: float) -> Estimate:
    """Wrong topics and tones make a part too large or too small by some factor, and cannot turn its sign.

    So their margin widens the interval on both sides, and only the sample's can carry it over zero.
    """
    size = abs(value)
    near = (size - sampling) * (size / (size + coding) if size > sampling else 1)
    low, high = sorted(float(np.copysign(1, value) * end) + 0.0 for end in (near, size + np.hypot(sampling, coding)))
    return {"value": float(value) + 0.0, "low": low, "high": high}
