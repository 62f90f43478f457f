"""hintjax.json, which says what a workdir holds, and the digests by which that is checked."""

import contextlib
import json
import mmap
import zlib
from pathlib import Path, PureWindowsPath
from typing import Any, TypedDict

from hintjax import __version__
from hintjax.data import ReadOptions
from hintjax.data.targets import load_target
from hintjax.errors import InputError
from hintjax.files import MANIFEST, Blob
from hintjax.workdir.migrations import format_1

FORMAT = 3
WHOLE = ".hintjax-whole"
"""A folder of new files that have been committed. Until each is moved into its place, it is read from there."""
COLUMN_KEYS = (
    *("text_columns", "label_column", "id_column", "sheet", "encoding"),
    *("target", "label_separator", "tag_columns"),
    *("out_of", "scale_ranks", "missing_codes", "as_written"),
)
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
_SLICE = 1 << 23


class Manifest(TypedDict):
    """Format 1 is read into this form too, with None for each digest.

    Attributes:
        columns: How the source was read.
        data: A run's fingerprints. None for a saved model, which owns no checkpoints or logs.
        paths: For each config key that names a file or a folder, the steps to it from the workdir.
        files: The digest of each file that the model needs.
        results: The digest of each file that was made with it.
    """

    format: int
    hintjax: str
    finished: bool
    target: dict[str, Any]
    class_values: list[Any] | None
    columns: dict[str, Any]
    data: dict[str, str] | None
    paths: dict[str, list[str]]
    files: dict[str, str | None]
    results: dict[str, str | None]


def digest(blob: Blob) -> str:
    """The size and CRC-32. It is there to find accidents, and takes a quarter of the time of SHA-256."""
    data, total = blob.data, 0
    for start in range(0, len(data), _SLICE):
        total = zlib.crc32(memoryview(data)[start : start + _SLICE], total)
        if isinstance(data, mmap.mmap):
            data.madvise(mmap.MADV_DONTNEED, start, _SLICE)  # most of an encoder's table is never used
    return f"{len(data)} bytes, crc32 {total:08x}"


def open_file(path: Path, name: str) -> Blob | None:
    """A file of the workdir, or None if it is missing."""
    for folder in (path / WHOLE, path):
        with contextlib.suppress(FileNotFoundError):  # another process may be moving it into its place
            if (folder / name).is_file():
                return Blob.open(folder / name)
    return None


def is_workdir(path: Path) -> bool:
    return open_file(path, MANIFEST) is not None


def damaged(file: Path | str, cause: object) -> InputError:
    advice = "Copy the whole workdir again, or train again in a new --workdir."
    return InputError(f"{file} is missing or damaged ({cause}). {advice}")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise damaged(path, error) from error


def read_manifest(path: Path) -> Manifest:
    if (file := open_file(path, MANIFEST)) is None:
        problem = f"{path} is not a hintjax workdir: it has no {MANIFEST}" if path.exists() else f"There is no {path}"
        near = sorted(str(found.parent) for folder in (path, path.parent) for found in folder.glob(f"[!.]*/{MANIFEST}"))
        examples = f", such as {' or '.join(near[:3])}" if near else ""
        raise InputError(f"{problem}. Name the folder that `hintjax train` wrote{examples}.")
    return parse_manifest(file, path)


def parse_manifest(file: Blob, path: Path) -> Manifest:
    """Refuses one that is damaged, or of a newer format. `path` is its workdir."""
    try:
        found = file.json()
        if found["format"] <= FORMAT:
            return _checked(found | format_1.later_fields(path, found) if found["format"] == 1 else found)
    except MALFORMED as error:
        raise damaged(path / MANIFEST, f"it has no {error}" if isinstance(error, KeyError) else error) from error
    raise InputError(
        f"{path} has format {found['format']}, and hintjax {__version__} reads formats up to {FORMAT}. Upgrade hintjax."
    )


def columns_of(manifest: Manifest) -> ReadOptions:
    columns: dict[str, Any] = {"as_written": True}  # unless the manifest is new enough to say
    for key, value in manifest["columns"].items():
        columns[key] = tuple(value) if isinstance(value, list) else value
    return ReadOptions(**columns)


def _checked(found: Any) -> Manifest:
    """Raises one of `MALFORMED` now, where a later use would."""
    manifest: Any = {key: found[key] for key in Manifest.__annotations__}
    target = load_target(manifest["target"])
    columns_of(manifest)
    if len(target.prior) != len(target.names) or len(manifest["class_values"] or target.names) != len(target.names):
        raise ValueError("its lists of classes differ in length")
    if not all(isinstance(steps, list) for steps in manifest["paths"].values()):
        raise ValueError("its paths are not lists")
    dict(manifest["data"] or {})
    for name in manifest["files"] | manifest["results"]:
        parsed = PureWindowsPath(name)  # which knows drives and both kinds of slash
        if parsed.anchor or ".." in parsed.parts:
            raise ValueError(f"{name} lies outside the workdir")
    return manifest
