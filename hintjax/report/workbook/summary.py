"""The first and last sheets of the workbook of topics: its findings with a chart, and what its columns mean."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, Literal

from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from hintjax.analysis.groups import SMALL
from hintjax.analysis.records import Topic
from hintjax.data.targets import Target
from hintjax.report.findings import Findings
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book

_CHARTED, _WIDTH = 12, 125
_COLOURS = {"cost": "#D9772B", "gain": "#2F6FB3", "reach": "#2F6FB3"}


def add_summary(book: Book, found: Findings, holds: str) -> Worksheet:
    """`holds` says what of people's text is in the workbook."""
    sheet = book.file.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _WIDTH)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 1)
    sheet.freeze_panes(1, 0)
    book.text(sheet, 0, 0, "What the documents say", book.file.add_format({"bold": True, "font_size": 15}))
    lines: list[tuple[str, dict[str, bool]]] = [(holds, {"italic": True})]
    lines += [(sentence, {}) for sentence in found["sentences"]]
    for row, (sentence, style) in enumerate([*lines, (found["caution"], {"italic": True})], 1):
        wrapped = textwrap.wrap(sentence, _WIDTH)  # LibreOffice does not wrap a cell beside a chart by itself
        sheet.set_row(row, 15 * len(wrapped) + 3)
        book.text(
            sheet, row, 0, "\n".join(wrapped), book.file.add_format({"text_wrap": True, "valign": "top", **style})
        )
    return sheet


def add_chart(book: Book, summary: Worksheet, subjects: Sequence[Topic], units: Units) -> None:
    """Its figures get a sheet of their own, so that sorting the topics does not change it."""
    topics, names = subjects[:_CHARTED], [topic["name"] for topic in subjects[:_CHARTED]]
    series: dict[Literal["cost", "gain", "reach"], str] = {"reach": "Raised by (%)"}
    title = "The topics that most documents raise, in percent"
    if units.outcome:
        series = {"cost": f"Cost ({units.name})", "gain": f"Gain ({units.name})"}
        title = f"What the costliest topics do to {units.outcome}, in {units.name}"
    columns: dict[str, list[Any]] = {"Topic": names}

    def added(heading: str, values: list[float]) -> str:
        columns[heading] = [round(units.scale * value, 4) for value in values]
        return f"=Chart!{xl_range_abs(1, len(columns) - 1, len(topics), len(columns) - 1)}"

    chart = book.file.add_chart({"type": "bar"})
    for field, heading in series.items():
        found = [topic[field] for topic in topics]
        values = added(heading, [one["value"] for one in found])
        below = added(f"{heading}: margin below", [one["value"] - one["low"] for one in found])
        above = added(f"{heading}: margin above", [one["high"] - one["value"] for one in found])
        chart.add_series(
            {
                "name": heading,
                "categories": ["Chart", 1, 0, len(topics), 0],
                "values": values,
                "categories_data": names,  # for viewers that do not calculate
                "values_data": columns[heading],
                "fill": {"color": _COLOURS[field]},
                "x_error_bars": {"type": "custom", "minus_values": below, "plus_values": above},
                "overlap": 100,
                "gap": 50,
            }
        )
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_y_axis({"reverse": True, "label_position": "low", "major_tick_mark": "none"})
    ends = [units.scale * topic[field][end] for topic in topics for field in series for end in ("low", "high")]
    chart.set_x_axis({"major_gridlines": {"visible": True, "line": {"color": "#DDDDDD"}}, **_axis_range(ends)})
    chart.set_legend({"position": "bottom"} if units.outcome else {"none": True})
    chart.set_size({"width": 860, "height": 130 + 24 * len(topics)})
    summary.insert_chart(summary.dim_rowmax + 2, 0, chart)
    book.table("Chart", list(columns), zip(*columns.values(), strict=True))


def _axis_range(values: list[float]) -> dict[str, float]:
    """Round ends that hold zero and the intervals. LibreOffice would fit the axis to the bars alone."""
    least, most = min(0, *values), max(0, *values)
    if least == most:
        return {}
    step = 10 ** math.floor(math.log10((most - least) / 1.5))
    return {"min": math.floor(least / step) * step, "max": math.ceil(most / step) * step, "major_unit": step}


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
