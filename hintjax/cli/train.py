"""`hintjax train`."""

import argparse
import logging
from pathlib import Path

from hintjax.cli.run_flags import add_device_flags
from hintjax.cli.source_flags import add_source_flags, read_options
from hintjax.compute.process import join_hosts, start_jax
from hintjax.config import check_values, update
from hintjax.config.files import config_of, split_spec
from hintjax.config.recipes import RECIPES
from hintjax.data import TARGETS, corpus_of, resolve_source, source_stem
from hintjax.errors import InputError

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Any setting can be changed with --config.KEY=VALUE, such as --config.model.topics=30."
    parser.add_argument(
        "--config",
        metavar="FILE[:VARIANT]",
        help=f"a config file, a preset such as quickstart or yelp, or a recipe: {', '.join(RECIPES)}",
    )
    parser.add_argument(
        "--data", metavar="SOURCE", help="a table, a folder, tfds:NAME, demo, ...; overrides the config's"
    )
    parser.add_argument("--workdir", type=Path, metavar="DIR", help="where the run is kept (default: under runs/)")
    parser.add_argument(
        "--overwrite", action="store_true", help="start afresh; the workdir's model goes once the new one has finished"
    )
    parser.add_argument(
        "--target", choices=TARGETS, help="what the labels are: a class (the default), a rating, tags, or none"
    )
    parser.add_argument("--order", metavar="WORST,...,BEST", help="the classes from worst to best, or none")
    parser.add_argument("--dates", choices=("dmy", "mdy"), help="whether 01/02/2024 has the day first, or the month")
    parser.add_argument("--codebook", type=Path, metavar="FILE", help="your own topics: a table of name and examples")
    parser.add_argument("--verbose", action="store_true", help="also print every loss term as it trains")
    add_device_flags(parser)
    add_source_flags(parser)
    hosts = parser.add_argument_group(
        "several hosts", "Run the same command on each, with a workdir that all can read."
    )
    hosts.add_argument("--coordinator", metavar="ADDRESS:PORT", help="where host 0 listens")
    hosts.add_argument("--hosts", type=int, metavar="N", help="how many hosts take part")
    hosts.add_argument("--host_id", type=int, metavar="I", help="this host's number, from 0")
    hosts.add_argument("--cluster", action="store_true", help="take those three from Slurm, Open MPI or a TPU pod")


def default_workdir(config: str | None, data: str | None) -> Path:
    name, variant = split_spec(config)
    return Path("runs", "-".join(filter(None, [Path(name).stem, variant, data and source_stem(data)])) or "default")


def run(args: argparse.Namespace) -> None:
    config = config_of(args.config, args.overrides)
    update(config, {f"data.{key}": value for key in ("target", "order", "dates") if (value := getattr(args, key))})
    check_values(config)
    source = args.data or config.data.source
    if not source:
        raise InputError("There is nothing to train on. Give --data=FILE, or try --config=quickstart.")
    if source == "tfds:yelp_polarity_reviews":
        _log.warning(
            "These are reviews of all kinds of business, not the patient reviews of the HINT paper. For those, "
            "download the Yelp Open Dataset from https://www.yelp.com/dataset and use --data=yelp:FOLDER."
        )
    config.data.source = resolve_source(source)
    workdir = (
        args.workdir or default_workdir(args.config, args.data or (None if args.config else source))
    ).expanduser()

    start_jax(args.cpu_devices)
    join_hosts(args.coordinator, args.hosts, args.host_id, args.cluster)
    from hintjax import pipeline
    from hintjax.report.summary import summary
    from hintjax.report.terminal import printable

    pipeline.check(config, workdir, args.overwrite)
    model = pipeline.train(config, corpus_of(config, read_options(args)), workdir, args.overwrite)
    if model and model.metrics:
        print(summary(model.metrics))
        print(f"Report: {printable(str(workdir / 'report.html'))}")
