"""A comparison as text for a terminal."""

import textwrap
from collections.abc import Iterator

from hintjax.analysis.comparison.records import Comparison, Part, Shift
from hintjax.data.targets import Target
from hintjax.report.change.wording import MOST_CAUSES, SHARE_NAMES, shares_of, waterfall, worded
from hintjax.report.terminal.text import printable, table
from hintjax.report.units import Units, percent

_WIDTH = 110


def findings_text(found: Comparison, target: Target) -> str:
    return _wrapped(worded(found, target)["sentences"])


def change_text(found: Comparison, target: Target) -> str:
    """The findings, a table of the parts, what people said of the first causes, and the notes."""
    words = worded(found, target)
    figures = _parts(found, target) if found["change"] else _shares(found)
    return "\n\n".join([_wrapped(words["sentences"]), figures, *_quotations(found), _wrapped(words["notes"])])


def _wrapped(sentences: list[str]) -> str:
    return "\n".join(textwrap.fill(printable(sentence), _WIDTH, subsequent_indent="  ") for sentence in sentences)


def _parts(found: Comparison, target: Target) -> str:
    units, kinds, parts = Units.of(target), shares_of(found), {part["topic"]: part for part in found["topics"]}
    rows = [["", units.name, "95% interval", *(SHARE_NAMES[kind] for kind in kinds)]]
    for bar in waterfall(found, target):
        part = None if bar.topic is None else parts[bar.topic]
        shifts = [_shift(part[kind]) if part else "" for kind in kinds]
        interval = units.interval(bar.interval) if bar.interval else ""
        rows.append([bar.name + " *" * (bar.kind == "cause"), bar.shown, interval, *shifts])
        for one in part["subtopics"] if part and part["cause"] else ():
            assert one["change"] is not None
            figures = units.signed(one["change"]["value"]), units.interval(one["change"])
            rows.append([f"  {one['name']}" + " *" * one["cause"], *figures, *(_shift(one[kind]) for kind in kinds)])
    assert found["change"] is not None
    whole = units.signed(found["change"]["value"]), units.interval(found["change"])
    rows.append(["The whole change", *whole, *[""] * len(kinds)])
    return table(rows) + "\n* stands out from chance" * any(part["cause"] for part in found["topics"])


def _shares(found: Comparison) -> str:
    kinds = shares_of(found)
    rows = [[part["name"], *(_shift(part[kind], marked=True) for kind in kinds)] for part in found["topics"]]
    return table([["", *(f"{SHARE_NAMES[kind]}  " for kind in kinds)], *rows]) + "\n* stands out from chance"


def _shift(shift: Shift | None, marked: bool = False) -> str:
    assert shift is not None
    mark = (" *" if shift["stands_out"] else "  ") * marked
    return f"{percent(shift['before']['value'])} → {percent(shift['after']['value'])}{mark}"


def _quotations(found: Comparison) -> Iterator[str]:
    def is_named(part: Part) -> bool:
        shift = part[part["moved"]]
        return part["cause"] if found["change"] else bool(shift and shift["stands_out"])

    for part in [part for part in found["topics"] if is_named(part) and part["quotes"]][:MOST_CAUSES]:
        heading = f"{part['name']}, {found[part['quoted']]['name']}:"
        yield "\n".join([printable(heading), *(f"  “{printable(quote)}”" for quote in part["quotes"])])
