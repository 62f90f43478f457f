"""Output files that appear whole or not at all."""

import contextlib
import json
import mmap
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

WINDOWS = os.name == "nt"
MANIFEST = "hintjax.json"
LOGS = ("checkpoints", "history.jsonl", "tensorboard")
WORKDIR_NAMES = (
    *(MANIFEST, "config.json", "vocabulary.json", "trained_on.npy", "weights.safetensors", "split.safetensors"),
    *("sources.json", "transformer.json", "tokenizer.json", "encoders", "fallback.json", "keeps_topics.json"),
    "kept_topics.npz",
    *("metrics.json", "topics.json", "words.json", "report.html", "edits.json", "mentions.npz", "report_data.npz"),
    *LOGS,
)
"""Names that a workdir keeps for itself, whether or not its manifest lists them yet."""


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path beside `path`, and moves it there if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(Blob.of_json(value).data)


def write_json_lines(path: Path | None, records: Iterable[Mapping[str, Any]]) -> None:
    """Writes a record to a line. Prints them if there is no `path`."""
    if path is None:
        sys.stdout.writelines(json.dumps(record, default=str) + "\n" for record in records)  # ASCII suits any terminal
        return
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.writelines(map(json_line, records))


def json_line(record: Mapping[str, Any]) -> bytes:
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # a lone surrogate, or an id too large for 64 bits
        return json.dumps(record, default=str).encode() + b"\n"
    if not line.isascii():  # JSON allows these three raw, but many readers of lines break at them
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


class Blob:
    """The content of a file that travels with a model.

    One that was opened from disk is mapped, not read: it costs nothing until it is used, and outlives the file.
    Windows refuses to move, replace or delete a mapped file, so there it is read.

    Attributes:
        data: The bytes.
        origin: The file that it was opened from, which saving may hard-link.
    """

    def __init__(self, data: bytes | mmap.mmap, origin: Path | None = None) -> None:
        self.data, self.origin = data, origin

    @classmethod
    def open(cls, path: Path) -> "Blob":
        with path.open("rb") as file:
            if WINDOWS or not os.fstat(file.fileno()).st_size:
                return cls(file.read(), path.resolve())
            return cls(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), path.resolve())

    @classmethod
    def of_json(cls, value: object) -> "Blob":
        text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
        return cls(text.encode(errors="backslashreplace"))

    def text(self) -> str:
        return str(self.data, "utf-8")

    def json(self) -> Any:
        return json.loads(self.text())

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Blob, (bytes(self.data),)
