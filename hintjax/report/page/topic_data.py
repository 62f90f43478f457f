"""The topics, their measures and the regression behind their costs, as the page's script gets them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hintjax.analysis import costs
from hintjax.analysis.estimates import levels
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.report.findings import has_enough
from hintjax.report.page.script_data import Measure, PageData, Regression, TopicData
from hintjax.report.tidy import both_levels
from hintjax.report.units import Units


def named_topics(topics: Sequence[Topic]) -> list[TopicData]:
    """Each topic and then its sub-topics, with as much as a document's card needs."""
    return [
        TopicData(
            id=one["topic"], name=one["name"], general=one.get("general", False), parent=parent and parent["topic"]
        )
        for one, parent in both_levels(topics)
    ]


def topic_data(topics: Sequence[Topic], mentions: Mentions, trained: Mentions | None) -> PageData:
    """`topics` have their estimates, with a `by` for each of the page's first facets."""
    units = Units.of(mentions.target)
    pairs = zip(named_topics(topics), both_levels(topics), strict=True)
    return {
        "units": {"name": units.name, "decimals": units.decimals, "outcome": units.outcome},
        "measures": _measures(mentions),
        "topics": [named | _details(topic, len(mentions), units.scale) for named, (topic, _) in pairs],
        "regressions": [one for level, _ in levels(topics) if (one := _regression(level, mentions, trained))],
    }


def _measures(mentions: Mentions) -> list[Measure]:
    shares = {"reach": "Raised by"} | (
        {"criticised": "Criticised by", "praised": "Praised by"} if mentions.has_tone else {}
    )
    amounts = {f"impact:{name}": f"Impact on “{name}”" for name in mentions.target.names}
    if mentions.target.better:
        amounts = {"cost": "Cost of the criticism", "gain": "Gain from the praise"}
    return [Measure(key=key, name=name, share=key in shares) for key, name in (shares | amounts).items()]


def _details(topic: Topic, documents: int, scale: float) -> TopicData:
    details = TopicData(mixed=topic.get("mixed", False), words=topic["words"], corrections=topic.get("corrections", {}))
    details["quotes"] = topic.get("examples_by_tone", {}) | {"any": topic["examples"]}
    details["enough"] = {"cost_each": has_enough(topic, "criticised", documents)}
    details["enough"]["gain_each"] = has_enough(topic, "praised", documents)
    figures: dict[str, Any] = {"": topic}
    for facet, groups in enumerate(topic.get("by", {}).values()):
        figures |= {f"{facet}:{value}": group for value, group in enumerate(groups)}
    details["differs"] = [key for key, one in figures.items() if one.get("differs")]
    details["exact"] = {} if "cost" in topic else {key: _impacts(one, scale) for key, one in figures.items()}
    return details


def _impacts(figures: Any, scale: float) -> dict[str, list[float]]:
    """From a topic's record or a group's."""
    return {
        f"impact:{name}": _rounded(scale * np.array([estimate["value"], estimate["low"], estimate["high"]]))
        for name, estimate in figures["impact"].items()
    }


def _regression(level: Sequence[Any], mentions: Mentions, trained: Mentions | None) -> Regression | None:
    """The one that `estimates` fitted to these topics."""
    causes = [topic for topic in level if not topic.get("general")]
    ids, scale = [topic["topic"] for topic in causes], Units.of(mentions.target).scale
    if (fitted := costs.costs_of(mentions, ids, trained)) is None:
        return None
    lost, earned = np.split(scale * fitted.coefficients, 2)
    variances = np.split(scale**2 * np.diag(fitted.covariance), 2)
    return {
        "topics": ids,
        "each": {"cost": _rounded(-lost), "gain": _rounded(earned)},
        "variances": {"cost": _rounded(variances[0]), "gain": _rounded(variances[1])},
        "covariance": [_rounded(scale**2 * line[: len(ids)]) for line in fitted.covariance[: len(ids)]],
        "beyond_chance": fitted.beyond_chance(max(sum(not topic.get("mixed") for topic in causes), 1)),
        "coding_error": costs.CODING_ERROR,
        "misfiling_error": costs.MISFILING_ERROR,
        "ranking_error": costs.RANKING_ERROR,
        "z": costs.Z,
    }


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.7g}") for value in values]
