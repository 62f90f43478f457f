"""`hintjax eval`."""

import argparse
import json
from typing import TYPE_CHECKING

from hintjax.cli.run_flags import add_model_flags, open_model, open_rows, reader_options
from hintjax.data import Row, read_corpus
from hintjax.errors import InputError

if TYPE_CHECKING:
    from hintjax.runtime.trained import TrainedModel

_METRICS = ("classification",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "labelled rows (default: the test split of the data that the model was trained on)")
    parser.add_argument("--metrics", default="classification", metavar="A,B", help=f"any of: {', '.join(_METRICS)}")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    if unknown := [name for name in args.metrics.split(",") if name.strip() not in _METRICS]:
        raise InputError(f"--metrics: there is no {unknown[0]!r}. Choose from {', '.join(_METRICS)}.")
    model = open_model(args)
    from hintjax.evaluation.classification import evaluate
    from hintjax.report.terminal import classification_table

    results = evaluate(model, open_rows(args, model, "required").rows if args.data else _held_out(args, model))
    print(json.dumps(results, indent=1) if args.json else classification_table(results))


def _held_out(args: argparse.Namespace, model: "TrainedModel") -> list[Row]:
    """The run's own test split, cut again from its source with its seed."""
    config = model.config
    if not config.data.source:
        raise InputError("This model was fitted in Python, so it has no test split. Name labelled rows with --data.")
    sizes = {"max_documents": config.data.max_documents, "max_test_documents": config.data.max_test_documents}
    try:
        return read_corpus(
            config.data.source, reader_options(args, config, model.columns), seed=config.seed, **sizes
        ).test
    except InputError as error:
        raise InputError(f"Cannot read the run's own data again; name labelled rows with --data. {error}") from error
