"""Output files that appear whole or not at all."""

import contextlib
import json
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hintjax.errors import InputError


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
        text = json.dumps(value, indent=1, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def check_output(path: Path, suffixes: tuple[str, ...], source: str | None = None) -> None:
    """Refuses an `--out` of the wrong kind, or one that would replace `source` or a file of that folder."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"--out={path}: the name must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise InputError(f"--out={path} is a folder. Name a file.")
    if source is None or not path.exists():
        return
    for read in (Path(source).expanduser(), Path(source.partition(":")[2] or source).expanduser()):
        if read.is_file() and read.samefile(path):
            raise InputError(f"--out={path} is the input file. Choose another name.")
        if read.is_dir() and path.resolve().is_relative_to(read.resolve()):
            raise InputError(f"--out={path} would replace a file in the input folder. Choose another name.")


class Blob:
    """The content of a file that travels with a model.

    One that was opened from disk is mapped, not read: it costs nothing until it is used, and outlives the file.

    Attributes:
        data: The bytes.
        origin: The file that it was opened from, which saving may hard-link.
    """

    def __init__(self, data: bytes | mmap.mmap, origin: Path | None = None) -> None:
        self.data, self.origin = data, origin

    @classmethod
    def open(cls, path: Path) -> "Blob":
        with path.open("rb") as file:
            empty = not os.fstat(file.fileno()).st_size
            return cls(b"" if empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), path.resolve())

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
