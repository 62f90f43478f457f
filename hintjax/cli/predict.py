"""`hintjax predict`."""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hintjax.cli.flags.hosts import add_host_flags
from hintjax.cli.flags.model import add_model_flags, open_model, open_rows
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.data import Row, RowStream
from hintjax.files import write_json_lines

if TYPE_CHECKING:
    from hintjax.workdir.results import Fitted

_Results = Iterable[tuple[Row, Mapping[str, Any]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "the rows to label", text=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help=".jsonl, .csv or .xlsx (default: JSON lines, printed)")
    add_overwrite_flag(parser)
    add_host_flags(parser)


def run(args: argparse.Namespace) -> None:
    args.out = check_output(args, (".jsonl", ".csv", ".xlsx"))
    fitted = open_model(args)
    model = fitted.model
    from hintjax.training.compute.sharing import shared_among_hosts

    stream = open_rows(args, model, "ignored")
    is_sheet = args.out and args.out.suffix.lower() != ".jsonl"

    def work(rows: Iterable[Row]) -> _Results:
        return fitted.explain(rows, words=False) if is_sheet and model.methods else fitted.predict(rows)

    with shared_among_hosts(work, stream.rows) as results:
        if results is None:  # another host writes
            return
        if is_sheet:
            _write_sheet(args.out, fitted, stream, results)
        else:
            write_json_lines(args.out, (record for _, record in results))
    if args.out:
        wrote(args.out)


def _write_sheet(path: Path, fitted: "Fitted", stream: RowStream, results: _Results) -> None:
    """The input's cells, followed by the model's."""
    from hintjax.report import tables, tidy
    from hintjax.report.workbook.cells import typed_rows

    names = {topic["topic"]: topic["name"] for topic in fitted.topics or ()}
    header = tidy.prediction_header(fitted.model.target, stream.columns)
    rows: Iterable[list[Any]] = ([*row.cells, *tidy.prediction_cells(found, names).values()] for row, found in results)
    if path.suffix.lower() == ".xlsx":
        others = [place for place, name in enumerate(stream.columns) if name not in stream.chosen.text_columns]
        rows = typed_rows(header, rows, others)
    tables.write_table(path, header, rows, "Predictions")
