"""`hintjax audit`."""

import argparse
import logging
from pathlib import Path

from hintjax.cli.flags.model import add_device_flags, add_workdir_flag, open_model
from hintjax.cli.outputs import add_overwrite_flag, check_output, check_replaceable, wrote
from hintjax.data import Row
from hintjax.files import write_json_lines

_log = logging.getLogger(__name__)
_FIELDS = ("id", "text", "label", "suggested", "doubt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workdir_flag(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".xlsx, .csv or .jsonl (default: the first rows, printed)"
    )
    add_overwrite_flag(parser)
    add_device_flags(parser)


def run(args: argparse.Namespace) -> None:
    out = check_output(args, (".xlsx", ".csv", ".jsonl"))
    fitted = open_model(args)
    model = fitted.model
    from hintjax.api.audit import audit
    from hintjax.report import tables
    from hintjax.report.terminal import summary
    from hintjax.workdir.split import found_source, own_corpus

    def own_rows() -> list[Row]:
        corpus = own_corpus(args.workdir.expanduser(), model, model.columns)
        if out:  # the table is an input here, also where the workdir has moved away from it
            check_replaceable(out, [found_source(model.config.data.source, args.workdir.expanduser())], args.overwrite)
        rows = corpus.train + corpus.dev + corpus.test + corpus.unlabelled + corpus.silent
        return sorted(rows, key=lambda row: row.number)

    found = audit(fitted, own_rows)
    if out is None:
        print(summary.doubts(found, model.target.tolerance))
        return
    if out.suffix.lower() == ".jsonl":
        write_json_lines(out, found)
    else:
        tables.write_table(out, _FIELDS, ([summary.as_cell(value) for value in row.values()] for row in found), "Audit")
    wrote(out)
    _log.info("Correct the labels in your own table, and train again with --overwrite.")
