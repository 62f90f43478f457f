"""`hintjax compare`."""

import argparse
import fnmatch
from pathlib import Path

from hintjax.cli import ledger
from hintjax.cli.flags.model import add_device_flags
from hintjax.cli.outputs import add_overwrite_flag, check_replaceable, protect_training_data
from hintjax.config.files import split_spec
from hintjax.errors import InputError
from hintjax.files import replacing, write_json
from hintjax.training.compute.process import start_jax


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "--config.KEY=VALUE applies to every cell."
    parser.add_argument("--config", required=True, metavar="FILE", help="a grid file, or hint_table4, vmask, ...")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="holds a subfolder for each set that you have")
    parser.add_argument("--workdir", type=Path, metavar="DIR", help="where the runs are kept (default: under runs/)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where results and tables go (default: the workdir)")
    parser.add_argument("--only", action="append", metavar="PATTERN", help="run these cells alone, such as 'imdb/*-0'")
    add_overwrite_flag(parser)
    add_device_flags(parser)


def run(args: argparse.Namespace) -> None:
    start_jax(args.cpu_devices)
    from hintjax.research.grids import grid, summary

    loaded, name = grid.load_grid(args.config), Path(split_spec(args.config)[0]).stem
    workdir = (args.workdir or Path("runs", name)).expanduser()
    out, folder = (args.out or workdir).expanduser(), args.data and args.data.expanduser().resolve()
    if folder:
        grid.check_folder(loaded, folder)
    names = [cell.name for cell in grid.cells(loaded)]
    for pattern in args.only or ():
        if not fnmatch.filter(names, pattern):
            raise InputError(f"--only={pattern} matches no cell. They have names such as {names[0]}.")
    chosen = [cell for cell in grid.cells(loaded) if any(fnmatch.fnmatch(cell.name, one) for one in args.only or "*")]
    configs = {cell: grid.cell_config(loaded, cell, folder, args.overrides) for cell in chosen}
    grid.check_overrides(list(configs.values()), args.overrides)
    figures, table = out / f"{name}.json", out / f"{name}.md"
    for path in (figures, table):
        check_replaceable(path, {config.data.source for config in configs.values()}, args.overwrite)
    waiting = [cell for cell in chosen if not grid.finished(out / f"{cell.name}.json", configs[cell])]

    def write_tables() -> str:
        found = summary.summarise(loaded, out)
        write_json(figures, found)
        with replacing(table) as temporary:
            temporary.write_text(summary.markdown(found), encoding="utf-8")
        ledger.add_output(figures)
        ledger.add_output(table)
        return summary.markdown(found)

    for source in {configs[cell].data.source for cell in waiting}:
        protect_training_data(source)
    for cell in waiting:
        grid.run_cell(loaded, cell, configs[cell], workdir / cell.name, out / f"{cell.name}.json")
        write_tables()
    print(write_tables(), end="")
