"""The points of a line chart. scripts/curves.js draws it."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from hintjax.training.history import Record

_MOST_POINTS = 150


class LineChart(TypedDict):
    title: str
    axis: str
    percent: bool
    lines: dict[str, list[list[float]]]


def line_chart(
    title: str, lines: Mapping[str, Sequence[tuple[float, float]]], axis: str, percent: bool = False
) -> LineChart:
    """Neighbouring points are averaged where there are too many to see."""
    thinned = {}
    for name, points in lines.items():
        finite = np.array(points)[np.isfinite(points).all(-1)]
        parts = np.array_split(finite, min(len(finite), _MOST_POINTS)) if len(finite) else []
        thinned[name] = [part.mean(0).round(6).tolist() for part in parts]
    return {"title": title, "axis": axis, "percent": percent, "lines": thinned}


def learning_curves(history: Sequence[Record]) -> list[LineChart]:
    series: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for record in sorted(history, key=lambda record: "dev" not in record):
        kind, values = ("dev", record["dev"]) if "dev" in record else ("train", record["train"])
        for name, value in values.items():
            series.setdefault((kind, name), []).append((record["epoch"], value))
    return [
        line_chart(f"{kind.capitalize()} {name.replace('_', ' ')}", {name: points}, "epoch", percent=name == "accuracy")
        for (kind, name), points in series.items()
    ]
