"""The sums from which the report's script compares any two periods or groups, with nobody's row among them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.comparison import trend
from hintjax.analysis.comparison.compare import strata_of
from hintjax.analysis.comparison.mix import every_mix, kinds_of_people
from hintjax.analysis.comparison.parts import Rows, Subjects, Sums, Weights, fit_weights
from hintjax.analysis.comparison.records import Mix, Period
from hintjax.analysis.groups import LEAST, grouping
from hintjax.analysis.mentions import Mentions
from hintjax.data.targets import nps
from hintjax.data.targets.metrics import Estimate


class Tally(NamedTuple):
    """One period or group. `counts` has how many of its documents criticise each subject, and praise it."""

    name: str
    documents: int
    unscored: int
    score: Estimate
    sums: Sums
    counts: Float[np.ndarray, "subjects 2"]


class Cut(NamedTuple):
    """One column's periods or groups. `first` has the places of the two to start from."""

    by: str
    column: str
    is_time: bool
    tallies: list[Tally]
    first: tuple[int, int]
    weights: Weights
    mixes: dict[tuple[int, int], Mix]
    trend: list[Period]


def cuts(mentions: Mentions, subjects: Subjects, by: Sequence[str]) -> Iterator[Cut]:
    """One for each of `by` that has two groups of at least `LEAST` scores."""
    rows = Rows.of(mentions, subjects)
    if np.isnan(rows.scores).all():
        return
    every_kind = kinds_of_people(mentions.columns, rows.scores, None)
    for name in by:
        every = grouping(mentions.columns, name)
        groups = trend.scored_groups(mentions, every)
        kept = np.arange(len(groups.values)) < groups.dated if groups.period else groups.members.sum(0) >= LEAST
        if kept.sum() < 2 or every.column == nps.COLUMN:
            continue
        names, members = list(itertools.compress(groups.values, kept)), groups.members.T[kept]
        fit = fit_weights(rows, subjects.topics, strata_of(mentions.columns, every.column))
        sizes = dict(zip(every.values, every.members.sum(0).tolist(), strict=True))
        tallies = []
        for value, own in zip(names, members, strict=True):
            documents, score = int(own.sum()), trend.mean_score(mentions.target, rows.scores[own])
            sums, counts = Sums.of(rows, own, subjects, fit), rows.counted[own, :, :2].sum(0)
            tallies.append(Tally(value, documents, max(sizes.get(value, 0) - documents, 0), score, sums, counts))
        kinds = [one for one in every_kind if one.column != every.column]
        mixes = every_mix(kinds, [[one.cells(rows.scores, own) for one in kinds] for own in members])
        periods = trend.score_over_time(mentions, name) if every.period else []
        full = [place for place, period in enumerate(periods) if period["full"]]
        before, after = (full if len(full) >= 2 else range(len(periods)))[-2:] or (0, 1)
        yield Cut(name, every.column, bool(every.period), tallies, (before, after), fit, mixes, periods)
