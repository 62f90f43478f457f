"""Shows how far the encoding has come, and how long the rest will take."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

import tqdm

_log = logging.getLogger(__name__)
_QUIET_SECONDS, _LINE_SECONDS = 2, 30


@contextlib.contextmanager
def progress(pieces: int, shown: bool = True) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each count of pieces done. A short job shows nothing."""
    shown = shown and _log.isEnabledFor(logging.INFO)
    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    hidden = not (shown and sys.stderr.isatty())
    started = last_line = time.monotonic()
    done = 0.0

    def advance(count: float) -> None:
        nonlocal done, last_line
        count = min(count, pieces - done)
        done += count
        bar.update(count)
        now = time.monotonic()
        if shown and hidden and 0 < done < pieces and now - last_line >= _LINE_SECONDS:
            left = tqdm.tqdm.format_interval((now - started) * (pieces - done) / done)
            _log.info("Reading the sentences: %.0f%%, %s left.", 100 * done / pieces, left)
            last_line = now

    options = {"bar_format": layout, "smoothing": 0, "leave": False, "delay": _QUIET_SECONDS, "disable": hidden}
    with tqdm.tqdm(desc="Reading the sentences", total=pieces, **options) as bar:
        yield advance
