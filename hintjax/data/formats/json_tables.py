"""JSON lines, which are streamed, and JSON documents, which are read whole."""

import itertools
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from hintjax.data.columns.names import distinct_names
from hintjax.data.formats.decoding import TextFile
from hintjax.data.formats.header import grid_table
from hintjax.data.records import Cell, Table
from hintjax.data.wording import listed, quoted
from hintjax.errors import InputError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_NOT_DATA = re.compile(r"(?:[\s\ufeff]+|(?://|#|```)[^\r\n]*)*")  # space, comment lines and Markdown's code fences
_DEEPEST, _WRAPPERS = 30, 5
_Values = Iterator[tuple[int, Any]]


def _finite(written: str) -> float | None:
    return number if math.isfinite(number := float(written)) else None


# The standard library's parser, unlike faster ones, keeps long integer ids and lone surrogates.
_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=lambda _: None)


def is_json(start: str, suffix: str) -> bool:
    start = start[_skip(start, 0) :]
    if suffix in JSON_SUFFIXES and start.startswith(("{", "[", '"')):
        return True
    return re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:', start) is not None


def json_table(file: TextFile, given: tuple[str, ...]) -> Table:
    """It is read twice, since any object may be the first to have a key."""
    items = None if _has_a_value_a_line(file) else _items(file)
    kind, unit = ("JSON lines", "line") if items is None else ("JSON", "item")
    name, format = file.path.name, f"{kind}, {file.encoding}"

    def values() -> _Values:
        return json_lines(file) if items is None else enumerate(items, 1)

    def objects() -> Iterator[tuple[int, dict[str, Cell]]]:
        return ((number, _flat(value, f"{name}, {unit} {number}")) for number, value in values())

    first = next(values(), None)
    if first is None:
        raise InputError(f"{name} is empty.")
    if isinstance(first[1], list):
        lists = ((number, value if isinstance(value, list) else [value]) for number, value in values())
        rows = ((number, tuple(map(_shallow, cells))) for number, cells in lists)
        return grid_table(name, format, rows, given, ragged=True)
    keys = list(dict.fromkeys(key for _, fields in objects() for key in fields))
    records = ((number, tuple(map(fields.get, keys))) for number, fields in objects())
    return Table(name, format, distinct_names(keys), records, unit)


def json_lines(file: TextFile) -> _Values:
    """Each line's number and value."""
    for number, line in enumerate(file.lines(), 1):
        start = _skip(line, 0)
        if start < len(line):
            value, end = _decode(line, start, file.path.name, number)
            if line[end:].strip() not in ("", ","):
                raise InputError(f"{file.path.name}, line {number} goes on after its JSON value. Give each a line.")
            yield number, value


def _skip(text: str, start: int) -> int:
    match = _NOT_DATA.match(text, start)
    return match.end() if match else start


def _decode(text: str, start: int, name: str, line: int | None = None) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        after_comma = text[: error.pos].rstrip().endswith(",") and text[error.pos : error.pos + 1] in ("]", "}")
        cause = "a comma follows the last item" if after_comma else error.msg.removesuffix(" at").lower()
        raise InputError(
            f"{name}, line {line or error.lineno} is not valid JSON: {cause} at character {error.colno}. "
            "Correct or remove it."
        ) from None
    except (ValueError, RecursionError):
        place = f"{name}, line {line}" if line else name
        raise InputError(f"{place} has a number too long, or lists nested too deeply, to read.") from None


def _has_a_value_a_line(file: TextFile) -> bool:
    start = file.read(4096)
    if re.match(r"\[\s*\{", start[_skip(start, 0) :]):
        return False
    lines = list(itertools.islice((line for line in file.lines() if _skip(line, 0) < len(line)), 2))
    try:
        value, _ = _decode(lines[0], _skip(lines[0], 0), file.path.name)
    except InputError:
        return False
    return len(lines) > 1 or (not isinstance(value, list) and _unwrapped(value, file.path.name) == [value])


def _items(file: TextFile) -> list[Any]:
    """The rows of one JSON document, or of several that follow one another."""
    text, values = file.read(), []
    position = _skip(text, 0)
    while position < len(text):
        value, position = _decode(text, position, file.path.name)
        values.append(value)
        position = _skip(text, position + text.startswith(",", position))
    return _unwrapped(values[0], file.path.name) if len(values) == 1 else values


def _unwrapped(value: Any, name: str) -> list[Any]:
    """The rows of an array, of `{"data": [rows]}` at any depth, of `{column: values}` or of `{id: row}`."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    parts = list(value.values())
    lists = [key for key, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
    if lists and not isinstance(value.get("text"), str):
        if len(lists) > 1:
            raise InputError(f"{name} holds several lists of rows: {listed(lists)}. Save each as a file of its own.")
        return value[lists[0]]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in parts[0]):  # how pandas writes a table unless told otherwise
            return [{column: part.get(key) for column, part in value.items()} for key in parts[0]]
        if len(parts) > 1 and parts[0].keys() == parts[1].keys():
            return [{"id": key, **part} for key, part in value.items()]
    inner = {key: part for key, part in value.items() if isinstance(part, dict) and _holds_rows(part, _WRAPPERS)}
    if len(inner) > 1:
        raise InputError(f"{name} holds several lists of rows: {listed(inner)}. Save each as a file of its own.")
    return _unwrapped(inner.popitem()[1], name) if inner and not isinstance(value.get("text"), str) else [value]


def _holds_rows(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        return depth > 0 and any(_holds_rows(part, depth - 1) for part in value.values())
    return isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict)


def _flat(value: Any, place: str) -> dict[str, Cell]:
    """An object's fields, with those of an object inside it as "outer.inner"."""
    if value is None or isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{place} is {quoted(json.dumps(_shallow(value)))}, not an object such as {{"text": "..."}}.')
    fields = {}
    for key, item in value.items():
        if isinstance(item, dict):
            fields.update({f"{key}.{inner}": _shallow(cell) for inner, cell in item.items()})
        else:
            fields[key] = _shallow(item)
    return fields


def _shallow(value: Cell) -> Cell:
    """The value itself, or its JSON text where it is nested too deeply to walk."""
    if not isinstance(value, list | dict):
        return value
    level = [value]
    for _ in range(_DEEPEST):
        nested = [part for part in level if isinstance(part, list | dict)]
        if not nested:
            return value
        level = [item for part in nested for item in (part.values() if isinstance(part, dict) else part)]
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise InputError("A JSON value is nested too deeply to read. Remove that field.") from None
