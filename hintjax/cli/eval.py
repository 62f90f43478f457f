"""`hintjax eval`."""

import argparse
import functools
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hintjax.cli.outputs import check_output
from hintjax.cli.run_flags import add_model_flags, names, open_model, open_rows, positive
from hintjax.cli.source_flags import read_options
from hintjax.data import Corpus, Row, read_corpus

if TYPE_CHECKING:
    from hintjax.predictor import TrainedModel

_log = logging.getLogger(__name__)
_CURVES = ("faithfulness", "removal", "aopc", "posthoc")
_METRICS = ("classification", "topics", *_CURVES, "rationales")
_METHODS = (
    "contribution",
    "label_attention",
    "topic_attention",
    "importance",
    "integrated_gradients",
    "lime",
    "shapley",
    "deletion",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "labelled rows (default: the test split of the data that the model was trained on)")
    parser.add_argument(
        "--metrics", type=names(_METRICS), default=("classification",), metavar="A,B", help=", ".join(_METRICS)
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also write an .html page, with the curves drawn")
    words = parser.add_argument_group("measures of word rankings")
    words.add_argument(
        "--methods", type=names((*_METHODS, "random")), default=(), metavar="A,B", help=", ".join(_METHODS)
    )
    words.add_argument("--documents", type=positive, metavar="N", help="the size of the sample (200 or 2,000)")
    words.add_argument("--samples", type=positive, default=1000, metavar="N", help="runs for LIME and Shapley (1,000)")
    words.add_argument("--top_words", type=positive, default=5, metavar="K", help="AOPC's K (5)")


def run(args: argparse.Namespace) -> None:
    args.out = args.out and check_output(args.out, (".html",), args.data, args.workdir)
    model = open_model(args)
    from hintjax.evaluation.classification import check_predicts, evaluate, evaluate_own
    from hintjax.report import measures, pages, summary
    from hintjax.workdir import split

    @functools.cache
    def own_corpus() -> Corpus:
        return split.own_corpus(args.workdir.expanduser(), model, read_options(args, model.columns))

    results: dict[str, Any] = {}
    printed = []
    if "classification" in args.metrics:
        check_predicts(model)
        found = (
            evaluate(model, open_rows(args, model, "required").rows) if args.data else evaluate_own(model, own_corpus)
        )
        results, printed = dict(found), [summary.evaluation(found)]
    if set(args.metrics) != {"classification"}:
        results |= _measure(args, model, own_corpus)
    print(json.dumps(results, indent=1) if args.json else "\n\n".join(printed + measures.measure_tables(results)))
    if args.out:
        pages.write_page(args.out, measures.measures_page(results))
        _log.info("Wrote %s.", args.out)
    elif set(args.metrics) & set(_CURVES):
        _log.info("To see the curves drawn, add --out=measures.html.")


def _measure(args: argparse.Namespace, model: "TrainedModel", own_corpus: Callable[[], Corpus]) -> dict[str, Any]:
    from hintjax.evaluation.measures import Measures, Options

    options, results = Options(args.documents, args.methods, args.samples, args.top_words), {}
    labels: Any = "required" if "removal" in args.metrics else "optional"
    rows: list[Row] = list(open_rows(args, model, labels).rows) if args.data else own_corpus().test
    measures = Measures(model, rows, options)
    for name in args.metrics:
        if name == "topics":
            results[name] = (measures if args.data else Measures(model, own_corpus().train, options)).topics()
        elif name == "rationales":
            marked = any(row.rationales for row in rows)
            corpus = (read_corpus(args.data) if args.data else own_corpus()) if marked else None
            results[name] = measures.rationales(corpus.dev if corpus else ())
        elif name != "classification":
            results[name] = getattr(measures, name)()
    return results
