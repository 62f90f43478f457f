"""Results as JSON lines, verbatim, and as CSV that is safe to open in a spreadsheet."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from hintjax.data import RowStream
from hintjax.explain.document import explain, predictions
from hintjax.explain.records import key_sentence
from hintjax.files import replacing
from hintjax.predictor import TrainedModel

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r" *[+-]?(\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%? *")


def prediction_rows(model: TrainedModel, stream: RowStream) -> Iterator[Sequence[Any]]:
    """A header, then the input's cells followed by the model's."""
    added = ["predicted_label", *(f"p_{name}" for name in model.target.names), "main_topic", "key_sentence", "warnings"]
    yield [*(f"input_{name}" if name in added else name for name in stream.columns), *added]
    records = explain(model, stream.rows, words=False) if model.family.methods else predictions(model, stream.rows)
    topics = model.topics
    for row, found in records:
        topic = found.get("main_topic")
        name = topics[topic]["name"] if topics and topic is not None else topic
        probabilities = (round(value, 6) for value in found["probabilities"].values())
        yield [
            *row.cells,
            found["label"],
            *probabilities,
            name,
            key_sentence(found) if "sentences" in found else "",
            " ".join(found["warnings"]),
        ]


def topic_rows(topics: list[dict[str, Any]]) -> Iterator[Sequence[Any]]:
    """A header, then a row for each topic. A field with a value for each class becomes a column for each."""

    def cells(topic: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for field, value in topic.items():
            for name, part in value.items() if isinstance(value, dict) else [(None, value)]:
                column = field if name is None else f"{field.removesuffix('_by_class')}_{name}"
                joined = ("\n" if field.startswith("examples") else ", ").join(part) if isinstance(part, list) else part
                yield column, round(joined, 6) if isinstance(joined, float) else joined

    yield [column for column, _ in cells(topics[0])]
    for topic in topics:
        yield [value for _, value in cells(topic)]


def write_json_lines(path: Path | None, records: Iterable[dict[str, Any]]) -> None:
    """Prints them if there is no `path`."""
    if path is None:
        sys.stdout.writelines(json.dumps(record, default=str) + "\n" for record in records)  # ASCII suits any terminal
        return
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.writelines(map(_json_line, records))


def _json_line(record: dict[str, Any]) -> bytes:
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # a lone surrogate, or an id too large for 64 bits
        return json.dumps(record, default=str).encode() + b"\n"
    if not line.isascii():  # JSON allows these three raw, but many readers of lines break at them
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """UTF-8 with a byte-order mark, which is how Excel tells that it is UTF-8."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows([inert(cell) for cell in row] for row in rows)


def inert(cell: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
