"""`hintjax study`."""

import argparse
import json
from pathlib import Path

from hintjax.cli.flags.model import add_device_flags, check_only_limits, positive
from hintjax.cli.flags.parser import refuse_other_keys
from hintjax.cli.flags.source import add_source_flags, check_obeyed, read_options
from hintjax.config import recipe
from hintjax.config.keys import apply_overrides
from hintjax.data import stream_rows
from hintjax.data.limits import with_limits
from hintjax.training.compute.process import start_jax


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    make = actions.add_parser("make", help="write pages and blank sheets for raters", allow_abbrev=False)
    make.add_argument("--workdir", type=Path, action="append", required=True, metavar="DIR", help="a model; repeat it")
    make.add_argument("--data", required=True, metavar="SOURCE", help="labelled rows to draw the documents from")
    make.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    make.add_argument("--documents", type=positive, default=100, metavar="N", help="documents to rate (100)")
    make.add_argument("--raters", type=positive, default=3, metavar="N", help="raters (3)")
    add_device_flags(make)
    add_source_flags(make)
    score = actions.add_parser("score", help="score the sheets that came back", allow_abbrev=False)
    score.add_argument("--sheets", type=Path, required=True, metavar="DIR", help="the folder that `make` wrote")
    score.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    start_jax(getattr(args, "cpu_devices", None))
    from hintjax.api.read import open_model
    from hintjax.report.terminal.text import printable, table
    from hintjax.research import study

    if args.action == "make":
        check_only_limits(args)
        models = {str(path): open_model(path, args.overrides) for path in args.workdir}
        options = with_limits(read_options(args), apply_overrides(recipe(), args.overrides))
        stream = stream_rows(args.data, options, labels="required")
        check_obeyed(args, args.data, stream.chosen)
        study.make(models, list(stream.rows), args.out.expanduser(), args.documents, args.raters, seed=0)
        print(f"Give each rater one folder of {printable(args.out)}, and keep key.json from them.")
        return
    refuse_other_keys(args, (), "study score takes no settings")
    found = study.score(args.sheets.expanduser())

    def shown(value: float | None) -> str:
        return "none" if value is None else f"{value:.2f}"

    means = [[name, *(shown(one["mean"]) for one in own.values())] for name, own in found["models"].items()]
    lines = [[f"{found['raters']} raters", *study.CRITERIA], *means, ["kappa", *map(shown, found["kappa"].values())]]
    print(json.dumps(found, indent=1) if args.json else table(lines))
