"""`hintjax topics`."""

import argparse
from pathlib import Path

from hintjax.cli.flags.model import add_model_flags, open_model, open_rows
from hintjax.cli.flags.parser import refuse
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "rows to measure the topics on, labelled or not (default: the training table)")
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="compare the groups of a column, or with COLUMN:year (quarter, month, week) its dates; may be repeated",
    )
    parser.add_argument(
        "--quotes", choices=("all", "few", "none"), help="how much of people's text goes into --out, masked (all)"
    )
    parser.add_argument(
        "--dates", choices=("dmy", "mdy", "ymd"), help="whether 03/04/24 has the day, month or year first"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".html, .xlsx, .pptx, .csv or .json (default: a table, printed)"
    )
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    from hintjax.api import analyse, save
    from hintjax.report.terminal.topics import news_text, topics_text

    out = check_output(args, tuple(save.OUTPUTS))
    if not out:
        refuse(args, ["quotes"], "says how much text goes into a file. Name the file with --out")
    fitted = open_model(args)
    stream = open_rows(args, fitted.model, "optional") if args.data else None
    analysis = analyse.topics_of(fitted, stream, args.by, args.dates)
    if stream:
        analysis = analyse.with_news(fitted, analysis)
    if out:
        save.export(out, analysis, args.quotes, str(args.workdir))
        wrote(out)
    else:
        print(topics_text(analysis), end="\n\n" if analysis.news else "\n")
    if analysis.news:
        print(news_text(analysis.news, str(args.workdir)))
