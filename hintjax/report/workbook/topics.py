"""The workbook of topics: a summary with a chart, then the topics, their groups and dates, and every mention."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hintjax.analysis.groups import grouping
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Group, News, Topic
from hintjax.analysis.result import Analysis
from hintjax.data.columns.dates import first_day
from hintjax.data.targets import Target
from hintjax.report import tidy
from hintjax.report.findings import Findings, findings, ranking
from hintjax.report.sharing import HOLDS, MASKED, Quotes, chosen_quotes, shown_topics
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book, workbook
from hintjax.report.workbook.cells import typed_rows
from hintjax.report.workbook.summary import add_chart, add_notes, add_summary
from hintjax.text.masking import masked_all

_SHARE = "0.0%"
_OUTPUTS = 12
_AS_TYPED = (
    "The Mentions sheet is for the table’s owner: it holds every sentence, id and group as typed. Delete it before you "
    "pass this file on, or write the file with --quotes=few. The other sheets hold totals and a few quotations."
)
_MENTION_HEADINGS = {
    "id": "Document",
    "topic": "Topic id",
    "name": "Topic",
    "general": "General opinion",
    "first": "Counts document",
    "sentence": "Sentence",
    "clause": "Clause",
    "subtopic": "Sub-topic",
    "question": "Question",
    "tone": "Tone",
    "toward": "Toward",
    "contribution": "Contribution",
    "label": "Label",
    "predicted": "Predicted",
}


class _Cell(NamedTuple):
    value: Any
    format: str | None = None


_Line = dict[str, _Cell]


def write_topics(path: Path, analysis: Analysis, quotes: str | None = None) -> None:
    """Without mentions the topics have no estimates, and there is only their list.

    Every sheet is masked but Mentions, which is there only with all the `quotes`.
    """
    target, mentions, news, quotes = analysis.target, analysis.mentions, analysis.news, chosen_quotes(analysis, quotes)
    topics = shown_topics(analysis, quotes)
    with workbook(path) as book:
        if mentions is None or not topics:
            book.table("Codebook", *tidy.as_table(masked_all(tidy.codebook_records(topics))))
            return
        found, units = findings(topics, mentions), Units.of(target)
        subjects, general = ranking(topics)
        ranked = [*subjects, *general]
        sheets = {"Topics": [_topic_line(topic, target, units, quotes) for topic in ranked]}
        sheets["Changes"] = _change_lines(found, topics)
        periods = {by: grouping(mentions.columns, by).period for by in topics[0]["by"]}
        for sheet, dated in (("By group", False), ("By date", True)):
            own = {by: period for by, period in periods.items() if bool(period) == dated}
            sheets[sheet] = _group_lines(ranked, own, target, units)
        sheets["New"] = _news_lines(news, quotes) if news else []
        sheets, found, outcome = masked_all((sheets, found, units.outcome))
        units = dataclasses.replace(units, outcome=outcome)
        summary = add_summary(book, found, f"{_AS_TYPED if quotes == 'all' else HOLDS[quotes]} {MASKED}")
        for sheet, lines in sheets.items():
            _add(book, sheet, lines)
        if quotes == "all":
            _add_mentions(book, topics, mentions)
        codebook = ([topic["topic"], topic["name"], "\n".join(topic["examples"])] for topic in topics)
        book.table("Codebook", ["topic", "name", "examples"], codebook)
        if subjects:
            add_chart(book, summary, subjects, units)
        add_notes(book, target, units)


def _add(book: Book, name: str, lines: list[_Line]) -> None:
    if lines:
        formats = {column: cell.format for column, cell in enumerate(lines[0].values()) if cell.format}
        book.table(name, list(lines[0]), ([cell.value for cell in line.values()] for line in lines), formats)


def _topic_line(topic: Topic, target: Target, units: Units, quotes: Quotes) -> _Line:
    return {
        "Topic": _Cell(topic["name"]),
        "Topic id": _Cell(topic["topic"]),
        "Documents": _Cell(topic["documents"], "#,##0"),
        **_figures(topic, target, units),
        "General opinion": _Cell(topic.get("general", False)),
        "Words": _Cell(", ".join(topic["words"])),
        **({} if quotes == "none" else {"Example": _Cell(next(iter(topic["examples"]), None))}),
    }


def _group_lines(topics: list[Topic], periods: Mapping[str, str | None], target: Target, units: Units) -> list[_Line]:
    lines = []
    for (by, period), topic in itertools.product(periods.items(), topics):
        for group in topic["by"][by]:
            line = {"Topic": _Cell(topic["name"]), "Column": _Cell(by)}
            if period:
                line |= {"Period": _Cell(group["value"]), "Starts": _Cell(first_day(group["value"].split()[0]))}
            else:
                line |= {"Group": _Cell(group["value"])}
            line |= {"Documents in it": _Cell(group["documents"], "#,##0")}
            line |= {"Small": _Cell(group["small"]), "Differs": _Cell(group["differs"])}
            lines.append(line | _figures(group, target, units))
    return lines


def _figures(figures: Topic | Group, target: Target, units: Units) -> _Line:
    """The values first, as they are what is read, and then the ends of their intervals."""
    fields: Mapping[str, Any] = figures
    amount = f"#,##0.{'0' * units.decimals}".rstrip(".")
    named = {"Raised by": (fields["reach"], 1.0, _SHARE)}
    if target.better:
        for share, field in (("criticised", "cost"), ("praised", "gain")):
            named[f"{share.title()} by"] = fields[share], 1.0, _SHARE
            named[f"{field.title()} ({units.name})"] = fields[field], units.scale, amount
    line, impact = {}, figures["impact"]
    if len(target.names) > _OUTPUTS:
        most = max(impact, key=lambda output: impact[output]["value"])
        line["Most toward"] = _Cell(most if impact[most]["value"] else None)
        named[f"Impact on that ({units.name})"] = impact[most], units.scale, amount
    else:
        for output in impact:
            named[f"Impact on {output} ({units.name})"] = impact[output], units.scale, amount
    for heading, (estimate, scale, style) in named.items():
        line[heading] = _Cell(estimate["value"] * scale, style)
    for (heading, (estimate, scale, style)), end in itertools.product(named.items(), ("low", "high")):
        line[f"{heading.removesuffix(f' ({units.name})')}, {end}"] = _Cell(estimate[end] * scale, style)
    return line


def _change_lines(found: Findings, topics: Sequence[Topic]) -> list[_Line]:
    names = {topic["topic"]: topic["name"] for topic in topics}
    lines = []
    for change in found["changes"]:
        line = {"Topic": _Cell(names[change["topic"]]), "Column": _Cell(change["by"])}
        line["Among"] = _Cell(change["among"] or "all documents")
        for heading, side in (("In", change["after"]), ("Against", change["before"])):
            line[heading] = _Cell(side["name"])
            line[f"{heading}: raised by"] = _Cell(side["reach"]["value"], _SHARE)
            line[f"{heading}: documents"] = _Cell(side["documents"], "#,##0")
        lines.append(line)
    return lines


def _news_lines(news: News, quotes: Quotes) -> list[_Line]:
    def line(name: str, change: str, before: float | None, now: float, add: str | None = None) -> _Line:
        shares = {"Raised in training by": _Cell(before, _SHARE), "Raised now by": _Cell(now, _SHARE)}
        adopting = {} if quotes == "none" else {"To adopt it, give edit --add": _Cell(add)}
        return {"Topic": _Cell(name), "Change": _Cell(change), **shares, **adopting}

    found = news["candidates"]
    lines = [line(one["name"], "new", None, one["documents"] / news["documents"], one["add"]) for one in found]
    for one in news["changes"]:
        lines.append(line(one["name"], one["change"], one["before"]["value"], one["now"]["value"]))
    return lines


def _add_mentions(book: Book, topics: Sequence[Topic], mentions: Mentions) -> None:
    records = tidy.mention_records(topics, mentions)
    if (first := next(records, None)) is None:
        return
    own = len(first) - len(mentions.columns)
    header = [_MENTION_HEADINGS[name] for name in list(first)[:own]] + list(first)[own:]
    rows = (list(record.values()) for record in itertools.chain([first], records))
    formats = {column: "0.00" for column, name in enumerate(header[:own]) if name == "Contribution"}
    book.table("Mentions", header, typed_rows(header, rows, range(own, len(header))), formats)
