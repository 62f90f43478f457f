"""Which file `--out` may write."""

import argparse
import contextlib
import logging
import os
from collections.abc import Iterable
from pathlib import Path

from hintjax.cli import ledger
from hintjax.cli.flags.parser import refuse
from hintjax.errors import InputError
from hintjax.files import MANIFEST, WORKDIR_NAMES, Blob

_log = logging.getLogger(__name__)


def add_overwrite_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="let --out replace a file that is not as hintjax wrote it"
    )


def check_output(args: argparse.Namespace, suffixes: tuple[str, ...]) -> Path | None:
    """The file that `--out` means, if it is given. Refuses one of the wrong kind, and one whose loss would hurt."""
    if args.out is None:
        refuse(args, ["overwrite"], "goes with --out")
        return None
    path = Path(os.path.expanduser(args.out))  # noqa: PTH111 (Path's own raises on a name such as ~$book.xlsx)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"--out={path}: the name must end in {' or '.join(suffixes)}.")
    workdir = args.workdir.expanduser().resolve() if "workdir" in args else None
    sources = [getattr(args, "data", None), workdir and _training_data(workdir)]
    only_helps = bool(getattr(args, "host_id", 0))  # host 0 writes, and only its ledger knows what it wrote before
    check_replaceable(path, sources, args.overwrite or only_helps, workdir)
    return path


def check_replaceable(path: Path, sources: Iterable[str | None], overwrite: bool, workdir: Path | None = None) -> None:
    """Refuses a file of `sources` or of any workdir, and without `overwrite` any file but an output of hintjax's."""
    if path.is_dir():
        raise InputError(f"--out={path} is a folder. Name a file.")
    for real in (path.parent.resolve() / path.name, path.resolve()):
        for folder in real.parents:
            is_workdir = folder == workdir or (folder / MANIFEST).is_file()
            if is_workdir and _belongs(real.relative_to(folder), folder):
                raise InputError(f"--out={path} belongs to the model in {folder}. Choose another name.")
    if not path.exists():
        return
    for source in filter(None, sources):
        _check_not_read(path, source)
    if not (overwrite or (path.is_file() and ledger.is_output(path))):
        raise InputError(
            f"{path} exists, and may hold your own work: it is not known as an unchanged output of hintjax, or a model "
            "was trained on it. Choose another --out, or add --overwrite to replace it."
        )


def wrote(path: Path) -> None:
    """Says so, and lets a later `--out` replace the file for as long as it stays as it is."""
    ledger.add_output(path)
    _log.info("Wrote %s.", path)


def protect_training_data(source: str) -> None:
    """No later `--out` replaces it without `--overwrite`, even if hintjax wrote it."""
    for path in _paths(source):
        ledger.add_training_data(path)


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


def _paths(source: str) -> set[Path]:
    """What a source may name: itself, or what follows a kind such as `guardian:`."""
    return {Path(name).expanduser() for name in (source, source.partition(":")[2] or source)}


def _check_not_read(path: Path, source: str) -> None:
    for read in _paths(source):
        if read.is_file() and read.samefile(path):
            raise InputError(f"--out={path} is the input, or the model's training data. Choose another name.")
        if read.is_dir() and path.resolve().is_relative_to(read.resolve()):
            raise InputError(f"--out={path} would replace a file in the data's folder. Choose another name.")
