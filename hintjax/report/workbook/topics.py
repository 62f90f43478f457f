"""The workbook of topics: a summary with charts, then the topics, their groups and dates, and every mention."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hintjax.analysis.groups import grouping
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import News, Topic
from hintjax.analysis.result import Analysis
from hintjax.report import tidy
from hintjax.report.findings import Findings, agreement_in_words, findings, ranked_subtopics, ranking
from hintjax.report.sharing import HOLDS, MASKED, Quotes, chosen_quotes, shown_topics
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book, Marked, workbook
from hintjax.report.workbook.cells import typed_rows
from hintjax.report.workbook.charts import add_charts
from hintjax.report.workbook.figures import SHARE, Cell, FigureLines, Line, Listed
from hintjax.report.workbook.summary import add_notes, add_summary
from hintjax.text.masking import masked_all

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
        figures = FigureLines(mentions, quotes)
        ranked = [Listed(topic, None) for topic in (*subjects, *general)]
        finer = [Listed(one, topic) for topic, _ in ranked for one in ranked_subtopics(topic)]
        periods = {by: grouping(mentions.columns, by).period for by in topics[0]["by"]}
        sheets = {
            "Topics": figures.of_topics(ranked),
            "Subtopics": figures.of_topics(finer),
            "Changes": _change_lines(found, topics),
        }
        for start, level in (("By", ranked), ("Subtopics by", finer)):
            sheets[f"{start} question"] = figures.of_questions(level)
            sheets[f"{start} group"] = figures.of_groups(level, [by for by in periods if not periods[by]])
            sheets[f"{start} date"] = figures.of_periods(level, [by for by in periods if periods[by]])
        sheets["New"] = _news_lines(news, quotes) if news else []
        sheets, found, outcome = masked_all((sheets, found, units.outcome))
        units = dataclasses.replace(units, outcome=outcome)
        holds = f"{_AS_TYPED if quotes == 'all' else HOLDS[quotes]} {MASKED}"
        notes = [" ".join([*found["notes"], agreement_in_words(analysis.agreement)]), found["caution"]]
        summary = add_summary(book, found["headline"], holds, found["sentences"], notes)
        for sheet, lines in sheets.items():
            _add(book, sheet, lines)
        if quotes == "all":
            _add_mentions(book, topics, mentions)
        codebook = [
            [one["topic"], one["name"], parent and parent["name"], "\n".join(one["examples"])]
            for one, parent in tidy.both_levels(topics)
        ]
        book.table("Codebook", ["topic", "name", "parent", "examples"], codebook)
        if charted := [topic for topic in subjects if not topic.get("mixed")]:
            add_charts(book, summary, charted, units, len(mentions))
        add_notes(book, mentions, units)


def _add(book: Book, name: str, lines: list[Line]) -> None:
    if lines:
        formats = {column: cell.format for column, cell in enumerate(lines[0].values()) if cell.format}
        book.table(name, list(lines[0]), ([cell.value for cell in line.values()] for line in lines), formats)


def _change_lines(found: Findings, topics: Sequence[Topic]) -> list[Line]:
    names = {topic["topic"]: topic["name"] for topic in topics}
    lines = []
    for change in found["changes"]:
        line = {"Topic": Cell(names[change["topic"]]), "Column": Cell(change["by"])}
        line["Among"] = Cell(change["among"] or "all documents")
        for heading, side in (("In", change["after"]), ("Against", change["before"])):
            line[heading] = Cell(side["name"])
            line[f"{heading}: raised by"] = Cell(side["reach"]["value"], SHARE)
            line[f"{heading}: documents"] = Cell(side["documents"], "#,##0")
        lines.append(line)
    return lines


def _news_lines(news: News, quotes: Quotes) -> list[Line]:
    def line(name: str, change: str, before: float | None, now: float, add: str | None = None) -> Line:
        shares = {"Raised in training by": Cell(before, SHARE), "Raised now by": Cell(now, SHARE)}
        adopting = {} if quotes == "none" else {"To adopt it, give edit --add": Cell(add)}
        return {"Topic": Cell(name), "Change": Cell(change), **shares, **adopting}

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

    def cells(record: tidy.Flat) -> list[Any]:
        marked = {"sentence": Marked(record["sentence"], record["clause"])} if "clause" in record else {}
        return list((record | marked).values())

    rows = map(cells, itertools.chain([first], records))
    formats = {column: "0.00" for column, name in enumerate(header[:own]) if name == "Contribution"}
    book.table("Mentions", header, typed_rows(header, rows, range(own, len(header))), formats)
