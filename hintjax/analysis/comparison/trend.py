"""The mean score with its interval, for any documents and over time."""

import datetime
import itertools

import numpy as np
from jaxtyping import Float
from scipy import stats

from hintjax.analysis.comparison.records import Period
from hintjax.analysis.groups import LEAST, Grouping, folded, grouping, usual_groupings
from hintjax.analysis.mentions import Mentions, Table
from hintjax.data.columns import dates
from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Estimate, share

_RECENT_DATES = 20  # the gaps between these say how long the table can go without a row


def scores_of(table: Table) -> Float[np.ndarray, " documents"]:
    """Each document's score in the label's own units. NaN where it has none, or where labels have no good end."""
    if table.target.better is None:
        return np.full(len(table), np.nan)
    return good_way(table.target) * table.target.outcome(table.labels)


def good_way(target: Target) -> int:
    """-1 on a scale whose lowest rating is the best, and otherwise 1."""
    return -1 if target.better == (-1.0,) else 1


def mean_score(target: Target, scores: Float[np.ndarray, " documents"]) -> Estimate:
    """With Wilson's interval for a share of two classes, and otherwise Student's."""
    if target.in_shares and len(target.names) == 2:
        return share(int(scores.sum()), len(scores))
    mean, margin = float(scores.mean()), float(stats.t.isf(0.025, len(scores) - 1) * stats.sem(scores))
    return {"value": mean, "low": mean - margin, "high": mean + margin}


def difference(before: Estimate, after: Estimate) -> Estimate:
    """`after` less `before`, with their margins added in squares (Newcombe's method)."""
    value = after["value"] - before["value"]
    below = np.hypot(after["value"] - after["low"], before["high"] - before["value"])
    above = np.hypot(after["high"] - after["value"], before["value"] - before["low"])
    return {"value": value, "low": value - float(below), "high": value + float(above)}


def usual_time(mentions: Mentions) -> str | None:
    """The table's first column of dates with its usual period, as in "date:year"."""
    return next((by for by in usual_groupings(mentions.columns) if by not in mentions.columns), None)


def scored_groups(mentions: Mentions, groups: Grouping) -> Grouping:
    """The groups of those who have a score, if any do, with the small ones folded together."""
    scored = ~np.isnan(scores_of(mentions))
    members = groups.members & scored[:, None] if scored.any() else groups.members
    filled = np.flatnonzero(members.any(0))
    return folded(groups._replace(values=[groups.values[place] for place in filled], members=members[:, filled]))


def score_over_time(mentions: Mentions, by: str | None = None) -> list[Period]:
    """The score in each period of `by`, or of the usual dates. Empty where there are no dates or no scores.

    A period of under `LEAST` scores is left out, or joined to the nearest, as `folded` does.
    """
    by, scores = by or usual_time(mentions), scores_of(mentions)
    if by is None or np.isnan(scores).all():
        return []
    every = grouping(mentions.columns, by)
    groups, unfinished = scored_groups(mentions, every), _unfinished(mentions, every)
    return [
        Period(
            name=name,
            documents=int(own.sum()),
            score=mean_score(mentions.target, scores[own]),
            full=name.split()[0] != unfinished,
        )
        for name, own in zip(groups.values[: groups.dated], groups.members.T, strict=False)
    ]


def last_full_periods(mentions: Mentions, by: str | None = None) -> tuple[str, str] | None:
    """The last two periods that are over and large enough, or failing that the last two that are large enough."""
    if not (by := by or usual_time(mentions)):
        return None
    groups, scored = grouping(mentions.columns, by), ~np.isnan(scores_of(mentions))
    sizes = (groups.members[scored] if scored.any() else groups.members).sum(0)
    large = [name for name, size in zip(groups.values[: groups.dated], sizes, strict=False) if size >= LEAST]
    unfinished = _unfinished(mentions, groups) if large else None
    full = [name for name in large if name != unfinished]
    chosen = full if len(full) >= 2 else large
    return (chosen[-2], chosen[-1]) if len(chosen) >= 2 else None


def _unfinished(mentions: Mentions, groups: Grouping) -> str | None:
    """The last period, if the table's next row would still have been due in it."""
    if not groups.period:
        return None
    cells, period = mentions.columns[groups.column], dates.PERIODS[groups.period]
    days = sorted(set(filter(None, dates.read_dates(cells, dates.possible_orders(cells)[0]))))[-_RECENT_DATES:]
    gap = max((later - earlier for earlier, later in itertools.pairwise(days)), default=datetime.timedelta(0))
    is_wave = days[-1].day == 1 and gap.days >= 28  # a month or a year by itself is read as its first day
    due = days[-1] + gap + datetime.timedelta(3 * is_wave)
    return period(days[-1]) if period(due) == period(days[-1]) else None
