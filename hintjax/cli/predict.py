"""`hintjax predict`."""

import argparse
import logging
from pathlib import Path

from hintjax.cli.run_flags import add_model_flags, open_model, open_rows
from hintjax.files import check_output

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "the rows to label", text=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help=".jsonl or .csv (default: JSON lines, printed)")


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_output(args.out, (".jsonl", ".csv"), args.data)
    model = open_model(args)
    from hintjax.explain.document import predictions
    from hintjax.report import tables

    stream = open_rows(args, model, "ignored")
    if args.out and args.out.suffix.lower() == ".csv":
        tables.write_csv(args.out, tables.prediction_rows(model, stream))
    else:
        tables.write_json_lines(args.out, (record for _, record in predictions(model, stream.rows)))
    if args.out:
        _log.info("Wrote %s.", args.out)
