"""`hintjax gradcheck`."""

import argparse
import dataclasses
import json
from pathlib import Path

from hintjax.cli.run_flags import add_device_flags, open_model
from hintjax.compute.process import start_jax
from hintjax.config import apply_overrides, check_values
from hintjax.config.files import load_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--workdir", type=Path, metavar="DIR", help="check at a trained model's weights")
    weights.add_argument("--config", metavar="FILE[:VARIANT]", help="check this recipe, at random weights")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_device_flags(parser)


def run(args: argparse.Namespace) -> int:
    from hintjax.research import gradcheck

    if args.workdir:
        model = open_model(args)
        probe = gradcheck.trained_probe(model)
    else:
        start_jax(args.cpu_devices)
        config = apply_overrides(load_config(args.config), args.overrides)
        check_values(config)
        probe = gradcheck.make_probe(*gradcheck.random_model(config), config.seed)
    checks, gap = gradcheck.check_gradients(probe), gradcheck.equation_14_gap(probe)
    passed = all(one.passed for one in checks)
    if args.json:
        results = {"passed": passed, "checks": list(map(dataclasses.asdict, checks)), "equation_14": gap}
        print(json.dumps(results, indent=1))
    else:
        print(
            f"{'Eq.':<5}{'term':<15}{'matrix':<9}{'autodiff against':<21}{'norm':>9}{'relative error':>16}{'limit':>9}"
        )
        for one in checks:
            print(
                f"{one.equation:<5}{one.term:<15}{one.matrix:<9}{one.against:<21}{one.gradient_norm:>9.2e}"
                f"{one.relative_error:>16.1e}{one.tolerance:>9.0e}  {'ok' if one.passed else 'MISMATCH'}"
            )
        print(f"\n{'All agree' if passed else 'Some do NOT agree'}, in float64.")
        print(
            "Eq. 14 is an approximation, and is not used in training. Against the true gradient of Eq. 13 its relative "
            f"error is {gap['relative_error']:.2f} and its cosine {gap['cosine']:.2f}."
        )
    return 0 if passed else 1
