"""`hintjax eval`."""

import argparse
import functools
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hintjax.cli.flags.model import add_model_flags, names, open_model, open_rows, positive
from hintjax.cli.flags.parser import given, refuse
from hintjax.cli.flags.source import SOURCE_FLAGS, check_obeyed, read_options
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.data import Corpus, Row, read_corpus
from hintjax.data.limits import with_limits

if TYPE_CHECKING:
    from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)
_CURVES = ("faithfulness", "removal", "aopc", "posthoc")
_RANKINGS = (*_CURVES, "rationales")
_METRICS = ("classification", "topics", *_RANKINGS)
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
    add_overwrite_flag(parser)
    words = parser.add_argument_group("measures of word rankings")
    words.add_argument("--methods", type=names((*_METHODS, "random")), metavar="A,B", help=", ".join(_METHODS))
    words.add_argument("--documents", type=positive, metavar="N", help="the size of the sample (200 or 2,000)")
    words.add_argument("--samples", type=positive, metavar="N", help="runs for LIME and Shapley (1,000)")
    words.add_argument("--top_words", type=positive, metavar="K", help="AOPC's K (5)")


def run(args: argparse.Namespace) -> None:
    args.out = check_output(args, (".html",))
    _check_measure_flags(args)
    fitted = open_model(args, reads_own_data=True)
    model = fitted.model
    from hintjax.api.evaluate import check_predicts, evaluate, evaluate_own
    from hintjax.report.page import measures, render
    from hintjax.report.terminal import summary
    from hintjax.workdir import split

    @functools.cache
    def own_corpus() -> Corpus:
        return split.own_corpus(args.workdir.expanduser(), model, read_options(args, model.columns))

    if not args.data and given(args, SOURCE_FLAGS):  # stored figures stand only if these flags find the same rows
        chosen = own_corpus().chosen
        check_obeyed(args, model.config.data.source, chosen)
    results: dict[str, Any] = {}
    printed = []
    if "classification" in args.metrics:
        check_predicts(model)
        found = (
            evaluate(model, open_rows(args, model, "required").rows) if args.data else evaluate_own(fitted, own_corpus)
        )
        results, printed = dict(found), [summary.evaluation(found)]
    if set(args.metrics) != {"classification"}:
        results |= _measure(args, fitted, own_corpus)
    print(json.dumps(results, indent=1) if args.json else "\n\n".join(printed + measures.measure_tables(results)))
    if args.out:
        render.write_page(args.out, measures.measures_page(results, fitted.analysis.private))
        wrote(args.out)
    elif set(args.metrics) & set(_CURVES):
        _log.info("To see the curves drawn, add --out=measures.html.")


def _check_measure_flags(args: argparse.Namespace) -> None:
    metrics = set(args.metrics)
    if metrics == {"classification"}:
        refuse(args, ["documents"], "does not apply to classification, which counts every row. Add other --metrics")
    if metrics.isdisjoint(_RANKINGS):
        refuse(args, ["methods", "samples"], f"goes with one of --metrics={','.join(_RANKINGS)}")
    if "aopc" not in metrics:
        refuse(args, ["top_words"], "goes with --metrics=aopc")
    sampled = {"lime", "shapley"} & set(args.methods) if args.methods else {"faithfulness", "aopc"} & metrics
    if not sampled:
        refuse(args, ["samples"], "goes with --methods=lime or shapley")


def _measure(args: argparse.Namespace, fitted: "Fitted", own_corpus: Callable[[], Corpus]) -> dict[str, Any]:
    from hintjax.research.measures.run import Measures, Options

    model = fitted.model
    chosen = given(args, ["documents", "methods", "samples", "top_words"])
    options, results = Options(**{flag: getattr(args, flag) for flag in chosen}), {}
    labels: Any = "required" if "removal" in args.metrics else "optional"
    rows: list[Row] = list(open_rows(args, model, labels).rows) if args.data else own_corpus().test
    measures = Measures(fitted, rows, options)
    for name in args.metrics:
        if name == "topics":
            results[name] = (measures if args.data else Measures(fitted, own_corpus().train, options)).topics()
        elif name == "rationales":
            marked = any(row.rationales for row in rows)
            reading = with_limits(read_options(args), model.config)
            corpus = (read_corpus(args.data, reading) if args.data else own_corpus()) if marked else None
            results[name] = measures.rationales(corpus.dev if corpus else ())
        elif name != "classification":
            results[name] = getattr(measures, name)()
    return results
