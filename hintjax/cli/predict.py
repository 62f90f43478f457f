"""`hintjax predict`."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from hintjax.cli.run_flags import add_model_flags, open_model, open_rows
from hintjax.data import RowStream
from hintjax.files import check_output

if TYPE_CHECKING:
    from hintjax.predictor import TrainedModel

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "the rows to label", text=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help=".jsonl, .csv or .xlsx (default: JSON lines, printed)")


def run(args: argparse.Namespace) -> None:
    if args.out:
        args.out = check_output(args.out, (".jsonl", ".csv", ".xlsx"), args.data, args.workdir)
    model = open_model(args)
    from hintjax.explain.document import predictions
    from hintjax.report.tables import write_json_lines

    stream = open_rows(args, model, "ignored")
    if args.out and args.out.suffix.lower() != ".jsonl":
        _write_sheet(args.out, model, stream)
    else:
        write_json_lines(args.out, (record for _, record in predictions(model, stream.rows)))
    if args.out:
        _log.info("Wrote %s.", args.out)


def _write_sheet(path: Path, model: "TrainedModel", stream: RowStream) -> None:
    """The input's cells, followed by the model's."""
    from hintjax.explain.document import explain, predictions
    from hintjax.report import tables, tidy
    from hintjax.report.workbook_cells import typed_rows

    names = {topic["topic"]: topic["name"] for topic in model.topics or ()}
    records = explain(model, stream.rows, words=False) if model.family.methods else predictions(model, stream.rows)
    header = tidy.prediction_header(model.target, stream.columns)
    rows = ([*row.cells, *tidy.prediction_cells(record, names).values()] for row, record in records)
    if path.suffix.lower() == ".csv":
        tables.write_table(path, header, rows)
        return
    others = [place for place, name in enumerate(stream.columns) if name not in stream.chosen.text_columns]
    tables.write_table(path, header, typed_rows(header, rows, others), "Predictions")
