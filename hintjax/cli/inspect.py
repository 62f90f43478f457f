"""`hintjax inspect`: says how a source of data is read. It loads no JAX."""

import argparse
import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from hintjax.cli.source_flags import add_source_flags, read_options
from hintjax.config import apply_overrides, default_config
from hintjax.data import with_limits
from hintjax.data.inspection import Inspection, inspect_source
from hintjax.data.loading import describe_classes, describe_columns
from hintjax.data.wording import counted, quoted
from hintjax.files import check_output, replacing

_log = logging.getLogger(__name__)

# JSON allows these in a string, but some programs end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        required=True,
        metavar="SOURCE",
        help="a table, a folder, demo, tfds:NAME, yelp:DIR, guardian:PATH or eraser:PATH",
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--out", type=Path, metavar="FILE.jsonl", help="write the rows {id, text, label} as read")
    add_source_flags(parser)


def run(args: argparse.Namespace) -> None:
    out = args.out and args.out.expanduser()
    if out:
        check_output(out, (".jsonl",), args.data)
    config = apply_overrides(default_config(), args.overrides)
    inspection = inspect_source(args.data, with_limits(read_options(args), config))
    if out:
        _write_rows(inspection, out)
    if args.json:
        print(json.dumps(inspection.summary(), indent=1))
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print("\n".join(_describe(inspection)).encode(encoding, "backslashreplace").decode(encoding))


def _describe(inspection: Inspection) -> Iterator[str]:
    for name, split in inspection.splits.items():
        stream = split.stream
        yield stream.name if name == "all" else f"{name}: {stream.name}"
        yield f"  format     {stream.format}"
        yield f"  columns    {describe_columns(stream)}"
        yield f"  rows       {len(split.rows):,}"
        if classes := describe_classes(split.rows, shown=100):
            yield f"  classes    {classes}"
        for reason, tally in split.set_aside.items():
            yield f"  set aside  {counted(tally.count, 'row')} with {reason}: {tally.where()}"
        if shared := inspection.also_in_train.get(name):
            yield f"  overlap    {counted(shared, 'text')} also in train"
        if split.rows:
            yield f"  first      {quoted(split.rows[0].text)}"


def _write_rows(inspection: Inspection, path: Path) -> None:
    # A lone surrogate has no UTF-8 form, and `backslashreplace` writes just the escape that JSON has for it.
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for name, split in inspection.splits.items():
            for row in split.rows:
                record = {"id": row.id, "text": row.text, "label": row.label} | (
                    {} if name == "all" else {"split": name}
                )
                file.write(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
    _log.info("Wrote %s.", path)
