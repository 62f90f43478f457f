"""The charts of the workbook's summary. Their figures have a sheet of their own, which sorting the topics spares."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from hintjax.analysis.records import Topic
from hintjax.report.findings import has_enough
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book

_CHARTED, _WIDTH, _ROW = 15, 860, 20
_COLOURS = {"cost": "#D9772B", "criticised": "#D9772B", "praised": "#2F6FB3", "reach": "#268A8A"}
_GRID = {"major_gridlines": {"visible": True, "line": {"color": "#DDDDDD"}}}

_Field = Literal["cost", "reach", "criticised", "praised"]


def add_charts(book: Book, summary: Worksheet, subjects: Sequence[Topic], units: Units, documents: int) -> None:
    """The costs, and how often against how much. Without costs, how many raise, criticise and praise each topic."""
    sheet, row = _ChartSheet(book, subjects[:_CHARTED]), summary.dim_rowmax + 2
    if units.outcome:
        title = f"What each topic's criticism costs {units.outcome}, in {units.name}"
        charts = [sheet.bars(title, {"cost": f"Cost ({units.name})"}, units.scale)]
        if any(shown := [has_enough(topic, "criticised", documents) for topic in sheet.topics]):
            charts.append(sheet.often_and_much(shown, units))
    else:
        charts = [sheet.bars("The topics that most documents raise, in percent", {"reach": "Raised by (%)"}, 100)]
        if "criticised" in subjects[0]:
            sides: dict[_Field, str] = {"criticised": "Criticised by (%)", "praised": "Praised by (%)"}
            charts.append(sheet.bars("How many criticise and praise them, in percent", sides, 100))
    height = max(130 + 24 * len(sheet.topics), 360)
    for number, chart in enumerate(charts):
        chart.set_size({"width": _WIDTH, "height": height})
        summary.insert_chart(row + number * (height // _ROW + 2), 0, chart)
    book.table("Chart", list(sheet.columns), zip(*sheet.columns.values(), strict=True))


class _ChartSheet:
    def __init__(self, book: Book, topics: Sequence[Topic]) -> None:
        self._file, self.topics = book.file, topics
        self.columns: dict[str, list[Any]] = {"Topic": [topic["name"] for topic in topics]}

    def bars(self, title: str, series: dict[_Field, str], scale: float) -> Any:
        chart = self._file.add_chart({"type": "bar"})
        for field, heading in series.items():
            found = [topic[field] for topic in self.topics]
            values = self._added(heading, [one["value"] for one in found], scale)
            below = self._added(f"{heading}: margin below", [one["value"] - one["low"] for one in found], scale)
            above = self._added(f"{heading}: margin above", [one["high"] - one["value"] for one in found], scale)
            chart.add_series(
                {
                    "name": heading,
                    "categories": ["Chart", 1, 0, len(self.topics), 0],
                    "values": values,
                    "categories_data": self.columns["Topic"],  # for viewers that do not calculate
                    "values_data": self.columns[heading],
                    "fill": {"color": _COLOURS[field]},
                    "x_error_bars": {"type": "custom", "minus_values": below, "plus_values": above},
                    "gap": 50,
                }
            )
        ends = [scale * topic[field][end] for topic in self.topics for field in series for end in ("low", "high")]
        chart.set_title({"name": title, "name_font": {"size": 12}})
        chart.set_y_axis({"reverse": True, "label_position": "low", "major_tick_mark": "none"})
        chart.set_x_axis(_GRID | _axis_range(ends))
        chart.set_legend({"position": "bottom"} if len(series) > 1 else {"none": True})
        return chart

    def often_and_much(self, shown: list[bool], units: Units) -> Any:
        """A series for each topic, so that its label is its name's cell and never text that Excel would parse."""
        often, much = "Criticised by (%)", f"Cost each ({units.name})"
        self._added(often, [topic["criticised"]["value"] for topic in self.topics], 100)
        each = [topic["cost_each"]["value"] if own else None for topic, own in zip(self.topics, shown, strict=True)]
        self._added(much, each, units.scale)
        chart, last = self._file.add_chart({"type": "scatter"}), len(self.columns) - 1
        colour = {"color": _COLOURS["cost"]}
        for row in [row for row, own in enumerate(shown, 1) if own]:
            chart.add_series(
                {
                    "name": ["Chart", row, 0],
                    "categories": ["Chart", row, last - 1, row, last - 1],
                    "values": ["Chart", row, last, row, last],
                    "name_data": [self.columns["Topic"][row - 1]],
                    "categories_data": [self.columns[often][row - 1]],
                    "values_data": [self.columns[much][row - 1]],
                    "marker": {"type": "circle", "size": 8, "fill": colour, "border": colour},
                    "data_labels": {"series_name": True, "position": "right", "font": {"size": 8}},
                }
            )
        chart.set_title({"name": "How often, and how much", "name_font": {"size": 12}})
        chart.set_x_axis({"name": often, "label_position": "low"} | _axis_range([1.2 * max(self.columns[often])]))
        chart.set_y_axis({"name": much} | _GRID)
        chart.set_legend({"none": True})
        return chart

    def _added(self, heading: str, values: Sequence[float | None], scale: float) -> str:
        self.columns[heading] = [None if value is None else round(scale * value, 4) for value in values]
        return f"=Chart!{xl_range_abs(1, len(self.columns) - 1, len(self.topics), len(self.columns) - 1)}"


def _axis_range(values: list[float]) -> dict[str, float]:
    """Round ends that hold zero and the intervals. LibreOffice would fit the axis to the bars alone."""
    least, most = min(0, *values), max(0, *values)
    if least == most:
        return {}
    step = 10 ** math.floor(math.log10((most - least) / 1.5))
    return {"min": math.floor(least / step) * step, "max": math.ceil(most / step) * step, "major_unit": step}
