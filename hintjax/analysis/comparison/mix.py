"""Whether the score moved because different people answered, while each kind of person scored as before.

`within` is the mean of the groups' own changes, each weighted by its precision. The rest of the change is the mix.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import stats

from hintjax.analysis.comparison.records import Mix
from hintjax.analysis.costs import Z
from hintjax.analysis.groups import BLANK, LEAST, Columns, folded, grouping
from hintjax.data.columns import dates
from hintjax.data.targets import nps
from hintjax.data.targets.metrics import Estimate
from hintjax.data.targets.order import better_classes
from hintjax.errors import InputError

_LEADS, _WORTH_SAYING = 0.5, 0.2  # of the change
# A column restates the score if it accounts for this much of its variance. Less will do for the answers on a scale.
_RESTATES, _ANSWER_RESTATES = 0.7, 0.15


class Kinds(NamedTuple):
    """A column that sorts people into kinds, one each."""

    column: str
    values: list[str]
    members: Bool[np.ndarray, "documents kinds"]

    def cells(self, scores: Float[np.ndarray, " documents"], chosen: np.ndarray) -> Float[np.ndarray, "3 kinds"]:
        """Each kind's count, sum of scores and sum of squares, among the chosen documents."""
        return scores[chosen] ** np.arange(3)[:, None] @ self.members[chosen]


def kinds_of_people(columns: Columns, scores: Float[np.ndarray, " documents"], but: str | None) -> list[Kinds]:
    """The columns whose mix can be a reason. One that restates the score, as "recommends" does, is no reason."""
    found, scored = [], ~np.isnan(scores)
    for name, cells in columns.items():
        if name in (but, nps.COLUMN) or dates.holds_dates(name, cells):
            continue
        try:
            groups = folded(grouping(columns, name))
        except InputError:  # too many different values to be kinds of people
            continue
        kinds = Kinds(name, groups.values, groups.members)
        if (groups.members.sum(1) == 1).all() and not _restates(kinds, scores, scored):
            found.append(kinds)
    return found


def mix_of(kinds: Sequence[Kinds], before: Sequence[np.ndarray], after: Sequence[np.ndarray]) -> Mix | None:
    """The column whose mix accounts for most of the change, if any stands out. Each side has each column's `cells`."""
    threshold = stats.norm.isf(0.025 / max(len(kinds), 1))
    found = filter(None, (_mix(*one, threshold) for one in zip(kinds, before, after, strict=True)))
    return max(found, key=lambda mix: abs(mix["change"]["value"]), default=None)


def _restates(kinds: Kinds, scores: np.ndarray, scored: np.ndarray) -> bool:
    counts, sums, squares = kinds.cells(scores - scores[scored].mean(), scored)
    answers = tuple(value for value in kinds.values if value != BLANK)
    is_scale = sum(better_classes(pair, None) is not None for pair in itertools.pairwise(answers))
    is_answer = is_scale > (len(answers) - 1) / 2 and not any(" to " in value for value in answers)  # bands are not
    limit = _ANSWER_RESTATES if is_answer else _RESTATES
    return bool(np.sum(sums**2 / np.maximum(counts, 1)) > limit * squares.sum())


def _mix(kinds: Kinds, before: np.ndarray, after: np.ndarray, threshold: float) -> Mix | None:
    counts, sums, squares = np.stack([before, after], 1)
    means, sizes, pooled = sums / np.maximum(counts, 1), counts.sum(1), np.maximum(counts.sum(0), 1)
    precisions, freedom = counts.prod(0) / pooled, counts.sum() - np.count_nonzero(counts)
    if precisions.sum() < LEAST / 4 or freedom < 1:  # hardly any kind is on both sides, so nothing is like for like
        return None
    whole = float(np.diff(sums.sum(1) / sizes)[0])
    within = float(precisions @ (means[1] - means[0]) / precisions.sum())
    levels = (sums.sum(0) - within * counts[1]) / pooled
    levels -= levels @ counts.sum(0) / sizes.sum()
    noise, per_document = max((squares - sums * means).sum() / freedom, 0), np.sum(1 / sizes)
    of_shares = levels**2 @ counts.sum(0) / sizes.sum() * per_document
    error = np.sqrt(of_shares + noise * max(1 / precisions.sum() - per_document, 0))
    mix, shares = whole - within, counts / sizes[:, None]
    if abs(mix) <= threshold * error or mix * np.sign(whole) < _WORTH_SAYING * abs(whole):
        return None
    pushes = np.where(shares[1] > shares[0], (shares[1] - shares[0]) * levels * np.sign(whole), -np.inf)
    pushes[(counts[1] < LEAST) | (sizes.sum() - pooled < LEAST)] = -np.inf
    if pushes[group := int(pushes.argmax())] <= 0:
        return None
    like_for_like = _estimate(within, np.sqrt(noise / precisions.sum()))
    return Mix(
        column=kinds.column,
        group=kinds.values[group],
        before=float(shares[0, group]),
        after=float(shares[1, group]),
        gap=float(levels[group] * sizes.sum() / (sizes.sum() - pooled[group])),
        change=_estimate(mix, error),
        within=like_for_like,
        held=like_for_like["low"] <= 0 <= like_for_like["high"],
        leads=abs(mix) >= _LEADS * abs(whole),
    )


def _estimate(value: float, error: float) -> Estimate:
    return {"value": value, "low": value - Z * float(error), "high": value + Z * float(error)}
