"""What the figures say, in a few plain sentences. The terminal, the workbook and the report all open with them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from hintjax.analysis.changes import OTHER_TIMES, Change, changes
from hintjax.analysis.comparison.records import Share
from hintjax.analysis.groups import LEAST, SMALL
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Agreement, Topic
from hintjax.analysis.topics.find.library import in_general
from hintjax.data.targets.metrics import Estimate
from hintjax.data.wording import counted
from hintjax.report.units import Units, percent

UNTITLED = "What people write about"
CAUTION = "These are associations in this data, not proof of cause. A range in brackets is a 95% interval."
UNCHECKED = "No person has checked the topics and tones."
_NAMED = 3
_GRAVER = 1.25  # times what a complaint about the costliest topic costs
_VERBS = {"reach": "raised", "criticised": "criticised", "praised": "praised"}


class WordedChange(Change):
    sentence: str


class Findings(TypedDict):
    """Topics are given by their ids.

    Attributes:
        sentences: The first screen. Its last ones are the first of `changes`.
        notes: To be said once, after them: whom the shares are of, and which end of the scale was taken as good.
        caution: To be said once, last.
        ranked: The subjects, in the order of `ranking`.
        general: The topics of general opinion, which give a verdict and no reason, and are in no ranking.
    """

    sentences: list[str]
    notes: list[str]
    caution: str
    ranked: list[int]
    general: list[int]
    changes: list[WordedChange]
    headline: str


def findings(topics: Sequence[Topic], mentions: Mentions) -> Findings:
    """`topics` were measured on `mentions`. The changes are those in the topics' own `by`. No catch-all is named."""
    subjects, general = ranking(topics)
    named = [topic for topic in subjects if not topic.get("mixed")]
    raised = [topic for topic in named if topic["reach"]["value"]]
    units, names = Units.of(mentions.target), {topic["topic"]: topic["name"] for topic in topics}
    found = [WordedChange(**one, sentence=_in_words(one, names[one["topic"]])) for one in changes(named, mentions)]
    whom = base_of(mentions)
    if not raised:
        headline, sentences = UNTITLED, [f"No subject is raised by any of {whom}."]
    elif units.outcome:
        headline, sentences = _cost_headline(raised), _costs(raised, units, whom, len(mentions)) + _gain(raised, units)
    else:
        headline = _most(raised, "reach")
        sentences = _commonest(raised, "reach", whom) + _commonest(raised, "criticised", whom)
        sentences += _commonest(raised, "praised", whom) + _strongest(raised, units)
    if raised and len(mentions) < SMALL:
        sentences.append(f"With only {counted(len(mentions), 'document')}, this order means little.")
    for kind in ("time", "group"):
        sentences += [change["sentence"] for change in found if change["kind"] == kind][:1]
    return {
        "sentences": sentences,
        "notes": _notes(topics, mentions, units),
        "caution": CAUTION,
        "ranked": [topic["topic"] for topic in subjects],
        "general": [topic["topic"] for topic in general],
        "changes": found,
        "headline": headline,
    }


def ranking(topics: Sequence[Topic]) -> tuple[list[Topic], list[Topic]]:
    """The subjects, and apart from them the general opinion: by cost, then by how many raise each, catch-alls last."""

    def place(topic: Topic) -> tuple[bool, float, float]:
        return topic.get("mixed", False), -topic["cost"]["value"] if "cost" in topic else 0, -topic["reach"]["value"]

    ranked = sorted(topics, key=place)
    return [topic for topic in ranked if not topic.get("general")], [topic for topic in ranked if topic.get("general")]


def ranked_subtopics(topic: Topic) -> list[Topic]:
    subjects, general = ranking(topic.get("subtopics", ()))
    return subjects + general


def has_enough(topic: Topic, side: Literal["criticised", "praised"], documents: int) -> bool:
    """Whether to show its `cost_each`, or its `gain_each`. With a few mentions that is only the topics' common one."""
    return "cost" in topic and not topic.get("general") and round(topic[side]["value"] * documents) >= LEAST


def base_of(mentions: Mentions) -> str:
    """Whom a share is of, as in "the 400 documents"."""
    return (
        f"the {counted(len(mentions), 'document')}" if mentions.wrote.all() else f"all {len(mentions):,} who answered"
    )


def agreement_in_words(agreement: Agreement | None) -> str:
    """How far a person's checks bear the coding out."""
    if agreement is None:
        return UNCHECKED
    if "topic" not in agreement:
        checks = counted(agreement["checks"], "clause")
        return f"A person has checked {checks}, but too few were drawn at random to say how often the coding is right."

    def figure(estimate: Estimate) -> str:
        return f"{percent(estimate['value'])} ({100 * estimate['low']:.0f} to {100 * estimate['high']:.0f})"

    tone = f", and with the tone of {figure(agreement['tone'])}" if "tone" in agreement else ""
    drawn = counted(agreement["random"], "clause")
    return f"Of {drawn} drawn at random, a person agreed with the topic of {figure(agreement['topic'])}{tone}."


def _notes(topics: Sequence[Topic], mentions: Mentions, units: Units) -> list[str]:
    notes = []
    if not mentions.wrote.all():
        notes.append(f"Shares are of {base_of(mentions)}; {mentions.wrote.sum():,} of them wrote something.")
    if any("corrections" in topic for topic in topics):
        notes.append("Shares are corrected by a person’s checks.")
    return [*notes, units.good_end] if units.good_end else notes


def joined(parts: Sequence[str]) -> str:
    """As in "A, B and C"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def names_of(topics: Sequence[Mapping[str, Any]]) -> str:
    """As in "“A”, “B” and 3 other topics"."""
    names = [f"“{topic['name']}”" for topic in topics]
    return joined(names if len(names) <= _NAMED else [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} other topics"])


def _cost_headline(topics: list[Topic]) -> str:
    leaders = [topic for topic in topics if topic["costliest"]]
    if not leaders:
        return "No topic’s cost stands out"
    return f"{names_of(leaders)} {'cost most, and are about equal' if len(leaders) > 1 else 'costs most'}"


def _costs(topics: list[Topic], units: Units, whom: str, documents: int) -> list[str]:
    leaders = [topic for topic in topics if topic["costliest"]]
    if not leaders:
        return ["No topic’s cost stands out from chance.", *_commonest(topics, "criticised", whom)]
    first, others = leaders[0], [topic for topic in topics if not topic["costliest"] and topic["cost"]["low"] > 0]
    loss, criticised = units.loss(units.sized(first["cost"])), percent(first["criticised"]["value"])
    if len(leaders) == 1:
        sentences = [f"Criticism of “{first['name']}” costs most: it {loss}, and {criticised} of {whom} criticise it."]
        if others:
            sentences.append(f"Next {'come' if len(others) > 1 else 'comes'} {_with_costs(others[:2], units)}.")
    else:
        more = f", and {counted(len(leaders) - _NAMED, 'other topic')}" if len(leaders) > _NAMED else ""
        sentences = [
            f"Criticism of “{first['name']}” {loss}, and {criticised} of {whom} criticise it.",
            f"About equal in cost {'are' if len(leaders) > 2 else 'is'} {_with_costs(leaders[1:_NAMED], units)}{more}.",
        ]
    return sentences + _within(first) + _rare_and_grave(topics, leaders, units, documents)


def _with_costs(topics: Sequence[Topic], units: Units) -> str:
    return " and ".join(
        f"“{one['name']}” ({units.amount(one['cost']['value'])}; {percent(one['criticised']['value'])} criticise it)"
        for one in topics
    )


def _within(topic: Topic) -> list[str]:
    specific = [one for one in topic.get("subtopics", ()) if not one["name"].endswith(in_general(""))]
    parts = largest_by([one for one in specific if not one.get("mixed")], "criticised")
    if len(parts) < 2:
        return []
    named = joined([f"“{one['name']}” ({percent(one['criticised']['value'])})" for one in parts])
    return [f"Within “{topic['name']}”, people criticise {named}."]


def _rare_and_grave(topics: list[Topic], leaders: list[Topic], units: Units, documents: int) -> list[str]:
    rarest = min(topic["criticised"]["value"] for topic in leaders)
    least = _GRAVER * max(topic["cost_each"]["value"] for topic in leaders)
    rare = [one for one in topics if has_enough(one, "criticised", documents) and one["criticised"]["value"] < rarest]
    grave = [one for one in rare if one["cost_each"]["value"] > least and one["cost_each"]["low"] > 0]
    if not grave:
        return []
    topic = max(grave, key=lambda topic: topic["cost_each"]["value"])
    return [
        f"Criticism of “{topic['name']}” is rarer ({percent(topic['criticised']['value'])}), but grave: it costs "
        f"{units.sized(topic['cost_each'])} in each document that has it."
    ]


def _gain(topics: list[Topic], units: Units) -> list[str]:
    """No test tells the gains apart, so the largest is given without calling it that."""
    first = max(topics, key=lambda topic: topic["gain"]["value"])
    if first["gain"]["low"] <= 0:
        return []
    praised = percent(first["praised"]["value"])
    return [f"Praise of “{first['name']}” earns {units.sized(first['gain'])}, and {praised} praise it."]


def largest_by(topics: Sequence[Topic], field: Share, most: int | None = _NAMED) -> list[Topic]:
    """The topics whose share is not zero, from the largest."""
    present = [topic for topic in topics if field in topic and topic[field]["value"]]
    return sorted(present, key=lambda topic: -topic[field]["value"])[:most]


def _most(topics: list[Topic], field: Share) -> str:
    """Names the runners-up too where their intervals meet the first's."""
    largest = largest_by(topics, field)
    close = [topic for topic in largest if topic[field]["high"] >= largest[0][field]["low"]]
    return f"{names_of(close)} {'are' if len(close) > 1 else 'is'} {_VERBS[field]} most"


def _commonest(topics: list[Topic], field: Share, whom: str) -> list[str]:
    if not (largest := largest_by(topics, field)):
        return []
    first, *others = largest
    share = first[field]
    figure = f"{percent(share['value'])} ({percent(share['low'])} to {percent(share['high'])}) of {whom}"
    named = " and ".join(f"“{one['name']}” ({percent(one[field]['value'])})" for one in others)
    if others and others[0][field]["high"] >= share["low"]:
        return [f"“{first['name']}” is {_VERBS[field]} by {figure}, followed by {named}."]
    then = f" Next {'come' if len(others) > 1 else 'comes'} {named}." if others else ""
    return [f"“{first['name']}” is {_VERBS[field]} most: by {figure}.{then}"]


def _strongest(topics: list[Topic], units: Units) -> list[str]:
    pushes = [(topic["name"], *impact) for topic in topics for impact in topic["impact"].items()]
    certain = [push for push in pushes if push[2]["low"] > 0]
    if not certain or units.scale == 1:  # numbers with no good end are codes, and have no share
        return []
    name, output, impact = max(certain, key=lambda push: push[2]["value"])
    return [f"“{name}” moves the labels most: it adds {units.sized(impact)} to the share of “{output}”."]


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
