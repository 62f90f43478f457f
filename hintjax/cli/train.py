"""`hintjax train`."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from ml_collections import ConfigDict

from hintjax.cli.flags.hosts import add_host_flags, start_devices
from hintjax.cli.flags.model import add_device_flags
from hintjax.cli.flags.parser import refuse, set_from_flags
from hintjax.cli.flags.source import add_source_flags, check_obeyed, read_options
from hintjax.cli.outputs import protect_training_data
from hintjax.config.files import config_of, split_spec
from hintjax.config.keys import check_used, check_values, flag_settings
from hintjax.config.recipes import RECIPES
from hintjax.data import ReadOptions, corpus_of
from hintjax.data.sources import resolve_source, source_stem
from hintjax.data.targets import TARGETS
from hintjax.errors import InputError
from hintjax.files import MANIFEST
from hintjax.progress import Stage

if TYPE_CHECKING:
    from hintjax.analysis.result import Analysis

_log = logging.getLogger(__name__)
_KEYS = {"data": "data.source", "target": "data.target", "order": "data.order", "dates": "data.dates"}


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
        "--overwrite",
        action="store_true",
        help="train afresh under the workdir's topics, edits and checks; its model goes once the new one has finished",
    )
    parser.add_argument(
        "--new_topics", action="store_true", help="with --overwrite: find the topics anew, without the edits and checks"
    )
    parser.add_argument(
        "--target",
        choices=TARGETS,
        help="what the labels are: a class (the default), a rating, nps (0 to 10), tags, or none",
    )
    parser.add_argument("--order", metavar="WORST,...,BEST", help="the classes or ratings from worst to best, or none")
    parser.add_argument(
        "--dates", choices=("dmy", "mdy", "ymd"), help="whether 03/04/24 has the day, month or year first"
    )
    parser.add_argument("--codebook", type=Path, metavar="FILE", help="your own topics: a table of name and examples")
    parser.add_argument("--verbose", action="store_true", help="also print every loss term, and each stage's time")
    add_device_flags(parser)
    add_source_flags(parser)
    add_host_flags(parser)


def default_workdir(config: str | None, data: str | None) -> Path:
    name, variant = split_spec(config)
    return Path("runs", "-".join(filter(None, [Path(name).stem, variant, data and source_stem(data)])) or "default")


def run(args: argparse.Namespace) -> None:
    data = args.data or (None if args.config else flag_settings(args.overrides).get("data.source"))
    workdir = (args.workdir or default_workdir(args.config, data)).expanduser()
    if not args.overwrite and (workdir / MANIFEST).exists():
        refuse(args, ["new_topics"], "replaces the workdir's model, so it goes with --overwrite")
    start_devices(args)
    from hintjax.api import fit
    from hintjax.api.edit.changes import Changes, edit_workdir
    from hintjax.api.edit.codebook import read_codebook
    from hintjax.families import family_of
    from hintjax.families.protocol import HasSentenceTopics

    begun = fit.begun_with(workdir, args.overwrite)
    config = _config(args, begun)
    fit.check(config, workdir, args.overwrite)
    if begun is None:  # a run that is resumed must have the very settings that it was begun with
        check_used(config)
    if not issubclass(family_of(config), HasSentenceTopics):
        refuse(args, ["codebook"], f"needs HINT's topics, and model.name is {config.model.name}")
    codebook = args.codebook and read_codebook(args.codebook, keep_ids=False)  # a mistake in it stops us now
    if config.data.source == "tfds:yelp_polarity_reviews":
        _log.warning(
            "These are reviews of all kinds of business, not the patient reviews of the HINT paper. For those, "
            "download the Yelp Open Dataset from https://www.yelp.com/dataset and use --data=yelp:FOLDER."
        )
    with Stage("Reading the file"):
        corpus = corpus_of(config, read_options(args, fit.read_before(workdir) if begun else ReadOptions()))
    check_obeyed(args, config.data.source, corpus.chosen)
    protect_training_data(config.data.source)
    if (fitted := fit.train(config, corpus, workdir, args.overwrite, args.new_topics)) is None:  # another host writes
        return
    if fitted.model.columns.id_column != corpus.chosen.id_column:
        refuse(args, ["id_column"], "cannot change the ids of a finished run. Add --overwrite")
    if codebook:
        fitted, said = edit_workdir(workdir, Changes(codebook=codebook))
        _log.info("%s", "\n".join(said))
    _print_result(fitted.analysis, workdir)


def _config(args: argparse.Namespace, begun: ConfigDict | None) -> ConfigDict:
    config = config_of(args.config, args.overrides, begun)
    set_from_flags(config, args, _KEYS)
    check_values(config)
    if not config.data.source:
        raise InputError("There is nothing to train on. Give --data=FILE, or try --config=quickstart.")
    config.data.source = resolve_source(config.data.source)
    return config


def _print_result(analysis: "Analysis", workdir: Path) -> None:
    from hintjax.report.findings import findings
    from hintjax.report.terminal.summary import summary
    from hintjax.report.terminal.text import printable
    from hintjax.report.units import Units

    print(summary(analysis.metrics, len(analysis.topics or ()) if analysis.edits else None))
    if analysis.topics and analysis.mentions is not None:
        print(*map(printable, findings(analysis.topics, analysis.mentions)["sentences"][:2]), sep="\n")
        if good_end := Units.of(analysis.target).good_end:
            print(printable(good_end), "If that is wrong, give --order, from worst to best.")
    print(f"Report: {printable(str(workdir / 'report.html'))}")
    if fallback := analysis.metrics.get("fallback"):
        print(printable(fallback), "When it can be reached, train again with --overwrite.")
