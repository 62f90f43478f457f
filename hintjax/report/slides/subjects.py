"""The slides of the topics: their ranking, how often against how much, and one for each of the leaders."""

from collections.abc import Iterator, Sequence
from functools import partial

from hintjax.analysis.comparison.records import Share
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.data.wording import counted
from hintjax.report.change.wording import SHARE_NAMES
from hintjax.report.findings import Findings, base_of, has_enough, largest_by
from hintjax.report.slides.charts import (
    INTERVALS,
    MOST_BARS,
    ORANGE,
    SHARE_COLOURS,
    TEAL,
    Mark,
    amount,
    bars,
    pale,
    percentage,
    scatter,
)
from hintjax.report.slides.deck import Figure, Line, Slide, charted, quoted
from hintjax.report.slides.master import LAYOUTS
from hintjax.report.units import Units, percent

_VERBS = {"reach": "raise", "criticised": "criticise", "praised": "praise"}
_FEWEST_POINTS, _WORDS = 3, 8


def ranked(topics: Sequence[Topic], found: Findings, mentions: Mentions) -> Slide:
    """By cost, or where there is none by how many raise each. `topics` are the subjects, in their order."""
    units, first = Units.of(mentions.target), topics[:MOST_BARS]
    text = [one for one in found["sentences"] if all(one != change["sentence"] for change in found["changes"])]
    note = f"{INTERVALS} " + f"These are the first {MOST_BARS} of {len(topics)} topics. " * (len(topics) > MOST_BARS)
    if units.outcome:
        marks = [Mark(one["name"], one["cost"], ORANGE if one["costliest"] else pale(ORANGE)) for one in first]
        heading = f"What each topic’s criticism {units.loss('').replace('  ', ' ')}, in {units.name}"
        figure = Figure(heading, partial(bars, amount("Cost", units), marks))
        note += "Dark bars are the costliest, and cannot be told apart. " * (sum(one["costliest"] for one in first) > 1)
    else:
        marks = [Mark(one["name"], one["reach"], TEAL) for one in first]
        figure = Figure(f"How many of {base_of(mentions)} raise each", partial(bars, percentage("Raised by"), marks))
    return charted(found["headline"], [figure], text, note + "Verdicts that give no reason are left out.")


def often_and_much(topics: Sequence[Topic], mentions: Mentions) -> Iterator[Slide]:
    """Only where costs stand out from chance. Elsewhere, the topics that are criticised and praised most."""
    units = Units.of(mentions.target)
    if not any(topic.get("costliest") for topic in topics):
        yield from _both_tones(topics, mentions)
        return
    enough = [topic for topic in topics if has_enough(topic, "criticised", len(mentions))]
    often = max(topics, key=lambda topic: topic["criticised"]["value"])
    shown = [topic for place, topic in enumerate(enough) if place < MOST_BARS or topic is often]
    sure = [topic for topic in shown if topic["cost_each"]["low"] > 0]
    if len(shown) < _FEWEST_POINTS or not sure:
        return
    much = max(sure, key=lambda topic: topic["cost_each"]["value"])
    named = [often] if often is much else [often, much]
    title = f"“{often['name']}” is criticised most often, and "
    title += f"“{much['name']}” " * (often is not much) + "seems to cost most each time"
    marks = [
        Mark(one["name"], one["cost_each"], ORANGE if one in named else pale(ORANGE), one["criticised"]["value"])
        for one in sorted(shown, key=lambda topic: topic not in named)
    ]
    box = LAYOUTS["Chart beside text"]["Chart 1"]
    chart = scatter(percentage("Criticised by"), amount("Cost of one complaint", units), marks, box)
    text: list[str | Line] = []
    for one in [*named, *(topic for topic in sure if topic not in named)][:_FEWEST_POINTS]:
        each = f"Each time, that costs {units.sized(one['cost_each'])}."
        text += [Line(f"“{one['name']}”", bold=True), f"{percent(one['criticised']['value'])} criticise it. {each}"]
    text.append("A topic’s cost is how often times how much, so the costliest lie toward the top right.")
    note = "Ranges in brackets are 95% intervals. Heights are much less sure than the order from left to right."
    if chart.unlabelled:
        note += f" No room for the name of {', '.join(f'“{name}”' for name in chart.unlabelled)}."
    heading = f"How often against how much, for {counted(len(shown), 'topic')}"
    yield charted(title, [Figure(heading, lambda box: chart)], text, note)


def leaders(topics: Sequence[Topic], mentions: Mentions, count: int) -> list[Slide]:
    """A slide for each of the costliest, or where no cost stands out for each of the most raised."""
    by_cost = any(topic.get("costliest") for topic in topics)
    return [
        _one_topic(topic, mentions, by_cost)
        for topic in (topics if by_cost else largest_by(topics, "reach", None))[:count]
    ]


def _one_topic(topic: Topic, mentions: Mentions, by_cost: bool) -> Slide:
    """Its sub-topics or its shares, and a few quotations. Without quotations it has its words."""
    units, name = Units.of(mentions.target), topic["name"]
    field: Share = "criticised" if by_cost and topic["criticised"]["value"] else "reach"
    title = f"{percent(topic[field]['value'])} {_VERBS[field]} “{name}”"
    if field == "criticised" and topic["cost"]["low"] > 0:
        title += f", which {units.loss(units.amount(topic['cost']['value']))}"
    elif field == "reach" and "criticised" in topic:
        criticised, praised = percent(topic["criticised"]["value"]), percent(topic["praised"]["value"])
        title += f": {criticised} criticise it, and {praised} praise it"
    parts = largest_by(topic.get("subtopics", ()), field, None)
    if len(parts) > 1:
        figure = _shares(f"Its sub-topics: how many {_VERBS[field]} each", parts, field)
    else:
        fields = [one for one in ("reach", "criticised", "praised") if one in topic]
        marks = [Mark(SHARE_NAMES[one], topic[one], SHARE_COLOURS[one]) for one in fields]
        figure = Figure(f"How many write about “{name}”", partial(bars, percentage("Documents"), marks))
    toned = topic.get("examples_by_tone", {})
    text = quoted("Typical criticism", toned.get("criticism", [])[:3])
    text += quoted("Typical praise", toned.get("praise", [])[: 1 if text else 3])
    text = text or quoted("What people wrote", topic["examples"][:4])
    words = Line(", ".join(topic["words"][:_WORDS]), quoted=True)
    note = f"Shares are of {base_of(mentions)}, and one may count in several bars. {INTERVALS}"
    if field == "criticised" and topic["cost"]["low"] > 0:
        note += f" The cost is {units.sized(topic['cost'])}."
    return charted(title, [figure], text or [Line("Its words", bold=True), words] * bool(words.text), note)


def _both_tones(topics: Sequence[Topic], mentions: Mentions) -> Iterator[Slide]:
    fields: tuple[Share, ...] = ("criticised", "praised")
    largest = {field: found for field in fields if (found := largest_by(topics, field, None))}
    claims = [f"{percent(own[0][one]['value'])} {_VERBS[one]} “{own[0]['name']}”" for one, own in largest.items()]
    if len(largest) == 2 and largest["criticised"][0] is largest["praised"][0]:
        claims[1] = f"{percent(largest['praised'][0]['praised']['value'])} praise it"
    top = max((topic[field]["high"] for field, own in largest.items() for topic in own), default=0)
    figures = [_shares(f"How many {_VERBS[field]} each topic", own, field, top) for field, own in largest.items()]
    text = f"Shares are of {base_of(mentions)}. One document may both criticise and praise a topic."
    if figures:
        yield charted(", and ".join(claims), figures, text, INTERVALS, wide=True)


def _shares(heading: str, topics: Sequence[Topic], field: Share, top: float = 0) -> Figure:
    marks = [Mark(topic["name"], topic[field], SHARE_COLOURS[field]) for topic in topics[:MOST_BARS]]
    some = f" (the first {MOST_BARS} of {len(topics)})" * (len(topics) > MOST_BARS)
    return Figure(heading + some, partial(bars, percentage(SHARE_NAMES[field]), marks, top=top))
