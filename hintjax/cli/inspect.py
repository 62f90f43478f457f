"""`hintjax inspect`: says how a source of data is read. It loads no JAX."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from hintjax.cli.flags.parser import refuse_other_keys, set_from_flags
from hintjax.cli.flags.source import add_source_flags, check_obeyed, read_options
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.config import recipe
from hintjax.config.keys import LIMITS, apply_overrides
from hintjax.data.inspection import Inspection, inspect_source
from hintjax.data.limits import with_limits
from hintjax.data.loading import NO_LABEL, describe_columns, describe_labels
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
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--out", type=Path, metavar="FILE.jsonl", help="write the rows {id, text, label} as read")
    add_overwrite_flag(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace) -> None:
    out = check_output(args, (".jsonl",))
    refuse_other_keys(args, (*LIMITS, "data.target"), "inspect takes no settings")
    config = apply_overrides(recipe(), args.overrides)
    set_from_flags(config, args, {"target": "data.target"})
    inspection = inspect_source(args.data, with_limits(read_options(args), config))
    check_obeyed(args, args.data, next(iter(inspection.splits.values())).stream.chosen)
    if out:
        write_json_lines(out, _records(inspection))
        wrote(out)
    if args.json:
        print(json.dumps(inspection.summary(), indent=1))
    else:
        print("\n".join(_describe(inspection)))


def _describe(inspection: Inspection) -> Iterator[str]:
    for name, split in inspection.splits.items():
        stream, rows = split.stream, inspection.rows(name)
        yield stream.name if name == "all" else f"{name}: {stream.name}"
        yield f"  format     {stream.format}"
        yield f"  columns    {describe_columns(stream)}"
        yield f"  rows       {len(rows):,}"
        if labels := describe_labels(rows, shown=100):
            yield f"  {_HEADINGS[stream.chosen.target]:<10} {labels}"
        for reason, tally in split.lacking.items():
            heading = "also kept" if reason == NO_LABEL else "set aside"
            yield f"  {heading}  {counted(tally.count, 'row')} with {reason}: {tally.where()}"
        if shared := inspection.also_in_train.get(name):
            yield f"  overlap    {counted(shared, 'text')} also in train"
        if rows:
            yield f"  first      {quoted(rows[0].text)}"


def _records(inspection: Inspection) -> Iterator[dict[str, object]]:
    for name in inspection.splits:
        split = {} if name == "all" else {"split": name}
        for row in inspection.rows(name):
            yield {"id": row.id, "text": row.text, "label": row.label, **split}
