"""What a `--data` value means."""

import functools
import re
from pathlib import Path

from hintjax.data.datasets.demo import read_demo
from hintjax.data.datasets.eraser import eraser_readers
from hintjax.data.datasets.example import read_example
from hintjax.data.datasets.guardian import guardian_readers
from hintjax.data.datasets.tfds import tfds_readers
from hintjax.data.datasets.yelp import read_yelp
from hintjax.data.folders import path_readers
from hintjax.data.formats import table_suffix
from hintjax.data.records import Reader, ReadOptions
from hintjax.errors import InputError

_KINDS = ("tfds", "yelp", "guardian", "eraser")


def _parse(source: str) -> tuple[str, str]:
    """The kind of source, "" for a plain path, and the rest."""
    kind, colon, rest = source.partition(":")
    if colon and kind in _KINDS:
        return kind, rest
    return (source, "") if source in ("demo", "example") else ("", source)


def resolve_source(source: str) -> str:
    """The source with any path made absolute, so that it means the same from another folder."""
    kind, rest = _parse(source)
    if kind in ("demo", "tfds") or not rest or "://" in rest:
        return source
    path = Path(rest).expanduser()
    path = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name  # a link keeps its name
    return f"{kind}:{path}" if kind else str(path)


def source_stem(source: str) -> str:
    """A short name that is safe in a file name: "reviews" for a/reviews.csv.gz."""
    kind, name = _parse(resolve_source(source))
    if kind != "tfds":
        path = Path(name)
        name = path.name
        if not path.is_dir():
            name = re.sub(r"(?i)\.gz$", "", name)
            name = name[: len(name) - len(table_suffix(path))]
    return re.sub(r"[^\w.-]+", "_", name)[:60].strip("_.-") or kind or "data"


def open_source(source: str, options: ReadOptions) -> dict[str, Reader]:
    """A reader for each of "train", "dev" and "test" that the source has, in that order, or one for "all"."""
    kind, rest = _parse(source)
    if kind == "demo":
        return {"all": read_demo}
    if kind == "example":
        return {"all": read_example}
    if kind == "tfds":
        return tfds_readers(rest)
    path = _existing(rest, source)
    if kind == "yelp":
        return {"all": functools.partial(read_yelp, path)}
    if kind == "guardian":
        return guardian_readers(path)
    if kind == "eraser":
        return eraser_readers(path, options)
    return path_readers(path)


def _existing(name: str, source: str) -> Path:
    path = Path(name).expanduser()
    if "://" in name:
        raise InputError(f"--data={source} is an address. Download the file, and give its path.")
    if not name or not path.exists():
        raise InputError(
            f"--data={source}: there is no such file or folder. "
            "Give a table, a folder, example, demo, tfds:NAME, yelp:DIR, guardian:PATH or eraser:PATH."
        )
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"--data={source} is a pipe or a device. Save the data as a file first.")
    return path
