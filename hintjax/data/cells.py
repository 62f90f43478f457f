"""What a cell holds, and what a column of them looks like."""

import dataclasses
import datetime
import itertools
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from hintjax.data.records import Cell, Record
from hintjax.text.cleaning import stream_safe

_HEAD_RECORDS = 1_000
_HEAD_CHARACTERS = 2_000_000
_MOST_CHOICES = 40
_NUMBER = re.compile(r"[-+]?(\d[\d,.]*|\.\d+)([eE][-+]?\d+)?%?")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T,]+\d{1,2}:\d\d.{0,20})?|\d{1,2}:\d\d(:\d\d)?")
_WORD = re.compile(r"[\u0e00-\u0eff]{4}|[\u3040-\u9fff]{1,2}|\b[^\W\d_]+\b")
_CODE = re.compile(r"https?://\S+|\S+@\S+\.\w+|(?=.*\d)[-\w./#=+:]+", re.ASCII)


def plain(value: Cell) -> Cell:
    """A typed cell as a date, or as a value that JSON can hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if isinstance(value, datetime.date):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return str(value)


def as_text(value: Cell) -> str:
    """A plain cell as a string: "" for none, "1" for 1.0, and a list's items on lines of their own."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return str(value) if isinstance(value, datetime.date) else json.dumps(value, ensure_ascii=False, default=str)


def is_blank(value: Cell) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def label_key(label: str) -> str:
    """The form in which labels are compared: without case, spacing, a closing full stop or a whole number's ".0"."""
    key = " ".join(unicodedata.normalize("NFKC", stream_safe(label)).casefold().split())
    if whole := re.fullmatch(r"([-+]?\d+)(?:\.0+|,00?)", key):
        return whole[1]
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def is_number_or_date(value: str) -> bool:
    return len(value) < 50 and bool(_NUMBER.fullmatch(value) or _DATE.fullmatch(value))


def choices_of(texts: Sequence[str]) -> list[list[str]] | None:
    """Each cell's choices, where people tick several, as in "Pool;Gym". Otherwise None.

    A choice stands first in one cell and last in another, which the parts of "Leeds, UK" or of "Yes, often" do not.
    """
    distinct = set(texts) - {""}
    for mark in "\n;|,":
        split = {text: [part.strip() for part in text.split(mark) if part.strip()] for text in distinct}
        joined = {part for parts in split.values() if len(parts) > 1 for part in parts}
        free = joined.intersection(*({parts[end] for parts in split.values() if parts} for end in (0, -1)))
        are_decimals = mark == "," and all(re.fullmatch(r"\d+(,\d+)?", text) for text in distinct)
        if len(free) > max(1, len(joined) / 2) and len(joined) <= _MOST_CHOICES and not are_decimals:
            return [split.get(text, []) for text in texts]
    return None


def peek(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """The first records, a bounded amount, and an iterator that still yields all of them."""
    head, size = [], 0
    for record in records:
        head.append(record)
        size += sum(len(cell) for cell in record[1] if isinstance(cell, str))
        if len(head) == _HEAD_RECORDS or (size > _HEAD_CHARACTERS and len(head) >= 10):
            break
    return head, itertools.chain(head, records)


def spread(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """As `peek`, with as many again from all over the rest: a question that was added in March is empty at first."""
    head, records = peek(records)
    rest = list(records)[len(head) :]
    return head + rest[:: -(len(rest) // (len(head) + 1) + 1)][::-1], itertools.chain(head, rest)


@dataclasses.dataclass(frozen=True)
class Profile:
    """A summary of one column's filled cells. `numeric`, `dates` and `codes` hold for nearly all of them."""

    filled: int
    distinct: int
    mean_length: float
    mean_words: float
    sample: str
    numeric: bool
    dates: bool
    codes: bool

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "Profile":
        values = [value for cell in cells if (value := as_text(cell).strip())]
        short = [value for value in values if len(value) < 300]

        def mostly(pattern: re.Pattern[str]) -> bool:
            return sum(bool(pattern.fullmatch(value)) for value in short) > 0.9 * len(values)

        distinct = len({label_key(value) for value in short} | {value for value in values if len(value) >= 300})
        length = sum(map(len, values)) / max(len(values), 1)
        words = sum(len(_WORD.findall(value[:100])) for value in values[:100]) / max(len(values[:100]), 1)
        sample = next(iter(values), "")
        return cls(len(values), distinct, length, words, sample, mostly(_NUMBER), mostly(_DATE), mostly(_CODE))

    @property
    def categorical(self) -> bool:
        """Whether a few short values repeat, as labels do."""
        most = 0.7 * self.filled if self.filled < 20 else 0.5 * self.filled
        return 2 <= self.distinct <= most and self.mean_length <= 60 and not self.dates

    @property
    def wordy(self) -> bool:
        return self.filled > 0 and not (self.numeric or self.dates or self.codes)
