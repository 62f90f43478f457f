"""`hintjax app`."""

import argparse
import logging
import threading
import webbrowser
from pathlib import Path

from hintjax.config.files import config_of
from hintjax.config.keys import check_values
from hintjax.training.compute.process import start_jax

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A setting such as --config.model.topics=12 applies to every analysis that is started."
    parser.add_argument(
        "--workdir",
        type=Path,
        metavar="DIR",
        help="a workdir to open, or the folder in which to keep the analyses ('hintjax analyses' in your home folder)",
    )
    parser.add_argument("--port", type=_port, default=0, metavar="N", help="the port to listen on (any free one)")
    parser.add_argument("--no_browser", action="store_true", help="print the address, and open no browser")


def run(args: argparse.Namespace) -> None:
    check_values(config_of(None, args.overrides))
    start_jax()
    from hintjax.app.server import make_server, shelf_for

    server, address = make_server(shelf_for(args.workdir and args.workdir.expanduser()), args.port, args.overrides)
    print(address, flush=True)
    _log.info("The app is at that address, on this computer alone. Keep this window open; Ctrl+C stops it.")
    logging.getLogger("hintjax").setLevel(logging.ERROR)  # the pages say the rest
    if not args.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65_535:
        raise argparse.ArgumentTypeError(f"must be a number up to 65535, not {text!r}")
    return int(text)
