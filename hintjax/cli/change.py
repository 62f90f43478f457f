"""`hintjax change`."""

import argparse
from pathlib import Path

from hintjax.cli.flags.model import add_model_flags, open_model, open_rows
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "new rows to compare with the training table, in place of --by")
    parser.add_argument(
        "--by", metavar="COLUMN", help="the column of dates or groups to compare in (default: the table's dates)"
    )
    parser.add_argument(
        "--before",
        metavar="A[..B]",
        help="a period (2019, 2019-Q1, 2019-01..2019-06) or a group (default: the last full period but one)",
    )
    parser.add_argument("--after", metavar="C[..D]", help="the one to compare with it (default: the last full period)")
    parser.add_argument("--quotes", choices=("all", "few", "none"), help="how much of people's text is shown, masked")
    parser.add_argument(
        "--dates", choices=("dmy", "mdy", "ymd"), help="whether 03/04/24 has the day, month or year first"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help=".html, .xlsx, .pptx or .json (default: printed)")
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    from hintjax.api import change
    from hintjax.report.change.terminal import change_text, findings_text

    out = check_output(args, tuple(change.OUTPUTS))
    fitted = open_model(args)
    stream = open_rows(args, fitted.model, "optional") if args.data else None
    compared = change.change(fitted, args.by, args.before, args.after, stream, args.dates, args.quotes)
    print((findings_text if out else change_text)(compared.found, compared.analysis.target))
    if out:
        change.export(out, compared)
        wrote(out)
