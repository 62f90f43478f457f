"""PowerPoint's own bars, lines and scatters, each with a workbook of its figures and in the theme's colours.

python-pptx's writers have no error bars, and would store a topic named "=1+1" as a formula.
"""

import dataclasses
import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xlsxwriter

from hintjax.data.targets.metrics import Estimate
from hintjax.report.slides.fitting import LEADING, plain, told_apart, width
from hintjax.report.slides.labels import Spot, label_spots
from hintjax.report.slides.master import Box, xml
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book

BLUE, ORANGE, TEAL, DARK, GREY = "accent1", "accent2", "accent3", "accent6", "accent6 pale"
SHARE_COLOURS = {"reach": TEAL, "criticised": ORANGE, "praised": BLUE}
MOST_BARS = 10
INTERVALS = "Thin lines, and ranges in brackets, are 95% intervals."
_THICKEST, _NAMES_SHARE, _TICKS, _GAP = 46, 0.45, 24, 6
_LABEL_ROOM = 170


class Measure(NamedTuple):
    """What a chart's figures are. They are multiplied by `scale`; a `unit` of "%" then follows each."""

    title: str
    scale: float = 1
    decimals: int = 0
    unit: str = ""
    signed: bool = False

    def format(self, decimals: int) -> str:
        """As Excel's number format."""
        number = f"#,##{0:.{decimals}f}" + f'"{self.unit}"' * bool(self.unit)
        return f"+{number};-{number};{number}" if self.signed else number


def percentage(title: str) -> Measure:
    return Measure(f"{title} (%)", 100, 0, "%")


def amount(title: str, units: Units, signed: bool = False) -> Measure:
    return Measure(f"{title} ({units.name})", units.scale, units.decimals, signed=signed)


class Mark(NamedTuple):
    """A bar or a point. `across` is its place on the horizontal axis of a scatter."""

    name: str
    figure: Estimate | None
    colour: str = BLUE
    across: float = 0


class _Axis(NamedTuple):
    title: str
    least: float
    most: float
    step: float
    format: str
    ticks: str

    def share(self, value: float) -> float:
        return (value - self.least) / (self.most - self.least)


@dataclasses.dataclass(frozen=True)
class Chart:
    """What python-pptx asks of a chart's data. `unlabelled` are the points for whose names there was no room."""

    table: list[list[Any]]
    drawing: dict[str, Any]
    unlabelled: Sequence[str] = ()

    def xml_bytes(self, chart_type: object) -> bytes:
        return xml("chart", table=self.table, **self.drawing)

    @property
    def xlsx_blob(self) -> bytes:
        with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
            Book(book).table("Data", self.table[0], self.table[1:])
        return file.getvalue()


def exact(value: float) -> Estimate:
    return {"value": value, "low": value, "high": value}


def pale(colour: str) -> str:
    return f"{colour} pale"


def bars(measure: Measure, marks: Sequence[Mark], box: Box, top: float = 0) -> Chart:
    """From the top down, each with its figure beyond its interval. The axis holds `top`, to match another's."""
    if measure.unit == "%" and any(mark.figure and 0 < abs(mark.figure["value"]) < 0.0095 for mark in marks):
        measure = measure._replace(decimals=1)  # or a few people would read as none
    row = (box.height - _TICKS) / len(marks)
    room, most_lines = _NAMES_SHARE * box.width - 4 * _GAP, 2 if row >= 2 * LEADING * box.size else 1
    table = _table(measure, marks, told_apart([plain(mark.name) for mark in marks], room, box.size, most_lines))
    left = max(width(part, box.size) for line in table[1:] for part in line[0].split("\n")) + 4 * _GAP
    wide, ends = box.width - left - 3 * _GAP, [0, measure.scale * top, *_ends(table)]
    label = width(f"+{max(map(abs, ends)):,.{measure.decimals}f}{measure.unit}", box.size, bold=True) + 2 * _GAP
    spare = (max(ends) - min(ends)) * label / (wide - 2 * label)
    reaches = [
        value - below - spare if value < 0 else value + above + spare for _, value, below, above, *_ in table[1:]
    ]
    axis = _axis(measure, [*ends, *reaches, (max(ends) + spare) * bool(top)], wide / 42, whole_steps=False)
    plot = left / box.width, 0, wide / box.width, row * len(marks) / box.height
    shifts = [(-below if value < 0 else above) / (axis.most - axis.least) for _, value, below, above, *_ in table[1:]]
    spots = [Spot("outEnd", shift * plot[2] + math.copysign(_GAP / 2 / box.width, shift)) for shift in shifts]
    gap = int(np.clip(100 * (row / _THICKEST - 1), 55, 500))  # in percent of a bar's thickness
    return Chart(table, _drawing("bar", box, marks, table, axis, plot) | {"spots": spots, "skip": 1, "gap": gap})


def line(measure: Measure, marks: Sequence[Mark], box: Box) -> Chart:
    """A mark with no figure is a gap. Only as many periods are named as there is room for."""
    table = _table(measure, marks, [plain(mark.name) for mark in marks])
    axis, each = _axis(measure, _ends(table), 6), max(width(line[0], box.size) for line in table[1:]) + 2 * _GAP
    plot = 0.09, 0.03, 0.86, 0.87
    skip = math.ceil(each * len(marks) / (plot[2] * box.width))
    return Chart(table, _drawing("line", box, marks, table, axis, plot) | {"skip": skip})


def scatter(across: Measure, up: Measure, marks: Sequence[Mark], box: Box) -> Chart:
    """The first marks have the first choice of room for their names. Intervals are in the workbook alone."""
    table = _table(up, marks, told_apart([plain(mark.name) for mark in marks], _LABEL_ROOM, box.size))
    for row, value in zip(table, [across.title, *(round(across.scale * m.across, 6) for m in marks)], strict=True):
        row.insert(4, value)
    xs, ys = [row[4] for row in table[1:]], [row[1] for row in table[1:]]
    x_axis, y_axis = _axis(across, [0, 1.15 * max(xs)], 7), _axis(up, [0, *(1.1 * y for y in ys)], 6)
    plot = left, top, wide, tall = 0.12, 0.03, 0.85, 0.81
    points = [
        ((left + wide * x_axis.share(x)) * box.width, (top + tall * (1 - y_axis.share(y))) * box.height)
        for x, y in zip(xs, ys, strict=True)
    ]
    frame = left * box.width, 0, box.width, (top + tall) * box.height
    spots = label_spots([row[0] for row in table[1:]], points, frame, box)
    drawing = _drawing("scatter", box, marks, table, y_axis, plot) | {"across": x_axis, "spots": spots}
    return Chart(table, drawing, [mark.name for mark, spot in zip(marks, spots, strict=True) if spot is None])


def _table(measure: Measure, marks: Sequence[Mark], names: Sequence[str]) -> list[list[Any]]:
    table: list[list[Any]] = [["Name", plain(measure.title), "95% margin below", "95% margin above", "Full name"]]
    for name, mark in zip(names, marks, strict=True):
        figures: list[float | None] = [None] * 3
        if one := mark.figure:
            parts = one["value"], one["value"] - one["low"], one["high"] - one["value"]
            figures = [round(measure.scale * part, 6) + 0.0 for part in parts]
        table.append([name, *figures, plain(mark.name)])
    return table


def _ends(table: list[list[Any]]) -> list[float]:
    return [end for row in table[1:] if row[1] is not None for end in (row[1] - row[2], row[1] + row[3])]


def _drawing(
    kind: str, box: Box, marks: Sequence[Mark], table: list[list[Any]], axis: _Axis, plot: Sequence[float]
) -> dict[str, Any]:
    colours, intervals = [mark.colour for mark in marks], any(row[2] or row[3] for row in table[1:])
    return {"kind": kind, "size": box.size, "colours": colours, "intervals": intervals, "axis": axis, "plot": plot}


def _axis(measure: Measure, values: Sequence[float], steps: float, whole_steps: bool = True) -> _Axis:
    """Holds the values in about `steps` round steps. Ticks are counted from the lower end, so that is always round."""
    least, most = min(values), max(values)
    most = most if most > least else least + 1
    power = math.floor(math.log10((most - least) / steps))
    step = min(size for size in (10.0**power * factor for factor in (1, 2, 5, 10)) if size >= (most - least) / steps)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    least, most = math.floor(least / step) * step, math.ceil(most / step) * step if whole_steps else most
    formats = measure.format(measure.decimals), measure._replace(signed=False).format(decimals)
    return _Axis(plain(measure.title), round(least, 9), round(most, 9), round(step, 9), *formats)
