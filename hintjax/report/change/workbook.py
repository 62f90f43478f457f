"""The workbook of a comparison: its findings with a waterfall, the parts, the scores, and the clauses behind them."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter.worksheet import Worksheet

from hintjax.analysis.comparison.compare import Pair, clauses_behind
from hintjax.analysis.comparison.records import Comparison, Part
from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Estimate
from hintjax.report.change.wording import HOLDS, NOUNS, SHARE_NAMES, UNEXPLAINED, Bar, shares_of, waterfall, worded
from hintjax.report.sharing import Quotes
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book, workbook
from hintjax.report.workbook.figures import SHARE
from hintjax.report.workbook.summary import add_summary
from hintjax.text.cleaning import readable, with_tags
from hintjax.text.masking import masked

_GRIDLINES = 8
_WORSE, _BETTER, _UNEXPLAINED, _WHOLE = "#D9772B", "#2F6FB3", "#B0B7BF", "#56616E"


def write_change(path: Path, found: Comparison, target: Target, pair: Pair, quotes: Quotes) -> None:
    units, words = Units.of(target), worded(found, target)
    with workbook(path) as book:
        summary = add_summary(book, words["headline"], HOLDS[quotes], words["sentences"], words["notes"])
        _parts(book, found, "Topics", [(None, part) for part in found["topics"]], units)
        if subtopics := [(part["name"], one) for part in found["topics"] for one in part["subtopics"]]:
            _parts(book, found, "Sub-topics", subtopics, units)
        if found["change"]:
            _scores(book, found, units)
        if quotes != "none":
            clauses = _clauses(found, pair) if quotes == "all" else _quotations(found)
            book.table("Clauses", ["Topic", "Sub-topic", "Kind", "From", "Clause"], clauses)
        if bars := waterfall(found, target):
            _waterfall(book, summary, bars, found, units)


def _ends(estimate: Estimate | None, units: Units) -> list[float]:
    assert estimate is not None
    return [units.scale * figure for figure in (estimate["value"], estimate["low"], estimate["high"])]


def _amounts(units: Units, columns: range) -> dict[int, str]:
    return dict.fromkeys(columns, "0." + "0" * (units.decimals + 1))


def _parts(book: Book, found: Comparison, name: str, parts: Sequence[tuple[str | None, Part]], units: Units) -> None:
    """Each part comes with its topic's name, if it is a sub-topic's. The topics' sheet sums to the whole change."""
    is_top, kinds = name == "Topics", shares_of(found)
    header = ["Topic"] if is_top else ["Topic", "Sub-topic"]
    first = len(header)
    if found["change"]:
        header += [f"Part ({units.name})", "Low", "High", "From criticism", "From praise", "Stands out"]
    formats = dict.fromkeys(range(len(header), len(header) + 3 * len(kinds)), SHARE)
    formats |= _amounts(units, range(first, len(header)))
    for kind in kinds:
        header += [f"{SHARE_NAMES[kind]}, {side['name']}" for side in (found["before"], found["after"])]
        header += [f"{SHARE_NAMES[kind]}: beyond chance"]
    rows = []
    for parent, part in parts:
        row: list[Any] = [part["name"]] if is_top else [parent, part["name"]]
        if found["change"]:
            tones = [units.scale * (amount or 0.0) for amount in (part["of_criticism"], part["of_praise"])]
            row += [*_ends(part["change"], units), *tones, part["cause"]]
        for shift in filter(None, (part[kind] for kind in kinds)):
            row += [shift["before"]["value"], shift["after"]["value"], shift["stands_out"]]
        rows.append(row)
    if is_top and found["change"]:
        rows.append([UNEXPLAINED, *_ends(found["unexplained"], units), *[None] * (len(header) - 4)])
    book.table(name, header, rows, formats)


def _scores(book: Book, found: Comparison, units: Units) -> None:
    rows: list[list[Any]] = []
    for side in (found["before"], found["after"]):
        figures = [units.scale * (figure or 0.0) for figure in (side["score"], side["low"], side["high"])]
        rows.append([side["name"], side["documents"], *figures])
    rows.append(["The whole change", None, *_ends(found["change"], units)])
    if mix := found["mix"]:
        rows.append([f"From the mix of {mix['column']}", None, *_ends(mix["change"], units)])
        rows.append([f"Like for like, within each {mix['column']}", None, *_ends(mix["within"], units)])
    header, formats = ["Documents", f"Score ({units.name})", "Low", "High"], _amounts(units, range(2, 5))
    book.table("Scores", ["Of", *header], rows, formats)
    if periods := [[one["name"], one["documents"], *_ends(one["score"], units), one["full"]] for one in found["trend"]]:
        book.table("Over time", ["Period", *header, "Period is over"], periods, formats)


def _quotations(found: Comparison) -> Iterator[list[str | None]]:
    for topic in found["topics"]:
        for part in (topic, *topic["subtopics"]):
            start = [topic["name"], None if part is topic else part["name"], NOUNS[part["moved"]].lower()]
            yield from ([*start, found[part["quoted"]]["name"], quote] for quote in part["quotes"])


def _clauses(found: Comparison, pair: Pair) -> Iterator[list[str | None]]:
    """Every clause of the kind that moved, on both sides. Whole documents are masked, since a detail may span two."""
    texts: dict[tuple[int, int], str] = {}
    for part, (number, side) in itertools.product(found["topics"], enumerate((found["before"], found["after"]))):
        table, own = clauses_behind(pair, part, number)
        names = {one["topic"]: one["name"] for one in part["subtopics"]}
        for clause in own if table.texts else ():
            document = table.document[clause]
            if (number, document) not in texts:
                texts[number, document] = masked((table.texts or [])[document])
            text = readable(texts[number, document][slice(*with_tags(texts[number, document], *table.spans[clause]))])
            yield [part["name"], names.get(table.subtopic[clause]), NOUNS[part["moved"]].lower(), side["name"], text]


def _waterfall(book: Book, summary: Worksheet, bars: list[Bar], found: Comparison, units: Units) -> None:
    """Each step stands on a hidden column, and has a piece on each side of zero. A hidden line holds the intervals."""
    names = [f"{bar.name} ({bar.shown})" for bar in bars]
    names.append(f"The whole change ({units.signed(sum(bar.value for bar in bars))})")
    reached = np.cumsum([0, *(units.scale * bar.value for bar in bars)])
    starts, ends = np.append(reached[:-1], 0), np.append(reached[1:], reached[-1])
    intervals = [*(bar.interval for bar in bars), found["change"]]
    value, low, high = np.transpose([_ends(one, units) if one else [0.0] * 3 for one in intervals])
    columns = {
        "Hidden": np.clip(0, np.minimum(starts, ends), np.maximum(starts, ends)),
        "Above zero": abs(ends.clip(min=0) - starts.clip(min=0)),
        "Below zero": -abs(ends.clip(max=0) - starts.clip(max=0)),
        "Ends at": ends,
        "Margin below": value - low,
        "Margin above": high - value,
    }

    def series(heading: str, **looks: Any) -> dict[str, Any]:
        column = 1 + list(columns).index(heading)
        cells = {"categories": ["Chart", 1, 0, len(names), 0], "values": ["Chart", 1, column, len(names), column]}
        cached = {
            "categories_data": names,
            "values_data": columns[heading].tolist(),
        }  # for viewers that do not calculate
        return {"name": heading, **cells, **cached, **looks}

    colours = np.where((ends < starts) != units.lowest_is_best, _WORSE, _BETTER).tolist()
    points = [{"fill": {"color": colour}} for colour in (*colours[:-2], _UNEXPLAINED, _WHOLE)]
    chart, line = book.file.add_chart({"type": "column", "subtype": "stacked"}), book.file.add_chart({"type": "line"})
    chart.add_series(series("Hidden", fill={"none": True}, border={"none": True}, gap=50))
    for heading in ("Above zero", "Below zero"):
        chart.add_series(series(heading, points=points, border={"none": True}))
    last = len(names) + 1
    margins = {"type": "custom", "minus_values": f"=Chart!$F$2:$F${last}", "plus_values": f"=Chart!$G$2:$G${last}"}
    line.add_series(series("Ends at", line={"none": True}, y_error_bars=margins))
    chart.combine(line)
    least, most = min(0, *(ends - value + low)), max(0, *(ends + high - value))
    finest = (most - least or 1) / _GRIDLINES
    step = next(one for one in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(finest)) if one >= finest)
    span = {"min": step * np.floor(least / step), "max": step * np.ceil(most / step)}  # or an interval may be cut off
    chart.set_title({"name": f"The change in {units.outcome}, in {units.name}", "name_font": {"size": 12}})
    chart.set_x_axis({"label_position": "low", "major_tick_mark": "none"})
    chart.set_y_axis(
        {
            "major_gridlines": {"visible": True, "line": {"color": "#DDDDDD"}},
            "num_format": _amounts(units, range(1))[0],
            "major_unit": step,
            **span,
        }
    )
    chart.set_legend({"none": True})
    chart.set_size({"width": 860, "height": 520})
    summary.insert_chart(summary.dim_rowmax + 2, 0, chart)
    rows = zip(names, *(column.tolist() for column in columns.values()), strict=True)
    book.table("Chart", ["Step", *columns], rows, _amounts(units, range(1, 7)))
