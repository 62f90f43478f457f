"""`hintjax gradcheck`."""

import argparse
import dataclasses
import itertools
import json
from pathlib import Path
from typing import TYPE_CHECKING

from hintjax.cli.flags.model import add_device_flags, check_source_flags, open_model, open_rows
from hintjax.cli.flags.source import add_source_flags
from hintjax.config.files import load_config, split_spec
from hintjax.config.keys import apply_overrides, check_used, check_values
from hintjax.errors import InputError
from hintjax.training.compute.process import prepare_for_float64, start_jax

if TYPE_CHECKING:
    from hintjax.research.gradcheck.run import Findings

_ROWS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", type=Path, metavar="DIR", help="check at a trained model's weights")
    parser.add_argument(
        "--config",
        metavar="FILE[:VARIANT]",
        help="check this recipe at random weights; with --workdir, the file that defines its own terms",
    )
    parser.add_argument("--data", metavar="SOURCE", help="with --workdir: take the batch from these rows")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_device_flags(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace) -> int:
    if args.data and not args.workdir:
        raise InputError("--data goes with --workdir. A recipe at random weights is checked on made-up text.")
    if args.workdir and args.config and not Path(split_spec(args.config)[0]).expanduser().is_file():
        raise InputError("A workdir has its own recipe. With --workdir, --config is the file of your own loss terms.")
    check_source_flags(args)
    start_jax(args.cpu_devices)
    if args.cpu_devices is None:
        prepare_for_float64()
    from hintjax.api.evaluate import label_of
    from hintjax.research.gradcheck import run as gradcheck

    config, rows, mentions = load_config(args.config), None, None
    if args.workdir:
        fitted = open_model(args)
        model, mentions = fitted.model, fitted.analysis.mentions
    else:
        check_values(apply_overrides(config, args.overrides))
        check_used(config)
        model = gradcheck.random_model(config)
    if args.data:
        rows = list(
            itertools.islice(open_rows(args, model, "required" if model.target.names else "ignored").rows, _ROWS)
        )
        rows = [row if row.label is None else dataclasses.replace(row, label=label_of(model, row)) for row in rows]
    found = gradcheck.check_model(model, rows, mentions)
    passed = all(one.passed for one in found.checks)
    if args.json:
        checks = list(map(dataclasses.asdict, found.checks))
        print(json.dumps({"passed": passed, "checks": checks, "equation_14": found.equation_14}, indent=1))
    else:
        _print(found)
    return 0 if passed else 1


def _print(found: "Findings") -> None:
    def shown(value: float | None) -> str:
        return "not finite" if value is None else f"{value:.1e}"

    line = "{:<4} {:<18} {:<15} {:<22} {:>10} {:>14} {:>7}  {}"
    print(line.format("Eq.", "term", "weights", "autodiff against", "norm", "relative error", "limit", "").rstrip())
    for one in found.checks:
        figures = shown(one.gradient_norm), shown(one.relative_error), f"{one.tolerance:.0e}"
        print(
            line.format(one.equation, one.term, one.matrix, one.against, *figures, "ok" if one.passed else "MISMATCH")
        )
    if wrong := dict.fromkeys(one.term for one in found.checks if not one.passed):
        print(f"\nSome do NOT agree, in float64: {', '.join(wrong)}.")
        print("If a gradient is stopped on purpose, stop it with hintjax.model.held.")
    else:
        print("\nAll agree, in float64.")
    if found.equation_14:
        print(
            "Eq. 14 is an approximation, and is not used in training. Against the true gradient of Eq. 13 its relative "
            "error is {relative_error:.2f} and its cosine {cosine:.2f}.".format(**found.equation_14)
        )
