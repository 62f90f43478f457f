"""The first and last sheets of the workbook of topics: its findings with a chart, and what its columns mean."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from hintjax.report.findings import Findings
from hintjax.report.findings_units import Units
from hintjax.report.workbook import Book
from hintjax.results import Topic
from hintjax.targets import Target
from hintjax.topics.groups import SMALL

_CHARTED, _WIDTH = 12, 125
_COLOURS = {"cost": "#D9772B", "gain": "#2F6FB3", "reach": "#2F6FB3"}


def add_summary(book: Book, found: Findings, subjects: Sequence[Topic], units: Units, header: list[str]) -> None:
    """The chart reads the first rows of the sheet "Topics", which has this `header` and lists `subjects` first."""
    sheet = book.file.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _WIDTH)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 1)
    sheet.freeze_panes(1, 0)
    book.text(sheet, 0, 0, "What the documents say", book.file.add_format({"bold": True, "font_size": 15}))
    wrapped = {"text_wrap": True, "valign": "top"}
    lines = [(sentence, book.file.add_format(wrapped)) for sentence in found["sentences"]]
    lines.append((found["caution"], book.file.add_format({**wrapped, "italic": True, "font_color": "#555555"})))
    for row, (sentence, style) in enumerate(lines, 1):
        sheet.set_row(row, 15 * math.ceil(len(sentence) / _WIDTH) + 3)
        book.text(sheet, row, 0, sentence, style)
    if subjects:
        sheet.insert_chart(len(lines) + 2, 0, _chart(book, subjects[:_CHARTED], units, header))


def _chart(book: Book, topics: Sequence[Topic], units: Units, header: list[str]) -> Any:
    chart = book.file.add_chart({"type": "bar"})
    series: dict[Literal["cost", "gain", "reach"], str] = {"reach": "Raised by"}
    title, scale = "The topics that most documents raise", 1.0
    if units.outcome:
        series = {"cost": f"Cost ({units.name})", "gain": f"Gain ({units.name})"}
        title, scale = f"What the costliest topics do to {units.outcome}, in {units.name}", units.scale
    for field, heading in series.items():
        column, estimates = header.index(heading), [topic[field] for topic in topics]
        bars = {
            "type": "custom",
            "plus_values": [round(scale * (one["high"] - one["value"]), 6) for one in estimates],
            "minus_values": [round(scale * (one["value"] - one["low"]), 6) for one in estimates],
            "line": {"color": "#333333"},
        }
        chart.add_series(
            {
                "name": heading,
                "categories": ["Topics", 1, 0, len(topics), 0],
                "values": ["Topics", 1, column, len(topics), column],
                "categories_data": [topic["name"] for topic in topics],  # for viewers that do not calculate
                "values_data": [scale * one["value"] for one in estimates],
                "fill": {"color": _COLOURS[field]},
                "x_error_bars": bars,
                "overlap": 100,
                "gap": 50,
            }
        )
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_y_axis({"reverse": True, "label_position": "low", "major_tick_mark": "none"})
    chart.set_x_axis({"major_gridlines": {"visible": True, "line": {"color": "#DDDDDD"}}})
    chart.set_legend({"position": "bottom"} if units.outcome else {"none": True})
    chart.set_size({"width": 860, "height": 130 + 24 * len(topics)})
    return chart


def add_notes(book: Book, target: Target, units: Units) -> None:
    moved = "the mean predicted rating" if not target.in_shares else "the predicted share of that label"
    notes = {"Raised by": "The share of all documents, labelled or not, that mention the topic."}
    if units.outcome:
        notes["Criticised by, Praised by"] = "The share of all documents that speak against it, or for it."
        notes["Cost, Gain"] = f"What its criticism takes off {units.outcome}, and what its praise adds."
    if target.names:
        notes["Impact"] = f"How far {moved} falls if the topic's sentences count for nothing."
        notes["Contribution"] = "A sentence's part of its document's score for the label under Toward."
    notes |= {
        "low, high": "The ends of a 95% interval: how far the figure could move with other documents of this kind.",
        "Differs": "More, or fewer, raise the topic here than in the rest, beyond what luck would give.",
        "Small": f"Fewer than {SMALL} documents. Do not rank these.",
        "General opinion": "A verdict with no reason, such as “Never again!”. It is kept out of the rankings.",
        "Counts document": "1 on a document's first sentence of a topic. Sum it in a pivot table to count documents.",
    }
    sheet = book.table("Notes", ["Column", "Means"], notes.items())
    sheet.set_column(1, 1, 110)
