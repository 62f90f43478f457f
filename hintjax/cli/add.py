"""`hintjax add`."""

import argparse
import logging

from hintjax.cli.flags.model import add_device_flags, add_workdir_flag, check_only_limits, open_rows
from hintjax.cli.flags.source import add_source_flags
from hintjax.cli.outputs import protect_training_data
from hintjax.training.compute.process import start_jax

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workdir_flag(parser)
    parser.add_argument("--data", required=True, metavar="SOURCE", help="the new rows, with the same columns")
    parser.add_argument(
        "--dates", choices=("dmy", "mdy", "ymd"), help="whether 03/04/24 has the day, month or year first"
    )
    add_device_flags(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace) -> None:
    check_only_limits(args)
    start_jax(args.cpu_devices)
    from hintjax.api import add, read
    from hintjax.report.terminal.text import printable
    from hintjax.report.terminal.topics import news_text

    workdir = args.workdir.expanduser()
    stream = open_rows(args, read.open_model(workdir, args.overrides).model, "optional")
    added = add.add_to_workdir(workdir, stream, args.dates, args.overrides)
    protect_training_data(args.data)
    print(*map(printable, added.said), sep="\n")
    if added.news:
        print(f"\n{news_text(added.news, str(args.workdir))}")
        _log.info("The report is %s.", workdir / "report.html")
