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
    threshold = _threshold(kinds)
    found = filter(None, (_mix(*one, threshold) for one in zip(kinds, before, after, strict=True)))
    return max(found, key=lambda mix: abs(mix["change"]["value"]), default=None)


def every_mix(kinds: Sequence[Kinds], sides: Sequence[Sequence[np.ndarray]]) -> dict[tuple[int, int], Mix]:
    """`mix_of` for every two of the `sides` that have one, by their places."""
    stacks, threshold, found = [np.array(cells) for cells in zip(*sides, strict=True)], _threshold(kinds), {}
    for before, own in enumerate(sides):
        flags = [_figures(cells, stack, threshold).stands_out for cells, stack in zip(own, stacks, strict=True)]
        for after in np.flatnonzero(np.any(flags, axis=0)).tolist():
            if mix := mix_of(kinds, own, sides[after]):
                found[before, after] = mix
    return found


def _restates(kinds: Kinds, scores: np.ndarray, scored: np.ndarray) -> bool:
    counts, sums, squares = kinds.cells(scores - scores[scored].mean(), scored)
    answers = tuple(value for value in kinds.values if value != BLANK)
    is_scale = sum(better_classes(pair, None) is not None for pair in itertools.pairwise(answers))
    is_answer = is_scale > (len(answers) - 1) / 2 and not any(" to " in value for value in answers)  # bands are not
    limit = _ANSWER_RESTATES if is_answer else _RESTATES
    return bool(np.sum(sums**2 / np.maximum(counts, 1)) > limit * squares.sum())


class _Figures(NamedTuple):
    """Of any number of pairs of sides. `levels` are the kinds' scores less the mean, with the sides' gap taken out."""

    whole: Float[np.ndarray, "*pairs"]
    within: Float[np.ndarray, "*pairs"]
    within_error: Float[np.ndarray, "*pairs"]
    mix_error: Float[np.ndarray, "*pairs"]
    levels: Float[np.ndarray, "*pairs kinds"]
    stands_out: Bool[np.ndarray, "*pairs"]


def _figures(before: np.ndarray, after: np.ndarray, threshold: float) -> _Figures:
    """Each side has `cells`, or a stack of them."""
    counts, sums, squares = np.moveaxis(np.stack(np.broadcast_arrays(before, after)), -2, 0)
    means, sizes, pooled = sums / np.maximum(counts, 1), counts.sum(-1), counts.sum(0)
    precisions = counts.prod(0) / np.maximum(pooled, 1)
    precision, freedom = np.maximum(precisions.sum(-1), 1e-9), np.maximum(counts - 1, 0).sum((0, -1))
    whole = sums[1].sum(-1) / sizes[1] - sums[0].sum(-1) / sizes[0]
    within = np.vecdot(precisions, means[1] - means[0]) / precision
    levels = (sums.sum(0) - within[..., None] * counts[1]) / np.maximum(pooled, 1)
    levels -= (np.vecdot(levels, pooled) / sizes.sum(0))[..., None]
    noise, per_document = np.abs((squares - sums * means).sum((0, -1))) / np.maximum(freedom, 1), (1 / sizes).sum(0)
    of_shares = np.vecdot(levels**2, pooled) / sizes.sum(0) * per_document
    error, mix = np.sqrt(of_shares + noise * np.maximum(1 / precision - per_document, 0)), whole - within
    is_like_for_like = precision >= LEAST / 2  # as if at least one kind had `LEAST` documents on each side
    stands_out = (
        is_like_for_like & (abs(mix) > threshold * error) & (mix * np.sign(whole) >= _WORTH_SAYING * abs(whole))
    )
    return _Figures(whole, within, np.sqrt(noise / precision), error, levels, stands_out)


def _mix(kinds: Kinds, before: np.ndarray, after: np.ndarray, threshold: float) -> Mix | None:
    if not (found := _figures(before, after, threshold)).stands_out:
        return None
    counts, whole, within = np.stack([before[0], after[0]]), float(found.whole), float(found.within)
    shares, others = counts / counts.sum(1, keepdims=True), counts.sum() - counts.sum(0)
    pushes = np.maximum(shares[1] - shares[0], 0) * found.levels * np.sign(whole)
    pushes[(counts[1] < LEAST) | (others < LEAST)] = 0
    if pushes[group := int(pushes.argmax())] <= 0:
        return None
    like_for_like = _estimate(within, found.within_error)
    return Mix(
        column=kinds.column,
        group=kinds.values[group],
        before=float(shares[0, group]),
        after=float(shares[1, group]),
        gap=float(found.levels[group] * counts.sum() / others[group]),
        change=_estimate(whole - within, found.mix_error),
        within=like_for_like,
        held=like_for_like["low"] <= 0 <= like_for_like["high"],
        leads=abs(whole - within) >= _LEADS * abs(whole),
    )


def _threshold(kinds: Sequence[Kinds]) -> float:
    return float(stats.norm.isf(0.025 / max(len(kinds), 1)))


def _estimate(value: float, error: np.ndarray) -> Estimate:
    return {"value": value, "low": value - Z * float(error), "high": value + Z * float(error)}
