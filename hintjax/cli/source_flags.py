"""The flags that say how to read `--data`."""

import argparse
import dataclasses

from hintjax.data import ReadOptions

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
    labels = tuple(dict.fromkeys(filter(None, args.label_column or ())))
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
