"""The slides of the score and of people: who answered, and which groups differ."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from hintjax.analysis.comparison import trend
from hintjax.analysis.comparison.records import Period
from hintjax.analysis.groups import LEAST, SMALL, Grouping, folded, grouping
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.data.targets import Target, nps
from hintjax.data.wording import counted
from hintjax.report.change.wording import Voice, capitalised
from hintjax.report.findings import Findings, WordedChange
from hintjax.report.slides.charts import (
    BLUE,
    DARK,
    INTERVALS,
    MOST_BARS,
    TEAL,
    Mark,
    Measure,
    bars,
    exact,
    line,
    pale,
    percentage,
)
from hintjax.report.slides.deck import Figure, Slide, charted
from hintjax.report.units import percent
from hintjax.text.masking import masked_all

_MOST_LEVELS, _SAID = 12, 2


def score_measure(target: Target) -> Measure:
    voice = Voice.of("time", target)
    return Measure(capitalised(voice.units.outcome), voice.units.scale, voice.units.decimals, voice.suffix)


def score_over_time(periods: Sequence[Period], target: Target) -> list[Figure]:
    """Nothing where there are too few periods for a line."""
    measure, marks = score_measure(target), [Mark(period["name"], period["score"]) for period in periods]
    if len(periods) < 2:
        return []
    unfinished = "" if periods[-1]["full"] else f" ({periods[-1]['name']} is not complete)"
    return [Figure(f"{measure.title} over time{unfinished}", partial(line, measure, marks))]


def who_answered(mentions: Mentions, groupings: Mapping[str, Grouping], found: Findings) -> Iterator[Slide]:
    """The score, how the labels are spread, and the sizes of the groups of one column."""
    labels, scores = _label_counts(mentions), trend.scores_of(mentions)
    scores, title = scores[~np.isnan(scores)], ""
    figures = [_counts("What they answered" if len(scores) else "The labels", labels, BLUE)] if labels else []
    if by := _telling(groupings, found) or next((by for by, one in groupings.items() if one.period), None):
        groups = folded(groupings[by])
        sizes = dict(zip(groups.values, groups.members.sum(0).tolist(), strict=True))
        largest = max(sizes, key=sizes.__getitem__)
        where = f"from {largest}" if largest in groups.values[: groups.dated] else f"in “{largest}” ({groups.column})"
        title = f"{percent(sizes[largest] / len(mentions))} of the {counted(len(mentions), 'document')} are {where}"
        sizes = dict(list(sizes.items())[-_MOST_LEVELS:]) if groups.period else sizes
        figures.append(_counts(f"Who answered, by {groups.column}", sizes, DARK, len(groups.values)))
    labelled = int(mentions.target.labelled(mentions.labels).sum()) if labels else 0
    if len(scores) > 1:
        voice, mean = Voice.of("time", mentions.target), trend.mean_score(mentions.target, scores)
        value, low, high = (voice.score(end) for end in (mean["value"], mean["low"], mean["high"]))
        title = f"{capitalised(voice.units.outcome)} is {value} ({low} to {high}), from {len(scores):,} answers"
    elif labels:
        name = max(labels, key=labels.__getitem__)
        title = f"{percent(labels[name] / labelled)} of {counted(labelled, 'document')} have the label “{name}”"
    text = [f"{mentions.wrote.sum():,} of the {len(mentions):,} wrote something."] * (not mentions.wrote.all())
    text += [f"{len(mentions) - labelled:,} gave no score or label."] * (0 < labelled < len(mentions))
    text += [note for note in found["notes"] if not note.startswith("Shares")]
    text.append("The figures describe those who answered, who may differ from those who did not.")
    if figures:
        note = "The range in brackets is a 95% interval." * (len(scores) > 1)
        yield charted(title, figures, " ".join(text), note, wide=True)


def groups_differ(
    mentions: Mentions, topics: Sequence[Topic], groupings: Mapping[str, Grouping], found: Findings
) -> Iterator[Slide]:
    """The clearest difference in what groups raise, beside their scores."""
    if not (by := _telling(groupings, found)):
        return
    changes, column = _differences(found), groupings[by].column
    title, figures = "The groups raise much the same topics, as far as this data can tell", []
    groups = folded(groupings[by])
    sizes = dict(zip(groups.values, groups.members.sum(0).tolist(), strict=True))
    marked = changes[0]["after"]["name"] if changes else None
    shown = set(sorted(sizes, key=lambda value: (value != marked, -sizes[value]))[:MOST_BARS])
    if changes:
        title, topic = changes[0]["sentence"], next(one for one in topics if one["topic"] == changes[0]["topic"])
        reach = {group["value"]: group["reach"] for group in topic["by"][by] if group["value"] in shown}
        marks = [Mark(name, one, TEAL if name == marked else pale(TEAL)) for name, one in reach.items()]
        heading = f"How many raise “{topic['name']}”, by {column}"
        figures.append(Figure(heading, partial(bars, percentage("Raised by"), _named_apart(marks))))
    figures += _scores_by(mentions, groupings[by], shown, marked)
    text = [change["sentence"] for change in changes[1 : 1 + _SAID]]
    text = text or [f"No {'other ' * bool(changes)}topic is clearly raised more by one group than by the rest."]
    note = f" The charts have {len(shown)} of the {len(sizes)} groups." * (len(shown) < len(sizes))
    note += f" Groups of under {SMALL} are too small to rank." * (min(sizes[value] for value in shown) < SMALL)
    if figures:
        yield charted(title, figures, text, INTERVALS + note, wide=True)


def _differences(found: Findings) -> list[WordedChange]:
    """One for each topic. That detractors complain is no difference between kinds of people."""
    changes = [one for one in found["changes"] if one["kind"] == "group" and one["column"] != nps.COLUMN]
    return [
        one for place, one in enumerate(changes) if all(one["topic"] != other["topic"] for other in changes[:place])
    ]


def _telling(groupings: Mapping[str, Grouping], found: Findings) -> str | None:
    """The `by` whose groups differ most notably, or else the first that has two groups."""
    kinds = [by for by, one in groupings.items() if not one.period and one.column != nps.COLUMN]
    kinds = [by for by in kinds if len(folded(groupings[by]).values) > 1]
    return next(iter([change["by"] for change in _differences(found)] + kinds), None)


def _scores_by(mentions: Mentions, groups: Grouping, shown: set[str], marked: str | None) -> list[Figure]:
    scores, groups = trend.scores_of(mentions), trend.scored_groups(mentions, groups)
    marks = [
        Mark(name, trend.mean_score(mentions.target, scores[own]), BLUE if marked in (name, None) else pale(BLUE))
        for name, own in zip(groups.values, groups.members.T, strict=True)
        if name in shown and np.isfinite(scores[own]).sum() >= LEAST
    ]
    if len(marks) < 2:
        return []
    measure = score_measure(mentions.target)
    return [Figure(f"{measure.title}, by {groups.column}", partial(bars, measure, _named_apart(marks)))]


def _label_counts(mentions: Mentions) -> dict[str, int]:
    """From the best label to the worst, or with no good end from the commonest. Many amounts go in bands."""
    target = mentions.target
    if not target.names or not (labelled := target.labelled(mentions.labels)).any():
        return {}
    if target.in_shares:
        counts = target.matrix(mentions.labels[labelled]).sum(0)
        order = np.argsort(-(counts if target.better is None else np.array(target.better)), kind="stable")
        return {target.names[place]: int(counts[place]) for place in order}
    answers = sorted(target.decode(mentions.labels[labelled]), reverse=trend.good_way(target) > 0)  # type: ignore[type-var]
    if target.kind == "nps":
        return collections.Counter(f"{nps.group_of(answer)}s".capitalize() for answer in answers)
    if len(set(answers)) <= _MOST_LEVELS:
        return collections.Counter(f"{answer:,.10g}" for answer in answers)
    bands = grouping({"rating": answers}, "rating")
    return dict(list(zip(bands.values, bands.members.sum(0).tolist(), strict=True))[:: -trend.good_way(target)])


def _counts(heading: str, counts: Mapping[str, int], colour: str, in_all: int | None = None) -> Figure:
    largest = set(sorted(counts, key=lambda name: -counts[name])[:_MOST_LEVELS])
    marks = [Mark(name, exact(count), colour) for name, count in counts.items() if name in largest]
    some = f"; {len(marks)} of {in_all or len(counts)} shown" * (len(marks) < (in_all or len(counts)))
    return Figure(f"{heading} (documents{some})", partial(bars, Measure("Documents"), _named_apart(marks)))


def _named_apart(marks: list[Mark]) -> list[Mark]:
    """Two groups' names may be masked alike."""
    names = masked_all([mark.name for mark in marks])
    return [mark._replace(name=name) for mark, name in zip(marks, names, strict=True)]
