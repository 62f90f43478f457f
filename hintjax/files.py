"""Output files that appear whole or not at all."""

import contextlib
import json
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
