"""`hintjax inspect`: says how a source of data is read. It loads no JAX."""

import argparse
import json
import logging
from collections.abc import Iterator
from pathlib import Path

from hintjax.api.inspect import inspect
from hintjax.cli.flags.parser import refuse_other_keys, set_from_flags
from hintjax.cli.flags.source import add_source_flags, check_obeyed, read_options
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.config import recipe
from hintjax.config.keys import LIMITS, apply_overrides
from hintjax.data import wording
from hintjax.data.inspection import Inspection
from hintjax.data.limits import with_limits
from hintjax.data.loading import describe_columns, describe_labels
from hintjax.data.targets import TARGETS
from hintjax.data.wording import counted, quoted
from hintjax.files import write_json_lines

_HEADINGS = {"class": "classes", "rating": "ratings", "tags": "tags"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        required=True,
        metavar="SOURCE",
        help="a table, a folder, demo, tfds:NAME, yelp:DIR, guardian:PATH or eraser:PATH",
    )
    parser.add_argument("--target", choices=TARGETS, help="what the labels are, as for train (class)")
    parser.add_argument("--dates", choices=("dmy", "mdy", "ymd"), help="the order of day, month and year, as for train")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--out", type=Path, metavar="FILE.jsonl", help="write the rows {id, text, label} as read")
    add_overwrite_flag(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace) -> None:
    out = check_output(args, (".jsonl",))
    refuse_other_keys(args, (*LIMITS, "data.target"), "inspect takes no settings")
    config = apply_overrides(recipe(), args.overrides)
    set_from_flags(config, args, {"target": "data.target"})
    notices = logging.getLogger(wording.__name__)
    notices.setLevel(logging.WARNING)  # the summary has them all
    try:
        inspection, decisions = inspect(args.data, with_limits(read_options(args), config), args.dates)
    finally:
        notices.setLevel(logging.NOTSET)
    check_obeyed(args, args.data, next(iter(inspection.splits.values())).stream.chosen)
    if out:
        write_json_lines(out, _records(inspection))
        wrote(out)
    if args.json:
        print(json.dumps(inspection.summary() | {"decisions": decisions}, indent=1))
    else:
        print("\n".join([*_describe(inspection), *(f"  decided    {sentence}" for sentence in decisions)]))


def _describe(inspection: Inspection) -> Iterator[str]:
    for name, split in inspection.splits.items():
        stream, rows = split.stream, inspection.rows(name)
        yield stream.name if name == "all" else f"{name}: {stream.name}"
        yield f"  format     {stream.format}"
        yield f"  columns    {describe_columns(stream)}"
        yield f"  rows       {len(rows):,}"
        if labels := describe_labels(rows, shown=100):
            yield f"  {_HEADINGS[TARGETS[stream.chosen.target].read_as]:<10} {labels}"
        if shared := inspection.also_in_train.get(name):
            yield f"  overlap    {counted(shared, 'text')} also in train"
        if first := next((row for row in rows if row.has_text), None):
            yield f"  first      {quoted(first.text)}"


def _records(inspection: Inspection) -> Iterator[dict[str, object]]:
    for name in inspection.splits:
        split = {} if name == "all" else {"split": name}
        for row in inspection.rows(name):
            yield {"id": row.id, "text": row.text, "label": row.label, **split}
