"""The geometry of a line chart. The template draws it as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 290, 10, 140  # in the template's 300 x 175 box
_MOST_POINTS = 150


def line_chart(
    title: str, lines: Mapping[str, Sequence[tuple[float, float]]], axis: str, percent: bool = False
) -> dict[str, Any]:
    """Neighbouring points are averaged where there are too many to see."""
    thinned = {
        name: [part.mean(0) for part in np.array_split(np.array(points), min(len(points), _MOST_POINTS))]
        for name, points in lines.items()
    }
    x, y = np.concatenate(list(thinned.values())).T
    x_ticks, y_ticks = _ticks(0, x.max()), _ticks(y.min(), y.max())

    def across(value: float) -> float:
        return round(float(np.interp(value, (x_ticks[0], x_ticks[-1]), (_LEFT, _RIGHT))), 1)

    def up(value: float) -> float:
        return round(float(np.interp(value, (y_ticks[0], y_ticks[-1]), (_BOTTOM, _TOP))), 1)

    return {
        "title": title,
        "axis": axis,
        "lines": {name: [(across(a), up(b)) for a, b in points] for name, points in thinned.items()},
        "x_ticks": [(across(tick), f"{tick:g}") for tick in x_ticks],
        "y_ticks": [(up(tick), f"{100 * tick:g}%" if percent else f"{tick:g}") for tick in y_ticks],
    }


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers, the first at or below `low` and the last at or above `high`."""
    span = max(high - low, abs(high) * 1e-4) if high > low else abs(high) / 10 or 1
    unit = 10 ** math.floor(math.log10(span / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 4)
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
