"""What each topic's complaints cost and its praise gains, by a regression of the real scores on the mentions.

With X the documents-by-(2 x topics) `mention_matrix` and y the scores, both centred:

    A = X'X + P                         P draws each coefficient toward the mean of those of its tone
    b = A⁻¹ X'y
    Cov(b) = A⁻¹ (X' diag(v) X + s² P) A⁻¹

where s² is the mean squared leave-one-out residual, and v is each document's own, or s² if that is more.
`cost_each` is -b for criticism, and `cost` is that times the column's mean. These are associations, not experiments.
"""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np
from jaxtyping import Float
from scipy import stats

from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.data.targets.metrics import Estimate

SHRINKAGE = 4.0  # a topic's coefficient starts as if this many documents had shown it to be the common one
COMMON_SHRINKAGE = 0.1  # and the common one toward zero, so that a tone that nobody uses has a coefficient
# What wrong topics and tones add, as standard errors. benchmarks/costs.py counts the planted figures that they hold.
CODING_ERROR = 0.3  # of a coefficient
MISFILING_ERROR = 0.35  # of the mean topic's cost: complaints are filed under the wrong topic, even one that has none
RANKING_ERROR = 0.15  # in place of both, to compare topics
CHANGE_ERROR = 0.7  # of a topic's part in a change, of which missed mentions hide about half
FEWEST_DOCUMENTS = 10
Z = 1.96
_LEAST_MENTION = 0.01  # or every document would mention every topic a little, and the page would have to hold that


def mention_matrix(mentions: Mentions, topics: Sequence[int]) -> Float[np.ndarray, "documents columns"]:
    """Returns how surely each document criticises each of these topics, and then how surely it praises each.

    That is the largest P(topic) x P(tone) among its clauses. Leave verdicts out of `topics`: "Never again" is the
    score in words, and would take the cost away from its causes.
    """
    matrix, chances = np.zeros((len(mentions), 2, len(topics))), mentions.chances[:, list(topics)].tocoo()
    for side, tone in enumerate((CRITICISM, PRAISE)):
        place = mentions.document[chances.row], side, chances.col
        np.maximum.at(matrix, place, chances.data * mentions.tones[chances.row, tone])
    return np.where(matrix >= _LEAST_MENTION, matrix, 0).reshape(len(mentions), -1)


def costs_of(mentions: Mentions, topics: Sequence[int], trained: Mentions | None = None) -> "Costs | None":
    """Returns the regression over those who wrote, or None where outcomes have no good end.

    Where too few documents have a score, it is that of the `trained` table, or else of the model's predictions.
    """
    if mentions.target.better is None:
        return None
    for table in filter(None, (mentions, trained)):
        scores = np.where(table.wrote, table.target.outcome(table.labels), np.nan)
        if costs := fit_costs(mention_matrix(table, topics), scores):
            return costs
    scores = np.where(mentions.wrote, mentions.predictions @ np.array(mentions.target.better), np.nan)
    return fit_costs(mention_matrix(mentions, topics), scores, fewest=3)


@dataclasses.dataclass(frozen=True)
class Costs:
    """The fitted regression. Its columns are those of `mention_matrix`.

    Attributes:
        coefficients: The change in a document's score with each mention.
        covariance: Theirs, from the sample of documents alone.
        means: Each column's mean, over the documents that costs are counted in.
        mean_covariance: That of the means.
    """

    coefficients: Float[np.ndarray, " columns"]
    covariance: Float[np.ndarray, "columns columns"]
    means: Float[np.ndarray, " columns"]
    mean_covariance: Float[np.ndarray, "columns columns"]

    def over(self, matrix: Float[np.ndarray, "documents columns"]) -> "Costs":
        """Returns the costs among these documents, taking a mention to cost them what it costs everyone."""
        centred, count = matrix - matrix.mean(0), len(matrix)
        spread = centred.T @ centred / (count * max(count - 1, 1))
        return dataclasses.replace(self, means=matrix.mean(0), mean_covariance=spread)

    def widened(self, error: float = CODING_ERROR) -> Float[np.ndarray, "columns columns"]:
        """Returns `covariance` with what wrong topics and tones add to it, which more documents do not lessen."""
        return self.covariance + np.diag((error * self.coefficients) ** 2)

    @property
    def cost_each(self) -> list[Estimate]:
        """How much lower a document scores for criticising the topic."""
        return _figures(-self.coefficients, self.widened(), self._criticism)

    @property
    def gain_each(self) -> list[Estimate]:
        """How much higher a document scores for praising the topic."""
        return _figures(self.coefficients, self.widened(), self._praise)

    @property
    def cost(self) -> list[Estimate]:
        """How much higher the mean score would be without the topic's complaints."""
        return _figures(-self.coefficients * self.means, self._total_covariance() + self._misfiled(), self._criticism)

    @property
    def gain(self) -> list[Estimate]:
        """How much lower the mean score would be without the topic's praise."""
        return _figures(self.coefficients * self.means, self._total_covariance() + self._misfiled(), self._praise)

    def costliest(self, mixed: Collection[int] = ()) -> list[int]:
        """Returns the places of the costliest topic and then of those that cost about the same, or nothing.

        The first is named only if its cost stands out from chance by Bonferroni's correction, and its interval is
        above zero. The `mixed` places are catch-alls, which tell a manager nothing and are passed over.
        """
        own = self._criticism
        cost = -(self.coefficients * self.means)[own]
        order = np.argsort(-cost, kind="stable")
        order = order[~np.isin(order, list(mixed))]
        if not len(order):
            return []
        leader = order[0]
        if not self.beyond_chance(len(order))[leader] or self.cost[leader]["low"] <= 0:
            return []
        covariance = self._total_covariance(RANKING_ERROR)
        gap_variance = covariance[leader, leader] + np.diag(covariance)[own] - 2 * covariance[leader, own]
        is_close = cost[leader] - cost <= Z * np.sqrt(np.maximum(gap_variance, 0))
        return order[is_close[order]].tolist()

    def beyond_chance(self, compared: int) -> list[bool]:
        """Returns whether each topic's criticism lowers the score by more than luck would, among so many topics."""
        errors = np.sqrt(np.diag(self.covariance))
        return (-self.coefficients > stats.norm.isf(0.025 / compared) * errors)[self._criticism].tolist()

    @property
    def _criticism(self) -> slice:
        return slice(0, len(self.means) // 2)

    @property
    def _praise(self) -> slice:
        return slice(len(self.means) // 2, len(self.means))

    def _misfiled(self) -> Float[np.ndarray, "columns columns"]:
        """Returns the covariance that topics' costs, and their gains, have from one another's mentions."""
        by_tone = (self.coefficients * self.means).reshape(2, -1)
        return np.diag(np.repeat(MISFILING_ERROR * by_tone.mean(1), by_tone.shape[1]) ** 2)

    def _total_covariance(self, error: float = CODING_ERROR) -> Float[np.ndarray, "columns columns"]:
        """Returns the covariance of the coefficients times the means, by the delta method."""
        of_coefficients = np.outer(self.means, self.means) * self.widened(error)
        return of_coefficients + np.outer(self.coefficients, self.coefficients) * self.mean_covariance


def fit_costs(
    matrix: Float[np.ndarray, "documents columns"],
    scores: Float[np.ndarray, " documents"],
    fewest: int = FEWEST_DOCUMENTS,
) -> Costs | None:
    """Returns the regression, or None if there are no topics or too few scores.

    Higher `scores` are better, and NaN is no score.
    """
    scored = ~np.isnan(scores)
    matrix, scores, topics = matrix[scored].astype(np.float64), scores[scored], matrix.shape[1] // 2
    if len(scores) < fewest or not topics:
        return None
    means = matrix.mean(0)
    x, y = matrix - means, scores - scores.mean()
    common = np.kron(np.eye(2), np.full((topics, topics), 1 / topics))
    penalty = SHRINKAGE * (np.eye(2 * topics) - common) + COMMON_SHRINKAGE / topics * common
    inverse = np.linalg.inv(x.T @ x + penalty)
    coefficients = inverse @ x.T @ y
    leverage = 1 / len(y) + np.sum(x @ inverse * x, axis=1)
    squares = ((y - x @ coefficients) / (1 - leverage)) ** 2
    variances = np.maximum(squares, squares.mean())  # or a few documents that happen to agree would look certain
    covariance = inverse @ (x.T * variances @ x + squares.mean() * penalty) @ inverse
    return Costs(coefficients, covariance, means, x.T @ x / (len(y) * (len(y) - 1)))


def _figures(values: np.ndarray, covariance: np.ndarray, columns: slice) -> list[Estimate]:
    pairs = zip(values[columns].tolist(), (Z * np.sqrt(np.diag(covariance)[columns])).tolist(), strict=True)
    return [{"value": value + 0.0, "low": value - margin, "high": value + margin} for value, margin in pairs]
