"""`hintjax edit`."""

import argparse
import logging
import re
from pathlib import Path

from hintjax.cli.flags.model import add_device_flags
from hintjax.cli.flags.parser import refuse_other_keys
from hintjax.errors import InputError
from hintjax.training.compute.process import start_jax

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", type=Path, required=True, metavar="DIR", help="the folder that `train` wrote")
    for flag, kind, metavar, effect in (
        ("--rename", _new_name, "ID=NAME", "give a topic a name"),
        ("--merge", _ids, "ID,ID,...", "join topics; the first keeps its number and name"),
        ("--split", _ids, "ID", "cut a topic in two"),
        ("--hide", _ids, "ID", "leave a topic out; its sentences then have none"),
        ("--add", _new_topic, '"NAME: example; example"', "gather the sentences that are like these examples"),
    ):
        parser.add_argument(
            flag, type=kind, action="append", default=[], metavar=metavar, help=f"{effect} (repeatable)"
        )
    parser.add_argument("--codebook", type=Path, metavar="FILE", help="a table of name, examples and topic")
    parser.add_argument("--undo", action="store_true", help="take back the last edit")
    add_device_flags(parser)


def run(args: argparse.Namespace) -> None:
    refuse_other_keys(args, (), "a trained model's settings are fixed")
    renamed: dict[int, str] = {}
    for topic, name in args.rename:
        if renamed.setdefault(topic, name) != name:
            raise InputError(f"--rename gives topic {topic} two names, {renamed[topic]!r} and {name!r}. Keep one.")
    start_jax(args.cpu_devices)
    from hintjax.api.codebook import split_examples
    from hintjax.api.edit import Changes, edit_workdir
    from hintjax.report.terminal.text import printable

    added: dict[str, list[str]] = {}
    for name, examples in args.add:
        added.setdefault(name, []).extend(split_examples(examples))
    workdir = args.workdir.expanduser()
    split, hide = ([topic for ids in groups for topic in ids] for groups in (args.split, args.hide))
    _, said = edit_workdir(workdir, Changes(renamed, args.merge, split, hide, added, args.codebook, args.undo))
    print("\n".join(map(printable, said)))
    _log.info("The report is %s. No prediction has changed.", workdir / "report.html")


def _ids(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"{text!r} is not a topic's number. `hintjax topics` lists them")
    return list(map(int, parts))


def _new_name(text: str) -> tuple[int, str]:
    topic, _, name = text.partition("=")
    if not topic.strip().isdecimal() or not name.strip():
        raise argparse.ArgumentTypeError(f'write a topic\'s number and its name, as in 3="Lost luggage", not {text!r}')
    return int(topic), name


def _new_topic(text: str) -> tuple[str, str]:
    name, *examples = re.split("[:：]", text, maxsplit=1)
    if not name.strip() or not "".join(examples).strip(" ;"):
        example = '"Bed bugs: I was bitten all night; bugs in the blanket"'
        raise argparse.ArgumentTypeError(f"write a name and examples, as in {example}, not {text!r}")
    return name.strip(), examples[0]
