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
        ("--move", _new_parent, "SUBTOPIC=TOPIC", "file a sub-topic under another topic, by their ids or names"),
        ("--hide", _ids, "ID", "leave a topic out; its clauses then have none"),
        ("--add", _new_topic, '"NAME: example; example"', "gather the clauses that are like these examples"),
    ):
        parser.add_argument(
            flag, type=kind, action="append", default=[], metavar=metavar, help=f"{effect} (repeatable)"
        )
    parser.add_argument(
        "--codebook",
        type=Path,
        metavar="FILE",
        help="a table of name, and any of description, examples, parent and topic",
    )
    parser.add_argument(
        "--checked", type=Path, metavar="FILE", help="learn from a table of text, topic and tone, as `check` writes it"
    )
    parser.add_argument("--undo", action="store_true", help="take back the last edit")
    add_device_flags(parser)


def run(args: argparse.Namespace) -> None:
    refuse_other_keys(args, (), "a trained model's settings are fixed")
    renamed: dict[int | str, str] = {}
    for topic, name in args.rename:
        if renamed.setdefault(topic, name) != name:
            raise InputError(f"--rename gives topic {topic} two names, {renamed[topic]!r} and {name!r}. Keep one.")
    if len(dict(args.move)) < len(set(args.move)):
        raise InputError("--move files one sub-topic under two topics. Keep one.")
    start_jax(args.cpu_devices)
    from hintjax.api.edit.changes import Changes, edit_workdir
    from hintjax.api.edit.sheets import parts_of
    from hintjax.report.terminal.text import printable

    added: dict[str, list[str]] = {}
    for name, examples in args.add:
        added.setdefault(name, []).extend(parts_of(examples))
    workdir = args.workdir.expanduser()
    split, hide = ([topic for ids in groups for topic in ids] for groups in (args.split, args.hide))
    changes = Changes(renamed, args.merge, split, hide, added, args.codebook, args.undo, dict(args.move), args.checked)
    _, said = edit_workdir(workdir, changes)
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


def _new_parent(text: str) -> tuple[int | str, int | str]:
    subtopic, _, topic = (part.strip() for part in text.partition("="))
    if not (subtopic and topic):
        raise argparse.ArgumentTypeError(f"write a sub-topic and its new topic, as in 14=3, not {text!r}")
    return int(subtopic) if subtopic.isdecimal() else subtopic, int(topic) if topic.isdecimal() else topic


def _new_topic(text: str) -> tuple[str, str]:
    name, *examples = re.split("[:：]", text, maxsplit=1)
    if not name.strip() or not "".join(examples).strip(" ;"):
        example = '"Bed bugs: I was bitten all night; bugs in the blanket"'
        raise argparse.ArgumentTypeError(f"write a name and examples, as in {example}, not {text!r}")
    return name.strip(), examples[0]
