"""The `hintjax` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import errno
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from tqdm import tqdm

from hintjax import __version__
from hintjax.cli.flags.parser import Parser
from hintjax.errors import InputError, Interrupted, TrainingError
from hintjax.progress import Stage

_COMMANDS = {
    "app": "do the whole job in a browser",
    "train": "train a model, or resume a run",
    "eval": "measure a trained model",
    "predict": "label new documents",
    "explain": "show why each document got its label",
    "topics": "list the topics and the classes that they push toward",
    "change": "say why the score differs between two periods, groups or files",
    "check": "write a sheet of clauses for a person to confirm or correct",
    "edit": "rename, merge, split, move, hide or add topics, or learn from checks",
    "add": "append new rows to the table, under the same topics",
    "audit": "find the labels to look at again, and the rows to label next",
    "inspect": "say how a source of data is read",
    "gradcheck": "check the regularisers' gradients",
    "compare": "train and compare a grid of models, data and seeds",
    "study": "make or score the sheets of a rating study",
}
_STAGES = {
    "topics": "Measuring the topics",
    "change": "Comparing the scores",
    "check": "Choosing the clauses",
    "edit": "Changing the topics",
    "add": "Adding the rows",
    "audit": "Judging the labels",
}
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_IN_USE = ". If it is open in Excel or another program, close it and run this again."


class _Notices(logging.Handler):
    """Prints to standard error, clear of any progress bar, with control characters made visible."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        tqdm.write(_printable(prefix + record.getMessage()), file=sys.stderr)


def _printable(message: str) -> str:
    return "".join(f"\\x{ord(c):02x}" if (c < " " or "\x7f" <= c <= "\x9f") and c != "\n" else c for c in message)


def _accept_any_text() -> None:
    """Makes printing to a pipe or a file UTF-8, where Windows would choose a code page that lacks most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="hintjax", description="A document classifier that explains itself.")
    parser.add_argument("--version", action="version", version=f"hintjax {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        if argv and argv[0] == name:
            module = importlib.import_module(f"hintjax.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args, rest = parser.parse_known_args(argv)
    if rest and args.command != "train" and not rest[0].startswith("--config."):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    args.overrides = rest
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command. Returns 0, 1 for a failed run or check, 2 for a user's mistake, or 128 + a signal."""
    _accept_any_text()
    args = _parse(sys.argv[1:] if argv is None else argv)
    logger, notices = logging.getLogger("hintjax"), _Notices()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(notices)
    logger.setLevel(logging.DEBUG if getattr(args, "verbose", False) else logging.INFO)
    logger.propagate = False
    try:
        with Stage(_STAGES.get(args.command, ""), shown=args.command in _STAGES):
            return args.run(args) or 0
    except InputError as error:
        logger.error("error: %s", error)
        return 2
    except TrainingError as error:
        logger.error("error: %s", error)
        return 1
    except Interrupted as stop:
        logger.error("%s", stop)
        return 128 + stop.signal_number
    except KeyboardInterrupt:
        logger.error("Stopped.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return 0
    except OSError as error:
        if error.errno in _NO_ROOM:
            where = getattr(args, "out", None) or error.filename or "the output"
            logger.error(
                "error: Cannot write %s: the disk is full, or its quota is (%s). Free some room.", where, error.strerror
            )
            return 1
        file = error.filename2 or error.filename  # of a move, the second is the one that the user knows
        advice = _IN_USE if isinstance(error, PermissionError) else ""
        logger.error("error: %s%s%s", f"{file}: " if file else "", error.strerror or error, advice)
        return 2
    finally:
        logger.removeHandler(notices)
        logger.setLevel(level)
        logger.propagate = propagate
