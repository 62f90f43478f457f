"""The deck of `topics --out`. A slide that would have nothing to say is left out."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from hintjax.analysis.comparison import compare, trend
from hintjax.analysis.costs import FEWEST_DOCUMENTS
from hintjax.analysis.groups import Grouping, grouping
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.analysis.result import Analysis
from hintjax.data.wording import counted
from hintjax.errors import InputError
from hintjax.report.change.wording import worded
from hintjax.report.findings import UNTITLED, Findings, findings, ranking
from hintjax.report.sharing import chosen_quotes, shown_topics
from hintjax.report.slides import scores, subjects
from hintjax.report.slides.change import what_moved
from hintjax.report.slides.charts import INTERVALS, TEAL, Mark, line, percentage
from hintjax.report.slides.deck import Figure, Slide, charted, write_slides
from hintjax.report.slides.sureness import how_sure
from hintjax.report.units import Units

_SLIDES, _FEWEST_LEADERS, _MOST_LEADERS = 8, 2, 3


def write_topics_deck(path: Path, analysis: Analysis, quotes: str | None = None) -> None:
    mentions, allowed = analysis.mentions, chosen_quotes(analysis, quotes)
    if mentions is None or not (topics := shown_topics(analysis, allowed)):
        raise InputError(
            "Slides need the topic of each sentence in a table, and this model holds none. If release 0.1.0 made it, "
            "give it the table with --data=FILE. Otherwise write .html or .xlsx, or train the default model."
        )
    found, units = findings(topics, mentions), Units.of(mentions.target)
    groupings = {by: grouping(mentions.columns, by) for by in topics[0]["by"]}
    raised = [topic for topic in ranking(topics)[0] if topic["reach"]["value"] and not topic.get("mixed")]
    about = _about(analysis, mentions, groupings)
    opening = [Slide("Cover", found["headline"], {"Text": [UNTITLED * (found["headline"] != UNTITLED), about]})]
    opening += scores.who_answered(mentions, groupings, found)
    if raised:
        opening += [subjects.ranked(raised, found, mentions), *subjects.often_and_much(raised, mentions)]
    else:
        opening.append(charted(found["sentences"][0], [], "All that people wrote is a bare verdict, or has no topic."))
    meaning = [found["caution"], *found["notes"]]
    if units.outcome:
        meaning.insert(0, f"A cost is how much better {units.outcome} would be without a topic’s complaints.")
        if mentions.target.labelled(mentions.labels)[mentions.wrote].sum() < FEWEST_DOCUMENTS:
            origin = "the model’s own guesses" if analysis.trained is None else "the training table"
            meaning.append(f"Too few of these documents have a score, so what a complaint costs comes from {origin}.")
    closing = [
        *_what_changed(analysis, mentions, topics, groupings, found),
        *scores.groups_differ(mentions, topics, groupings, found),
        how_sure(analysis, len(mentions), meaning, allowed),
    ]
    count = min(max(_SLIDES - len(opening) - len(closing), _FEWEST_LEADERS), _MOST_LEADERS)
    write_slides(path, [*opening, *subjects.leaders(raised, mentions, count), *closing], about)


def _about(analysis: Analysis, mentions: Mentions, groupings: Mapping[str, Grouping]) -> str:
    """As in "reviews.csv · 3,411 documents · 2015 to 2023"."""
    periods = next((groups.values[: groups.dated] for groups in groupings.values() if groups.dated), [])
    span = " to ".join(dict.fromkeys(periods[:1] + periods[-1:]))
    return " · ".join(filter(None, [analysis.origin.source, counted(len(mentions), "document"), span]))


def _what_changed(
    analysis: Analysis, mentions: Mentions, topics: Sequence[Topic], groupings: Mapping[str, Grouping], found: Findings
) -> Iterator[Slide]:
    """Between the last two full periods, or else since the training table, and then over the whole time."""
    by, pair = next((by for by, groups in groupings.items() if groups.period), None), None
    if by and trend.last_full_periods(mentions, by):
        pair = compare.within(mentions, by)
    elif analysis.trained is not None:
        with contextlib.suppress(InputError):  # too few rows to compare
            pair = compare.between(analysis.trained, mentions, ("the training table", "the new rows"))
    if pair is None:
        return
    compared, changes = compare.compare(pair, topics, 0), [one for one in found["changes"] if one["kind"] == "time"]
    words, figures = worded(compared, mentions.target), scores.score_over_time(compared["trend"], mentions.target)
    if compared["significant"] or not (figures or changes):
        figures += what_moved(compared, mentions.target, most=5)
    elif changes:
        figures.append(_course(next(one for one in topics if one["topic"] == changes[0]["topic"]), changes[0]["by"]))
    text = words["sentences"][: 2 if compared["significant"] else 1] + [one["sentence"] for one in changes[:1]]
    title = words["headline"]
    if compared["significant"] and compared["kind"] == "time":
        title = f"From {compared['before']['name']} to {compared['after']['name']}, {title[0].lower()}{title[1:]}"
    yield charted(title, figures, " ".join(text), " ".join([*words["notes"][:-1], INTERVALS]), wide=True)


def _course(topic: Topic, by: str) -> Figure:
    marks = [Mark(group["value"], group["reach"], TEAL) for group in topic["by"][by] if group["value"][0].isdigit()]
    return Figure(f"How many of all documents raise “{topic['name']}”", partial(line, percentage("Raised by"), marks))
