"""Which file `--out` may write."""

import contextlib
import os
from pathlib import Path

from hintjax.errors import InputError
from hintjax.files import MANIFEST, WORKDIR_NAMES, Blob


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
