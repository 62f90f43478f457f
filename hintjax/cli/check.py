"""`hintjax check`."""

import argparse
import logging
from pathlib import Path

from hintjax.cli.flags.model import add_device_flags, add_workdir_flag, open_model, positive
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workdir_flag(parser)
    parser.add_argument("--count", type=positive, default=100, metavar="N", help="how many clauses (100)")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".xlsx, with drop-down lists, or .csv")
    add_overwrite_flag(parser)
    add_device_flags(parser)


def run(args: argparse.Namespace) -> None:
    from hintjax.api.edit.checks import check
    from hintjax.report.checks import write_checks
    from hintjax.report.sharing import shown_topics

    out, fitted = check_output(args, (".xlsx", ".csv")), open_model(args)
    assert out is not None
    records = check(fitted, args.count)
    if len(records) < args.count:
        _log.info("Only %d different clauses are left to check.", len(records))
    write_checks(out, records, shown_topics(fitted.analysis, "none"))
    wrote(out)
    _log.info(
        "Change each topic and tone that is wrong, and delete any row that you did not read. Then give the file to "
        "`hintjax edit --checked`."
    )
