"""What the figures say, in a few plain sentences. The terminal, the workbook and the report all open with them."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from hintjax.analysis.changes import OTHER_TIMES, Change, changes
from hintjax.analysis.groups import SMALL
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.data.wording import counted
from hintjax.report.units import Units, percent

UNTITLED = "What people write about"
CAUTION = "These are associations in this data, not proof of cause. A range in brackets is a 95% interval."


class WordedChange(Change):
    sentence: str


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
    changes: list[WordedChange]
    headline: str


def findings(topics: Sequence[Topic], mentions: Mentions) -> Findings:
    """`topics` were measured on `mentions`. The changes are those in the topics' own `by`."""
    subjects, general = ranking(topics)
    raised = [topic for topic in subjects if topic["reach"]["value"]]
    units, names = Units.of(mentions.target), {topic["topic"]: topic["name"] for topic in topics}
    found = [WordedChange(**one, sentence=_in_words(one, names[one["topic"]])) for one in changes(subjects, mentions)]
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
        "headline": _headline(raised, units),
    }


def ranking(topics: Sequence[Topic]) -> tuple[list[Topic], list[Topic]]:
    """The subjects, and apart from them the general opinion, each by cost and then by how many raise it."""
    ranked = sorted(topics, key=lambda topic: (-topic["cost"]["value"] if "cost" in topic else 0, -topic["documents"]))
    return [topic for topic in ranked if not topic.get("general")], [topic for topic in ranked if topic.get("general")]


def _costs_and_gains(topics: list[Topic], units: Units, documents: int) -> list[str]:
    sentences = []
    if costly := _leaders(topics, "cost", 1):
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


def _leaders(topics: list[Topic], field: Literal["reach", "gain", "cost"], sign: int) -> list[Topic]:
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


def _headline(subjects: list[Topic], units: Units) -> str:
    claims = []
    if units.outcome:
        claims = [_most(subjects, "cost", 1, ("costs", "cost")), _most(subjects, "gain", 1, ("earns", "earn"))]
    return "; ".join(filter(None, claims)) or _most(subjects, "reach", 1, ("is raised", "are raised")) or UNTITLED


def _most(
    topics: list[Topic], field: Literal["reach", "gain", "cost"], sign: int, verbs: tuple[str, str]
) -> str | None:
    """Names the second topic too where its interval meets the first's."""
    leaders = _leaders(topics, field, sign)[:2]
    if len(leaders) == 2 and max(one[field]["low"] for one in leaders) <= min(one[field]["high"] for one in leaders):
        return f"“{leaders[0]['name']}” and “{leaders[1]['name']}” {verbs[1]} most"
    return f"“{leaders[0]['name']}” {verbs[0]} most" if leaders else None


def _in_words(change: Change, topic: str) -> str:
    before, after = change["before"], change["after"]
    was, now = percent(before["reach"]["value"]), percent(after["reach"]["value"])
    if change["kind"] == "group":
        return f"Where {change['column']} is “{after['name']}”, {now} raise “{topic}”, against {was} of the rest."
    start = f"Among {change['among']}, the share" if change["among"] else "The share of documents"
    if before["name"] == OTHER_TIMES:
        return f"{start} that raise “{topic}” was {now} in {after['name']}, against {was} at other times."
    verb = "rose" if after["reach"]["value"] > before["reach"]["value"] else "fell"
    return f"{start} that raise “{topic}” {verb} from {was} ({before['name']}) to {now} ({after['name']})."
