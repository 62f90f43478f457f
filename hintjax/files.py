"""Output files that appear whole or not at all."""

import contextlib
import json
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hintjax.errors import InputError

MANIFEST = "hintjax.json"
LOGS = ("checkpoints", "history.jsonl", "tensorboard")
WORKDIR_NAMES = (
    *(MANIFEST, "config.json", "vocabulary.json", "trained_on.npy", "weights.safetensors", "split.safetensors"),
    *("sources.json", "transformer.json", "tokenizer.json", "encoders"),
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
        text = json.dumps(value, indent=1, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def check_output(path: Path, suffixes: tuple[str, ...], source: str | None = None, workdir: Path | None = None) -> Path:
    """The file that `--out` means. Refuses one of the wrong kind, and one whose loss would hurt.

    That is `source` or a file of that folder, a file of any workdir, or the data that `workdir` was trained on.
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a name such as ~$book.xlsx)
    workdir = workdir and workdir.expanduser().resolve()
    if path.suffix.lower() not in suffixes:
        raise InputError(f"--out={path}: the name must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise InputError(f"--out={path} is a folder. Name a file.")
    for real in (path.parent.resolve() / path.name, path.resolve()):
        for folder in real.parents:
            is_workdir = folder == workdir or (folder / MANIFEST).is_file()
            if is_workdir and _belongs(real.relative_to(folder), folder):
                raise InputError(f"--out={path} belongs to the model in {folder}. Choose another name.")
    if path.exists():
        _check_not_read(path, source, "input")
        _check_not_read(path, _training_data(workdir) if workdir else None, "training data's")
    return path


def _belongs(name: Path, workdir: Path) -> bool:
    listed = set()
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):  # opening the model reports any damage
        manifest = Blob.open(workdir / MANIFEST).json()
        listed = {*manifest["files"], *manifest["results"]}
    first = name.parts[0].lower()
    return first in (*WORKDIR_NAMES, "cache") or first.startswith(".hintjax") or name.as_posix().lower() in listed


def _training_data(workdir: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        manifest = Blob.open(workdir / MANIFEST).json()
        if manifest["format"] == 1:
            return Blob.open(workdir / "config.json").json()["data"]["source"]
        return str(workdir.joinpath(*manifest["paths"]["data.source"]))
    return None


def _check_not_read(path: Path, source: str | None, role: str) -> None:
    for name in (source, source.partition(":")[2] or source) if source else ():
        read = Path(name).expanduser()
        if read.is_file() and read.samefile(path):
            raise InputError(f"--out={path} is the {role} file. Choose another name.")
        if read.is_dir() and path.resolve().is_relative_to(read.resolve()):
            raise InputError(f"--out={path} would replace a file in the {role} folder. Choose another name.")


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
