"""Sets aside the rows that are nobody's: totals, and rows that an export repeats."""

import collections
import dataclasses
import hashlib
import itertools
import re
from collections.abc import Iterator

from hintjax.data.cells import as_text, is_blank
from hintjax.data.records import Row, RowStream
from hintjax.data.wording import Tally

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:total[es]?|totaal|sum|summe|somme|suma|gesamt\w*|(?:genel )?toplam|razem|итого|всего"
    r"|合计|总计|合計)(?: général| general| geral| responses| reviews)? ?:?",
    re.IGNORECASE,
)
_MEAN = re.compile(r"\b(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia)\b|平均", re.IGNORECASE)
_HEAD = 1_000


def one_row_each(stream: RowStream) -> RowStream:
    """The stream with a row for each person. Rows from Python, which name no text column, are left as they are."""
    if stream.chosen.as_written or not stream.chosen.text_columns:
        return stream
    return dataclasses.replace(stream, rows=_people(stream))


def _people(stream: RowStream) -> Iterator[Row]:
    head = list(itertools.islice(stream.rows, _HEAD))
    key, seen, ratings = _key_column(stream, head), set(), collections.Counter[float]()
    totals, repeats = Tally(), Tally()
    for row in itertools.chain(head, stream.rows):
        digest = None if key is None or is_blank(row.cells[key]) else _digest(row)
        if _is_total(row, ratings):
            totals.add(row.place)
        elif digest and digest in seen:
            repeats.add(row.place)
        else:
            seen.add(digest)
            ratings.update([row.label] if isinstance(row.label, float) else [])
            yield row
    totals.announce("Set aside {count} of totals or averages: {where}.")
    repeats.announce("Set aside {count} repeating an earlier row whole, with its id or its time: {where}.")


def _digest(row: Row) -> bytes:
    return hashlib.blake2b(ascii(row.cells).encode(), digest_size=16).digest()


def _key_column(stream: RowStream, head: list[Row]) -> int | None:
    """The id's column, or one of times to the second. Without one, equal rows may be different people's."""
    distinct = list({_digest(row): row for row in head}.values())
    for at, name in enumerate(stream.columns):
        values = [as_text(row.cells[at]) for row in distinct if not is_blank(row.cells[at])]
        is_key = name == stream.chosen.id_column or all(re.search(r"\d:\d\d:(?!00)\d\d", v) for v in values[:1])
        if is_key and name not in stream.chosen.text_columns and len(set(values)) > 0.9 * len(values):
            return at
    return None


def _is_total(row: Row, above: collections.Counter[float]) -> bool:
    """Whether a row is headed "Total", or has no words of its own and the sum or the mean of the ratings above."""
    first = next((own for cell in row.cells if (own := as_text(cell).strip()) not in ("", as_text(row.label))), "")
    if row.text.strip() not in ("", first) or len(row.text) > 30:
        return False
    if _TOTAL.fullmatch(first):
        return True
    is_named = _MEAN.search(first) is not None
    if not isinstance(row.label, float) or row.label in above or not (is_named or 1 < len(above) <= 11):
        return False
    total = sum(rating * count for rating, count in above.items())
    is_mean = row.label % 0.5 != 0 and abs(row.label - total / max(above.total(), 1)) <= 0.05
    return above.total() >= 5 and (row.label == total > 10 or (is_mean and (is_named or not row.has_text)))
