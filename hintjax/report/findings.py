"""What the figures say, in a few plain sentences. The terminal, the workbook and the report all open with them."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from hintjax.data.wording import counted
from hintjax.report.findings_changes import Change, changes
from hintjax.report.findings_units import Units, percent
from hintjax.results import Topic
from hintjax.topics.groups import SMALL
from hintjax.topics.mentions import Mentions

CAUTION = "These are associations in this data, not proof of cause. A range in brackets is a 95% interval."


class Findings(TypedDict):
    """Topics are given by their ids.

    Attributes:
        sentences: The first screen. Its last ones are the first of `changes`.
        caution: To be said once, after them.
        ranked: The costliest topic first, or where outcomes have no order, the most raised.
        general: The topics of general opinion, which give a verdict and no reason, and are in no ranking.
    """

    sentences: list[str]
    caution: str
    ranked: list[int]
    general: list[int]
    changes: list[Change]


def findings(topics: Sequence[Topic], mentions: Mentions) -> Findings:
    """`topics` were measured on `mentions`. The changes are those in the topics' own `by`."""
    subjects, general = ranking(topics)
    raised = [topic for topic in subjects if topic["reach"]["value"]]
    units, found = Units.of(mentions.target), changes(subjects, mentions)
    sentences = _costs_and_gains(raised, units, len(mentions)) if units.outcome else []
    if not sentences:
        sentences = _most_raised(raised, len(mentions)) + _strongest(raised, units)
    if len(mentions) < SMALL:
        sentences.append(f"With only {counted(len(mentions), 'document')}, this order means little.")
    for kind in ("time", "group"):
        sentences += [change["sentence"] for change in found if change["kind"] == kind][:1]
    return {
        "sentences": sentences,
        "caution": CAUTION,
        "ranked": [topic["topic"] for topic in subjects],
        "general": [topic["topic"] for topic in general],
        "changes": found,
    }


def ranking(topics: Sequence[Topic]) -> tuple[list[Topic], list[Topic]]:
    """The subjects, and apart from them the general opinion, each by cost and then by how many raise it."""
    ranked = sorted(topics, key=lambda topic: (topic["cost"]["value"] if "cost" in topic else 0, -topic["documents"]))
    return [topic for topic in ranked if not topic.get("general")], [topic for topic in ranked if topic.get("general")]


def _costs_and_gains(topics: list[Topic], units: Units, documents: int) -> list[str]:
    sentences = []
    if costly := _leaders(topics, "cost", -1):
        first = costly[0]
        sentences.append(
            f"Criticism of “{first['name']}” costs most: it takes {_size(first, 'cost', -1, units)} off "
            f"{units.outcome}, and {percent(first['criticised']['value'])} of the {counted(documents, 'document')} "
            "criticise it."
        )
        sentences += _runners_up(costly, units)
    if earning := _leaders(topics, "gain", 1):
        first = earning[0]
        whole = "" if costly else f" to {units.outcome}"
        sentences.append(
            f"Praise of “{first['name']}” earns most: it adds {_size(first, 'gain', 1, units)}{whole}, "
            f"and {percent(first['praised']['value'])} praise it."
        )
    return sentences


def _leaders(topics: list[Topic], field: Literal["gain", "cost"], sign: int) -> list[Topic]:
    moving = [topic for topic in topics if sign * topic[field]["value"] > 0]
    return sorted(moving, key=lambda topic: -sign * topic[field]["value"])[:3]


def _size(topic: Topic, field: Literal["gain", "cost"], sign: int, units: Units) -> str:
    return f"{units.amount(topic[field]['value'])} ({units.interval(topic[field], sign)})"


def _runners_up(costly: list[Topic], units: Units) -> list[str]:
    first, *others = costly
    if not others:
        return []
    named = [
        f"“{one['name']}” ({units.amount(one['cost']['value'])}; {percent(one['criticised']['value'])} criticise it)"
        for one in others
    ]
    close = others[0]["cost"]["low"] <= first["cost"]["high"]
    doubt = ". The first two are too close to be sure of their order" if close else ""
    return [f"Next {'come' if len(others) > 1 else 'comes'} {' and '.join(named)}{doubt}."]


def _most_raised(topics: list[Topic], documents: int) -> list[str]:
    if not topics:
        return [f"None of the {counted(documents, 'document')} raises a topic other than general opinion."]
    first, *others = sorted(topics, key=lambda topic: -topic["reach"]["value"])[:3]
    reach = first["reach"]
    sentences = [
        f"“{first['name']}” is raised most: by {percent(reach['value'])} ({percent(reach['low'])} to "
        f"{percent(reach['high'])}) of the {counted(documents, 'document')}."
    ]
    if others:
        named = " and ".join(f"“{one['name']}” ({percent(one['reach']['value'])})" for one in others)
        sentences.append(f"Next {'come' if len(others) > 1 else 'comes'} {named}.")
    return sentences


def _strongest(topics: list[Topic], units: Units) -> list[str]:
    pushes = [(topic["name"], *impact) for topic in topics for impact in topic["impact"].items()]
    certain = [push for push in pushes if push[2]["low"] > 0]
    if not certain or units.outcome:
        return []
    name, output, impact = max(certain, key=lambda push: push[2]["value"])
    return [
        f"“{name}” moves the labels most: it adds {units.amount(impact['value'])} ({units.interval(impact)}) to the "
        f"share of “{output}”."
    ]
