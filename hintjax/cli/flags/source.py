"""The flags that say how to read `--data`."""

import argparse
import dataclasses
from pathlib import Path

from hintjax.cli.flags.parser import refuse
from hintjax.data import ReadOptions
from hintjax.errors import InputError
from hintjax.text.headings import name_key

SOURCE_FLAGS = ("text_column", "label_column", "label_separator", "id_column", "sheet", "encoding")

_DEFAULTS = ReadOptions()


def add_source_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables", "Each is worked out from the file unless given.")
    group.add_argument(
        "--text_column", action="append", metavar="NAME", help="the text's column, by name or number; repeat to join"
    )
    group.add_argument(
        "--label_column",
        action="append",
        metavar="NAME",
        help="the label's column, by name or number from 1; repeat for tags that have a 0/1 column each",
    )
    group.add_argument("--label_separator", metavar="TEXT", help="what stands between the tags in a cell (;)")
    group.add_argument("--id_column", metavar="NAME", help="the id's column, by name or number from 1")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of an Excel workbook, by name or number from 1")
    group.add_argument("--encoding", metavar="NAME", help="the character encoding, such as utf-8 or cp1251")


def read_options(args: argparse.Namespace, base: ReadOptions = _DEFAULTS) -> ReadOptions:
    """`base`, with the flags that were given laid over it."""
    labels = tuple(dict.fromkeys(args.label_column or ()))
    if "" in labels:
        raise InputError("--label_column has no value. Give one, or leave the flag out.")
    if labels:
        one, several = (labels[0], ()) if len(labels) == 1 else (None, labels)
        base = dataclasses.replace(base, label_column=one, tag_columns=several)
    return dataclasses.replace(
        base,
        text_columns=tuple(args.text_column or base.text_columns),
        label_separator=args.label_separator or base.label_separator,
        id_column=args.id_column or base.id_column,
        sheet=args.sheet or base.sheet,
        encoding=args.encoding or base.encoding,
    )


def check_obeyed(args: argparse.Namespace, source: str, chosen: ReadOptions) -> None:
    """Refuses a flag that `source`, which was read as `chosen`, has no use for."""
    if not Path(source).expanduser().is_dir():  # the tables of a folder may be of several kinds
        unused = [flag for flag in ("sheet", "encoding") if not getattr(chosen, flag)]
        refuse(args, unused, f"does not apply to {source}. Leave it out")
    if chosen.target != "tags" or chosen.tag_columns:
        refuse(args, ["label_separator"], "is for --target=tags, where one column holds the tags. Leave it out")
    read = set(map(name_key, chosen.columns))
    labels = args.label_column if chosen.label_columns else None  # elsewhere it says only what is not the text
    for name in filter(None, [*(args.text_column or ()), *(labels or ()), args.id_column]):
        if not name.isdecimal() and name_key(name) not in read:
            raise InputError(f"{source} has no columns to choose from, such as {name!r}. Leave the column flags out.")
