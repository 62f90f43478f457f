"""`hintjax topics`."""

import argparse
import logging
from pathlib import Path

from hintjax.cli.run_flags import add_model_flags, open_model, open_rows
from hintjax.errors import InputError
from hintjax.files import check_output, write_json

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "rows to measure the topics on, labelled or not (default: the training rows)")
    parser.add_argument("--out", type=Path, metavar="FILE", help=".html, .csv or .json (default: a table, printed)")


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_output(args.out, (".html", ".csv", ".json"), args.data)
    model = open_model(args)
    from hintjax.report import pages, tables, terminal
    from hintjax.topics.describe import check_topics, describe_topics

    check_topics(model)
    topics = describe_topics(model, open_rows(args, model, "optional").rows) if args.data else model.topics
    if topics is None:
        raise InputError(f"The run in {args.workdir} has not described its topics yet. Finish it, or give --data.")
    if args.out is None:
        print(terminal.topic_table(topics))
    elif args.out.suffix.lower() == ".html":
        pages.write_page(args.out, pages.topics_page(topics))
    elif args.out.suffix.lower() == ".csv":
        tables.write_csv(args.out, tables.topic_rows(topics))
    else:
        write_json(args.out, topics)
    if args.out:
        _log.info("Wrote %s.", args.out)
