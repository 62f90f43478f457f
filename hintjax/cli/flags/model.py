"""What the commands that run a model have in common: their flags, and opening the model and its input."""

import argparse
import dataclasses
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hintjax.cli.flags.hosts import start_devices
from hintjax.cli.flags.parser import refuse, refuse_other_keys
from hintjax.cli.flags.source import SOURCE_FLAGS, add_source_flags, check_obeyed, read_options
from hintjax.config.keys import LIMITS
from hintjax.data import RowStream

if TYPE_CHECKING:
    from hintjax.families.trained import TrainedModel
    from hintjax.workdir.results import Fitted


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number above zero, not {text!r}")
    return int(text)


def names(choices: Sequence[str]) -> Callable[[str], tuple[str, ...]]:
    """The type of a flag that takes several of `choices`, with commas between."""

    def parse(text: str) -> tuple[str, ...]:
        given = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
        if unknown := [name for name in given if name not in choices]:
            raise argparse.ArgumentTypeError(f"there is no {unknown[0]!r}. Choose from {', '.join(choices)}")
        return given

    return parse


def add_device_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpu_devices", type=int, metavar="N", help="run on N CPU devices, and on no accelerator")


def add_workdir_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", type=Path, required=True, metavar="DIR", help="the folder that `train` wrote")


def add_model_flags(parser: argparse.ArgumentParser, data_help: str, text: bool = False) -> None:
    """With `text`, one of --data and --text is required."""
    add_workdir_flag(parser)
    source = parser.add_mutually_exclusive_group(required=text)
    source.add_argument("--data", metavar="SOURCE", help=data_help)
    if text:
        source.add_argument("--text", action="append", help="one document; may be repeated")
    add_device_flags(parser)
    add_source_flags(parser)


def check_source_flags(args: argparse.Namespace) -> None:
    if not getattr(args, "data", None):
        refuse(args, SOURCE_FLAGS, "says how to read --data, and there is none. Give --data, or leave it out")


def check_only_limits(args: argparse.Namespace) -> None:
    refuse_other_keys(args, LIMITS, "a trained model's settings are fixed")


def open_model(args: argparse.Namespace, reads_own_data: bool = False) -> "Fitted":
    """With `reads_own_data`, the source flags are for the run's own data where there is no `--data`."""
    check_only_limits(args)
    if not reads_own_data:
        check_source_flags(args)
    start_devices(args)
    from hintjax.api import read

    return read.open_model(args.workdir, args.overrides)


def open_rows(
    args: argparse.Namespace, model: "TrainedModel", labels: Literal["required", "optional", "ignored"]
) -> RowStream:
    from tqdm import tqdm

    from hintjax.api import read

    if args.data is None:
        return read.typed_rows(args.text)
    stream = read.open_rows(model, args.data, read_options(args), labels)
    check_obeyed(args, args.data, stream.chosen)
    hidden = True if sys.stdout.isatty() and getattr(args, "out", "") is None else None  # results would break the bar
    return dataclasses.replace(stream, rows=iter(tqdm(stream.rows, unit=" rows", leave=False, disable=hidden, delay=2)))
