"""Why the score moved: the page of `hintjax change`, and the data of the report's section."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from hintjax.analysis.comparison.parts import Subjects
from hintjax.analysis.comparison.records import Comparison
from hintjax.analysis.comparison.tallies import Cut, cuts
from hintjax.analysis.comparison.trend import good_way
from hintjax.analysis.costs import CHANGE_ERROR, Z
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.data.targets import Target
from hintjax.report.change import wording
from hintjax.report.page.render import render
from hintjax.report.sharing import Quotes


def change_page(found: Comparison, target: Target, quotes: Quotes) -> Iterator[str]:
    """One comparison, which is masked already. Its script only draws."""
    words, bars = wording.worded(found, target), [bar._asdict() for bar in wording.waterfall(found, target)]
    holds = wording.HOLDS["none" if quotes == "none" else "few"]
    return render("change.html", words=words, holds=holds, change=_voice(target) | {"found": found, "bars": bars})


def change_data(topics: Sequence[Topic], mentions: Mentions) -> dict[str, Any] | None:
    """What the report's script needs to compare any two periods or groups. None where there is nothing to compare."""
    subjects = Subjects.of(topics)
    found = sorted(cuts(mentions, subjects, list(topics[0]["by"])), key=lambda cut: not cut.is_time)
    if not found or not subjects.topics:
        return None
    listed = []
    for heading, parent, threshold in zip(subjects.headings, subjects.parent, subjects.thresholds, strict=True):
        corrections = cast(Topic, heading).get("corrections", {})
        ratios = [corrections[kind]["ratio"] if kind in corrections else 1 for kind in ("criticised", "praised")]
        named = {"topic": heading["topic"], "mixed": heading.get("mixed", False)}
        listed.append(named | {"parent": int(parent), "threshold": float(threshold), "ratios": ratios})
    limits = {"causes": wording.MOST_CAUSES, "bars": wording.MOST_BARS, "naming": wording.WORTH_NAMING}
    return _voice(mentions.target) | {
        "subjects": listed,
        "topics": subjects.topics,
        "cuts": list(map(_cut, found)),
        "z": Z,
        "coding": CHANGE_ERROR,
        "limits": limits,
        "phrases": wording.PHRASES,
    }


def _voice(target: Target) -> dict[str, Any]:
    voice = wording.Voice.of("time", target)
    names = wording.SHARE_NAMES | {"others": wording.OTHER_TOPICS, "unexplained": wording.UNEXPLAINED}
    return {
        "units": dataclasses.asdict(voice.units) | {"suffix": voice.suffix, "good": good_way(target)},
        "names": names,
    }


def _cut(cut: Cut) -> dict[str, Any]:
    groups = [
        {"name": one.name, "documents": one.documents, "unscored": one.unscored, "score": one.score}
        | {"means": _short(one.sums.means), "variances": _short(one.sums.variances), "counts": one.counts.tolist()}
        for one in cut.tallies
    ]
    return {
        "by": cut.by,
        "column": cut.column,
        "kind": "time" if cut.is_time else "group",
        "groups": groups,
        "first": cut.first,
        "coefficients": _short(cut.weights.coefficients),
        "covariance": _short(cut.weights.covariance),
        "mixes": {f"{before},{after}": mix for (before, after), mix in cut.mixes.items()},
        "trend": cut.trend,
    }


def _short(values: np.ndarray) -> list[Any]:
    """Seven digits, which halves the page's share of them."""
    return np.char.mod("%.7g", values).astype(float).tolist()
