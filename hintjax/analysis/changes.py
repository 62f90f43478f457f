"""The notable changes in how many raise a topic: over time, and between groups."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import stats

from hintjax.analysis.groups import BLANK, OTHER, SMALL, Grouping, folded, grouping
from hintjax.analysis.intervals import corrected, p_values, significant
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.analysis.sides import goodness
from hintjax.data.targets.metrics import Estimate, share

OTHER_TIMES = "other times"
_RESTATES = 0.3
_LEAST_RATIO, _LEAST_STEP = 1.2, 0.01  # in a large table, differences that nobody cares for are certain too


class Side(TypedDict):
    """Some of a column's groups, taken together."""

    name: str
    values: list[str]
    documents: int
    reach: Estimate


class Change(TypedDict):
    """`after` is the later time, or the period or group that stands out. `before` is the rest.

    `among` names the documents that were compared, where those are not all.
    """

    topic: int
    by: str
    kind: Literal["time", "group"]
    among: str | None
    before: Side
    after: Side
    column: str


class Population(NamedTuple):
    name: str | None
    members: Bool[np.ndarray, " documents"]


def changes(topics: Sequence[Topic], mentions: Mentions) -> list[Change]:
    """At most one for each topic and each of its `by`, the most notable first.

    Two kinds surprise nobody and come last: those of a column that restates the label, as "recommends" does a rating,
    and those of a topic that is named for one of the column's groups.
    """
    found: list[Change] = []
    obvious: list[Change] = []
    for by in topics[0].get("by", ()) if topics else ():
        groups = folded(grouping(mentions.columns, by))
        if groups.period:
            found += _over_time(topics, mentions, by, groups)
            continue
        restates = _restates_label(mentions, groups)
        for topic in topics:
            expected = restates or any(_words(topic["name"]) <= _words(value) for value in groups.values)
            (obvious if expected else found).extend(_between_groups(topic, mentions, by, groups))
    return sorted(found, key=_precedence) + sorted(obvious, key=_precedence)


def _words(name: str) -> set[str]:
    return set(name.casefold().split())


def _restates_label(mentions: Mentions, groups: Grouping) -> bool:
    """Whether the groups' means account for much of the predictions' variance."""
    centred = mentions.predictions - mentions.predictions.mean(0)
    explained = sum(np.sum(centred[own].sum(0) ** 2) / own.sum() for own in groups.members.T)
    return bool(explained > _RESTATES * np.sum(centred**2))


def _precedence(change: Change) -> tuple[bool, bool, bool, float]:
    """Rises first, then what lasts before a peak that is over, then those among the unhappy, then the largest."""
    step = _step(change["before"], change["after"])
    return step < 0, change["before"]["name"] == OTHER_TIMES, not change["among"], -abs(step)


def _between_groups(topic: Topic, mentions: Mentions, by: str, groups: Grouping) -> Iterator[Change]:
    raising = np.unique(mentions.document[mentions.of(topic["topic"])])
    counts, sizes = groups.members[raising].sum(0), groups.members.sum(0)
    pairs = []
    for place in [place for place, one in enumerate(topic["by"][by]) if one["differs"] and not one["small"]]:
        own = np.arange(len(sizes)) == place
        others = len(mentions) - int(sizes[place])  # not the sum of the other groups, which may overlap
        values, reach = itertools.compress(groups.values, ~own), _reach(topic, len(raising) - counts[place], others)
        rest = Side(name="the rest", values=list(values), documents=others, reach=reach)
        pairs.append((rest, _side(topic, None, groups, own, counts, sizes)))
    higher = [pair for pair in pairs if _step(*pair) > 0 and _notable(*pair) and pair[1]["name"] != BLANK]
    if higher:
        rest, one = max(higher, key=lambda pair: _step(*pair))
        yield Change(
            topic=topic["topic"], by=by, column=groups.column, kind="group", among=None, before=rest, after=one
        )


def _over_time(topics: Sequence[Topic], mentions: Mentions, by: str, groups: Grouping) -> Iterator[Change]:
    """Tries each period as a turning point and as a peak. Every try of every topic counts as a comparison."""
    periods = groups.dated
    if periods < 2:
        return
    place = np.arange(periods)
    tries = np.vstack([place > place[:-1, None], np.eye(periods, dtype=bool)[1:-1]])
    compared = populations(mentions)
    raising = [np.unique(mentions.document[mentions.of(topic["topic"])]) for topic in topics]
    tallies = [_tally(groups, periods, population, raising) for population in compared]
    p = np.array([_p_values(tries, *tally) for tally in tallies])
    passed = significant(p)
    for number, topic in enumerate(topics):
        for which, (population, (counts, sizes)) in enumerate(zip(compared, tallies, strict=True)):
            certain = tries[passed[which, number]]
            if not len(certain):
                continue
            best = certain[_departures(certain, counts[number], sizes).argmax()]
            before = _side(topic, None if best[-1] else OTHER_TIMES, groups, ~best, counts[number], sizes)
            after = _side(topic, None, groups, best, counts[number], sizes)
            if _notable(before, after):
                among = population.name
                yield Change(
                    topic=topic["topic"],
                    by=by,
                    column=groups.column,
                    kind="time",
                    among=among,
                    before=before,
                    after=after,
                )
                break


def populations(mentions: Mentions) -> list[Population]:
    """The unhappy come first: when more people are unhappy every complaint grows, which says nothing of why."""
    target, everyone = mentions.target, Population(None, np.ones(len(mentions), bool))
    if target.better is None:
        return [everyone]
    outcomes = target.matrix(target.decide(mentions.predictions))
    labelled = target.labelled(mentions.labels)
    outcomes[labelled] = target.matrix(mentions.labels[labelled])
    unhappy = goodness(target, outcomes) < 0.5
    if unhappy.all() or not unhappy.any():
        return [everyone]
    if target.in_shares:
        worse = [f"“{name}”" for name, place in zip(target.names, target.better, strict=True) if place < 0.5]
        name = f"the {' or '.join(worse)} documents"
    elif target.kind == "nps":
        name = "the detractors"
    elif target.better[0] < 0:
        name = f"ratings of {outcomes[unhappy].min():g} or more"
    else:
        name = f"ratings of {outcomes[unhappy].max():g} or less"
    return [Population(name, unhappy), everyone]


def _tally(
    groups: Grouping, periods: int, population: Population, raising: list[np.ndarray]
) -> tuple[Int[np.ndarray, "topics periods"], Int[np.ndarray, " periods"]]:
    """How many of the population raise each topic in each period, and how many there are."""

    def in_periods(documents: np.ndarray) -> np.ndarray:
        return groups.members[documents, :periods].sum(0)

    counts = [in_periods(documents[population.members[documents]]) for documents in raising]
    return np.array(counts), in_periods(population.members)


def _p_values(
    tries: Bool[np.ndarray, "tries periods"],
    counts: Int[np.ndarray, "topics periods"],
    sizes: Int[np.ndarray, " periods"],
) -> np.ndarray:
    inside, documents = tries @ sizes, int(sizes.sum())
    p = p_values(counts @ tries.T, inside[None], counts.sum(1, keepdims=True), documents)
    return np.where(np.minimum(inside, documents - inside) >= SMALL, p, 1)


def _departures(
    tries: Bool[np.ndarray, "tries periods"], counts: Int[np.ndarray, " periods"], sizes: Int[np.ndarray, " periods"]
) -> Float[np.ndarray, " tries"]:
    """Minus the log chance of each try's count. It ranks where p-values cannot: in a large table many are 0.0."""
    return -stats.hypergeom.logpmf(tries @ counts, sizes.sum(), counts.sum(), tries @ sizes)


def _side(
    topic: Topic, name: str | None, groups: Grouping, chosen: np.ndarray, counts: np.ndarray, sizes: np.ndarray
) -> Side:
    values = list(itertools.compress(groups.values, chosen & (sizes > 0)))
    ends = [value.removesuffix(f" + {OTHER}") for value in (values[0], values[-1])]
    span = values[0] if len(values) == 1 else " to ".join(ends)
    documents = int(sizes[chosen].sum())
    reach = _reach(topic, counts[chosen].sum(), documents)
    return {"name": name or span, "values": values, "documents": documents, "reach": reach}


def _reach(topic: Topic, count: int, documents: int) -> Estimate:
    counted, correction = share(int(count), documents), topic.get("corrections", {}).get("reach")
    return corrected(counted, correction) if correction else counted


def _step(before: Side, after: Side) -> float:
    return after["reach"]["value"] - before["reach"]["value"]


def _notable(before: Side, after: Side) -> bool:
    lower, higher = sorted(side["reach"]["value"] for side in (before, after))
    return higher >= max(lower * _LEAST_RATIO, lower + _LEAST_STEP) and before["documents"] >= SMALL
