"""`hintjax explain`."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hintjax.cli.flags.hosts import add_host_flags
from hintjax.cli.flags.model import add_model_flags, open_model, open_rows
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.data import Row
from hintjax.files import write_json_lines

if TYPE_CHECKING:
    from hintjax.analysis.explanations import Explained
    from hintjax.families.trained import TrainedModel
    from hintjax.workdir.results import Fitted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "the rows to explain; where they have labels, the wrong ones are marked", text=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help=".html or .jsonl (default: text, printed)")
    add_overwrite_flag(parser)
    add_host_flags(parser)


def run(args: argparse.Namespace) -> None:
    out = check_output(args, (".html", ".jsonl"))
    fitted = open_model(args)
    model = fitted.model
    from hintjax.report.page import explanations, render
    from hintjax.training.compute.sharing import shared_among_hosts

    is_page = out is not None and out.suffix.lower() == ".html"
    labelled = args.label_column or is_page or out is None  # JSON lines gain fields only when they are asked for
    rows = open_rows(args, model, "optional" if labelled else "ignored").rows
    with shared_among_hosts(fitted.explain, rows) as explained:
        if explained is None:  # another host writes
            return
        if out is None:
            _print(fitted, explained)
            return
        if is_page:
            source = Path(args.data or "").name
            render.write_page(out, explanations.explanations_page(model.target, explained, fitted.topics, source))
        else:
            write_json_lines(out, _with_labels(model, explained) if labelled else (one for _, one in explained))
    wrote(out)


def _print(fitted: "Fitted", explained: Iterable[tuple[Row, "Explained"]]) -> None:
    from hintjax.report.page import cards, explanations
    from hintjax.report.terminal import text as terminal

    colour = (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
    for row, record in explained:
        print(terminal.explanation(record, fitted.topics, colour))
        if explanations.verdict(fitted.model.target, record, row.label).wrong:
            print(f"  wrong: labelled {terminal.printable(cards.label_in_words(row.label))}")
        print()


def _with_labels(model: "TrainedModel", explained: Iterable[tuple[Row, "Explained"]]) -> Iterator[dict[str, Any]]:
    from hintjax.report.page.explanations import verdict

    for row, record in explained:
        yield {**record, "true_label": row.label, "wrong": verdict(model.target, record, row.label).wrong}
