"""Ratings and amounts, as people type them."""

import collections
import dataclasses
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from hintjax.data.columns.scales import rank_of

_MONTH = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"  # Excel turns 4/5 into 4-May
_UNIT = (
    r"stars?|bubbles?|points?|pts?|sterne?n?|punkte?|[ée]toiles?|estrel+as?|stell[ae]|ster(?:ren)?|yıldız"
    r"|[*★⭐星分点]\ufe0f?"
)
_CURRENCY = r"[$€£¥₹₩₺₽]|usd|eur|gbp|chf"
_OF = r"/|out\ of|of|von|sur|de|su|van|av|z|из"
_RATING = re.compile(
    rf"""(?:(?:rated|scored)\ )?(?P<minus>-(?=\D))?(?P<before>{_CURRENCY})?\ ?
    (?P<number>[-+]?(?:\d{{1,3}}(?:[ ']\d{{3}})+(?:[.,]\d+)?|\d*(?:[.,]\d+)+|\d+)(?:e[-+]?\d+)?)
    (?:[ -]?(?:{_UNIT}))?
    (?:\ ?(?:{_OF})\ ?(?P<scale>\d+)(?:[.,]0)?(?:\ ?(?:{_UNIT}|[^\W\d]+))?|\ ?(?P<after>%|{_CURRENCY}))?
    (?:(?:\ ?[-–—:=(.)]\ ?|\ (?=(?-i:[A-Z][a-z])))(?!(?:{_MONTH})\b|or\b|million|thousand)[^\W\d]{{2}}\D*|\.)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_FIRST = re.compile(r"\D+\((-?\d+)\)")
_WORDS_FIRST = re.compile(r"(?P<words>[^\W\d]{2}\D*?)(?P<mark> ?[:=–—] ?| - |-| )(?P<rest>-?\d.*)")
_STARS = re.compile(r"[★⭐*]+☆*")
_COMMA_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_POINT_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")


class _Written(NamedTuple):
    """A rating as typed. `scale` is a denominator, "%", a currency, or "" for a bare number."""

    number: str
    scale: str


def _parts(cell: str) -> _Written | None:
    if len(cell) > 200:
        return None
    cell = re.sub(r"(?<=\d) ?½", ".5", cell).replace("−", "-")
    cell = " ".join(unicodedata.normalize("NFKC", cell).replace("\ufe0f", "").split())
    if _STARS.fullmatch(cell) and cell != "*":
        return _Written(str(len(cell.rstrip("☆"))), "")
    if named := _NAME_FIRST.fullmatch(cell):
        return _Written(named[1], "")
    # "Extremely likely - 10" and "Bewertet mit 4 von 5", but not "Room 4"
    if (led := _WORDS_FIRST.fullmatch(cell)) and (
        led["mark"] not in " -" or rank_of(led["words"]) is not None or re.search(rf"\d (?:{_OF}) \d", cell)
    ):
        cell = led["rest"]
    if not (found := _RATING.fullmatch(cell)):
        return None
    number = (found["minus"] or "") + re.sub("[ ']", "", found["number"])
    return _Written(number, (found["scale"] or found["before"] or found["after"] or "").casefold())


def _readings(number: str) -> dict[str, float]:
    """The number's value under each decimal mark that it allows. "1,234" has two."""
    values = {}
    for decimal, thousands, grouped in ((".", ",", _COMMA_GROUPS), (",", ".", _POINT_GROUPS)):
        plain = number.replace(thousands, "") if grouped.fullmatch(number) else number
        if thousands not in plain and plain.count(decimal) <= 1 and plain.count("-") <= 1 + ("e" in plain.lower()):
            values[decimal] = float(plain.replace(decimal, "."))
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


@dataclasses.dataclass(frozen=True)
class RatingStyle:
    """How one column writes its ratings: the decimal marks that its plain cases show, and its scale or currency."""

    decimals: frozenset[str] = frozenset()
    scale: str | None = None

    @classmethod
    def of(cls, cells: Iterable[str]) -> "RatingStyle":
        written = list(filter(None, map(_parts, cells)))
        readings = [_readings(number) for number, _ in written]
        decimals = frozenset(mark for values in readings if len(values) == 1 for mark in values)
        scales = collections.Counter(scale for _, scale in written if scale)
        if not scales:
            return cls(decimals, "")
        [(scale, count)] = scales.most_common(1)
        pairs = zip(written, readings, strict=True)
        bare = sorted(min(values.values()) for cell, values in pairs if values and not cell.scale)
        top = 100 if scale == "%" else int(scale) if scale.isdecimal() else None
        if top and len(bare) > count:
            usual_top = bare[len(bare) * 9 // 10]
            if usual_top > top or (top >= 10 and usual_top <= top / 2):  # 4/5 among tens, or 8/10 among fives
                scale = ""
        return cls(decimals, scale)

    def read(self, cell: str) -> float | None:
        """The cell's number, or None if it is no rating, is on another scale than the column, or could be two."""
        written = _parts(cell)
        if written is None or (written.scale and self.scale not in (None, written.scale)):
            return None
        values = _readings(written.number)
        if len(set(values.values())) > 1:
            marks = self.decimals or ({"."} if "." in written.number else set())
            values = {mark: values[mark] for mark in marks}
        if len(set(values.values())) != 1:
            return None
        value = next(iter(values.values()))
        return None if written.scale.isdecimal() and value > int(written.scale) else value
