"""The topics as text for a terminal: what they say, their table, and a table for each grouping."""

import shlex
import textwrap
from collections.abc import Sequence
from typing import Any

from hintjax.analysis.groups import LEAST, SMALL, grouping
from hintjax.analysis.records import Group, News, Topic
from hintjax.analysis.result import Analysis
from hintjax.data.targets.metrics import Estimate
from hintjax.data.wording import counted
from hintjax.files import WINDOWS
from hintjax.report.findings import agreement_in_words, findings, has_enough, ranked_subtopics, ranking
from hintjax.report.terminal.text import printable, table
from hintjax.report.units import Units, percent, signed

_WIDTH, _GROUPS, _CHANGES, _TOPICS_A_CLASS, _LEADERS = 120, 24, 8, 8, 3
_LOOK_ALIKES = str.maketrans('"“”„`$', "'''''＄")


def topics_text(analysis: Analysis) -> str:
    """The table, then the tables of `by` or else the topics' words. The findings come last, where they stay in view."""
    topics, mentions, by = analysis.topics or [], analysis.mentions, analysis.by
    if mentions is None:
        return _listed(topics)
    found, units = findings(topics, mentions), Units.of(mentions.target)
    subjects, general = ranking(topics)
    parts = [_topic_table(subjects, general, units, len(mentions))]
    if subjects and "by_question" in subjects[0]:
        parts.append(_question_table(subjects))
    for name in by if subjects else ():
        parts += _group_tables(subjects, name, units, dated=bool(grouping(mentions.columns, name).period))
    if not by:
        words = [[_title(topic), " ".join(topic["words"])] for topic in topics]
        parts.append(table([[" id Topic", "Its words"], *words], left=(0, 1)))
    others = [change["sentence"] for change in found["changes"] if change["sentence"] not in found["sentences"]]
    if others:
        more = [f"There are {len(others) - _CHANGES} more in --out=FILE.xlsx."] if len(others) > _CHANGES else []
        parts.append(_paragraphs(["Differences that are unlikely to be luck:", *others[:_CHANGES], *more]))
    notes = " ".join([*found["notes"], agreement_in_words(analysis.agreement)])
    return "\n\n".join([*parts, _paragraphs(["In short:", *found["sentences"], notes, found["caution"]])])


def _listed(topics: Sequence[Topic]) -> str:
    """Topics without estimates: a baseline's, or those that release 0.1.0 stored."""
    parts = []
    for name in topics[0]["drive_by_class"] if topics else ():
        driving = [topic for topic in topics if topic["drive_by_class"][name] > 0]
        driving.sort(key=lambda topic: -topic["drive_by_class"][name])
        rows = [
            [_title(one), percent(one["reach_by_class"][name]), signed(one["drive_by_class"][name], 3)]
            for one in driving[:_TOPICS_A_CLASS]
        ]
        parts.append(table([[f"What drives {name}", "in documents", "drive"], *rows]))
    every = [[_title(one), f"{one['share']:.1%}", " ".join(one["words"])] for one in topics]
    return "\n\n".join([*parts, table([["All topics", "of the text", "words"], *every], left=(0, 2))])


def news_text(news: News, workdir: str) -> str:
    """What rose or fell since training, and for each subject that has no topic, the command that adopts it."""
    moved = [one for one in news["changes"] if one["change"] != "same"]
    lines = ["Since training:"]
    for one in moved:
        course = f"from {percent(one['before']['value'])} to {_share(one['now'])}"
        lines.append(f"“{one['name']}” {one['change']} {course} of documents.")
    if not moved:
        lines.append("No topic rose or fell by more than luck would give.")
    if news["without_topic"]:
        lines.append(f"{percent(news['without_topic'])} of these clauses fit no topic.")
    parts = [_paragraphs(lines)]
    for candidate in news["candidates"]:
        heading = f"A new subject, “{candidate['name']}”, is in {counted(candidate['documents'], 'document')}:"
        examples = [f"  - {example}" for example in candidate["examples"][:3]]
        command = _add_command(workdir, candidate["add"])
        parts.append(_paragraphs([heading, *examples, "To make it a topic:"]) + f"\n  {printable(command)}")
    return "\n\n".join(parts)


def _add_command(workdir: str, topic: str) -> str:
    """cmd and PowerShell share double quotes but no escape, so there a sign that one acts on becomes a look-alike."""
    if WINDOWS:
        return f'hintjax edit --workdir="{workdir}" --add="{topic.translate(_LOOK_ALIKES)}"'
    return f"hintjax edit --workdir={shlex.quote(workdir)} --add={shlex.quote(topic)}"


def _paragraphs(sentences: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(printable(sentence), _WIDTH, subsequent_indent="  ") for sentence in sentences)


def _title(topic: Topic, indent: str = "") -> str:
    return f"{topic['topic']:>3} {indent}{topic['name']}"


def _share(estimate: Estimate) -> str:
    return f"{percent(estimate['value'])} ({percent(estimate['low'])} to {percent(estimate['high'])})"


def _amount(estimate: Estimate, units: Units) -> str:
    return f"{units.figure(estimate['value'])} ({units.interval(estimate)})"


def _topic_table(subjects: list[Topic], general: list[Topic], units: Units, documents: int) -> str:
    def rows(topics: list[Topic]) -> list[dict[str, Any]]:
        titled = [
            (one, _title(one, "" if one is topic else "- "))
            for topic in topics
            for one in (topic, *ranked_subtopics(topic))
        ]
        return [{" id Topic": title, **_figures(one, units, documents)} for one, title in titled]

    ranked, apart = rows(subjects), rows(general)
    if not (ranked or apart):
        return "Every topic is hidden."
    header = list([*ranked, *apart][0])
    left = [column for column, name in enumerate(header) if name in (" id Topic", "Toward")]
    lines = table([header, *(list(row.values()) for row in (*ranked, *apart))], left).split("\n")
    if general:
        lines.insert(len(ranked) + 1, "General opinion, not ranked:")
    if units.outcome:
        lines.append(f"Each: what one document's criticism costs, where {LEAST} or more criticise the topic.")
    return "\n".join(lines)


def _figures(topic: Topic, units: Units, documents: int) -> dict[str, Any]:
    row = {"Documents": f"{topic['documents']:,}", "Raised by": _share(topic["reach"])}
    if "criticised" in topic:
        row |= {"Criticised": percent(topic["criticised"]["value"]), "Praised": percent(topic["praised"]["value"])}
    if units.outcome:
        is_cause = not topic.get("general")
        row[f"Cost in {units.name}"] = _amount(topic["cost"], units) if is_cause else ""
        row["Each"] = units.figure(topic["cost_each"]["value"]) if has_enough(topic, "criticised", documents) else ""
        row[f"Gain in {units.name}"] = _amount(topic["gain"], units) if is_cause else ""
    elif impact := topic["impact"]:
        most = max(impact, key=lambda output: impact[output]["value"])
        row[f"Impact in {units.name}"] = _amount(impact[most], units)
        row["Toward"] = most if impact[most]["value"] > 0 else ""
    return row


def _question_table(topics: list[Topic]) -> str:
    questions = topics[0]["by_question"]
    names = [f"Q{number}" for number in range(1, len(questions) + 1)]
    rows = [[_title(topic), *(percent(one["reach"]["value"]) for one in topic["by_question"])] for topic in topics]
    key = [
        f"{name}, of {one['documents']:,} who answered it: {one['value']}"
        for name, one in zip(names, questions, strict=True)
    ]
    return table([["Raised, by question", *names], *rows]) + "\n" + _paragraphs(key)


def _group_tables(topics: list[Topic], by: str, units: Units, dated: bool) -> list[str]:
    groups = topics[0]["by"][by]
    places = range(len(groups))
    shown = places[-_GROUPS:] if dated else places[:_GROUPS]
    columns = [[_heading(groups[place]), *_group_cells(topics, by, place)] for place in shown]
    first = [f"Raised, by {by}", "    documents", *map(_title, topics)]
    parts = [table(list(zip(first, *block, strict=True))) for block in _blocks(columns, max(map(len, first)))]
    notes = ["* More, or fewer, than in the rest, beyond what luck would give."]
    if any(groups[place]["small"] for place in shown):
        notes.append(f"Groups in brackets have fewer than {SMALL} documents, and are not ranked.")
    if len(shown) < len(groups):
        notes.append(f"This shows {len(shown)} of {counted(len(groups), 'group')}; --out=FILE.xlsx has all.")
    parts[-1] += "\n" + _paragraphs([" ".join(notes)])
    if units.outcome and (ranked := [place for place in shown if not groups[place]["small"]]):
        rows = [[groups[place]["value"], _costliest(topics, by, place, units)] for place in ranked]
        parts.append(table([[f"By {by}", f"Costs most, in {units.name}"], *rows], (0, 1)))
    return parts


def _heading(group: Group) -> str:
    return f"({group['value']})" if group["small"] and not group["value"].startswith("(") else f"{group['value']} "


def _group_cells(topics: list[Topic], by: str, place: int) -> list[str]:
    groups = [topic["by"][by][place] for topic in topics]
    shares = [percent(group["reach"]["value"]) + ("*" if group["differs"] else " ") for group in groups]
    return [f"{groups[0]['documents']:,} ", *shares]


def _blocks(columns: list[list[str]], margin: int) -> list[list[list[str]]]:
    """The columns, in runs that fit across the page."""
    blocks: list[list[list[str]]] = []
    room = 0
    for column in columns:
        width = max(map(len, column)) + 2
        if width > room:
            blocks.append([])
            room = _WIDTH - margin
        blocks[-1].append(column)
        room -= width
    return blocks


def _costliest(topics: list[Topic], by: str, place: int, units: Units) -> str:
    groups = {topic["name"]: topic["by"][by][place] for topic in topics}
    costs = sorted(((one["cost"]["value"], name) for name, one in groups.items() if one["costliest"]), reverse=True)
    named = ", ".join(f"{name} {units.figure(cost)}" for cost, name in costs[:_LEADERS])
    more = f" and {len(costs) - _LEADERS} more" if len(costs) > _LEADERS else ""
    return f"{named}{more} (about equal)" if len(costs) > 1 else named or "none stands out"
