"""The workbook of a comparison: its findings with a waterfall, the parts, the scores, and the clauses behind them."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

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
    """Excel's up and down bars join the first line to the last, so a step may cross zero. The lines are hidden."""
    ends = list(itertools.accumulate(units.scale * bar.value for bar in bars))
    names = [f"{bar.name} ({bar.shown})" for bar in bars] + [
        f"The whole change ({units.signed(ends[-1] / units.scale)})"
    ]
    intervals = [*(bar.interval for bar in bars), found["change"]]
    figures = [_ends(one, units) if one else [0.0] * 3 for one in intervals]
    columns = {
        "Step": names,
        "From": [0.0, *ends[:-1], 0.0],
        "To": [*ends, ends[-1]],
        "Margin below": [value - low for value, low, _ in figures],
        "Margin above": [high - value for value, _, high in figures],
    }
    chart, last = book.file.add_chart({"type": "line"}), len(names) + 1
    margins = {"type": "custom", "minus_values": f"=Chart!$D$2:$D${last}", "plus_values": f"=Chart!$E$2:$E${last}"}
    for column, heading in ((1, "From"), (2, "To")):
        chart.add_series(
            {
                "name": heading,
                "categories": ["Chart", 1, 0, len(names), 0],
                "values": ["Chart", 1, column, len(names), column],
                "categories_data": names,  # for viewers that do not calculate
                "values_data": columns[heading],
                "line": {"none": True},
                **({"y_error_bars": margins} if heading == "To" else {}),
            }
        )
    blue, orange = ({"fill": {"color": colour}, "border": {"none": True}} for colour in ("#2F6FB3", "#D9772B"))
    is_up_good = found["improved"] == (ends[-1] > 0)
    chart.set_up_down_bars({"up": blue if is_up_good else orange, "down": orange if is_up_good else blue})
    chart.set_title({"name": f"The change in {units.outcome}, in {units.name}", "name_font": {"size": 12}})
    chart.set_x_axis({"label_position": "low", "major_tick_mark": "none"})
    chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#DDDDDD"}}})
    chart.set_legend({"none": True})
    chart.set_size({"width": 860, "height": 400})
    summary.insert_chart(summary.dim_rowmax + 2, 0, chart)
    book.table("Chart", list(columns), zip(*columns.values(), strict=True), _amounts(units, range(1, 5)))
