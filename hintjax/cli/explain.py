"""`hintjax explain`."""

import argparse
import logging
import os
import sys
from pathlib import Path

from hintjax.cli.run_flags import add_model_flags, open_model, open_rows
from hintjax.files import check_output

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "the rows to explain", text=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help=".html or .jsonl (default: text, printed)")


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_output(args.out, (".html", ".jsonl"), args.data)
    model = open_model(args)
    from hintjax.explain.document import explain
    from hintjax.report import pages, tables, terminal

    records = (record for _, record in explain(model, open_rows(args, model, "ignored").rows))
    if args.out is None:
        colour = (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
        for record in records:
            print(terminal.explanation(record, model.topics, colour), end="\n\n")
    elif args.out.suffix.lower() == ".html":
        pages.write_page(args.out, pages.explanations_page(records, model.topics, model.name))
    else:
        tables.write_json_lines(args.out, records)
    if args.out:
        _log.info("Wrote %s.", args.out)
