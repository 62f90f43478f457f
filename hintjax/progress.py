"""One bar for each stage of a run."""

import logging
import time
from collections.abc import Callable
from types import TracebackType
from typing import Self

from tqdm import tqdm

_log = logging.getLogger("hintjax")
_QUIET_SECONDS = 30

watchers: list[Callable[[str, float, float | None], None]] = []
"""Each is told of every bar's stage, the share that is done, and the seconds left once those are known."""


class Bar:
    """A bar on a terminal, or else a line every half minute, when the hintjax logger is at INFO.

    The time left follows the recent pace, so a slow start does not inflate it. A stage that may end early says
    `at_most`.
    """

    def __init__(
        self, stage: str, total: int, unit: str, done: int = 0, at_most: bool = False, shown: bool = True
    ) -> None:
        self._stage, self._total, self._unit, self._done, self._shown = stage, total, unit, done, shown
        self._about = "at most" if at_most else "about"
        self._mark: tuple[float, int] | None = None
        layout = f"{{desc}} {{percentage:3.0f}}%|{{bar}}| {self._about} {{remaining}} left{{postfix}}"
        hidden = None if shown and _log.isEnabledFor(logging.INFO) else True
        self._bar = tqdm(
            total=total,
            initial=done,
            desc=stage,
            bar_format=layout,
            leave=False,
            disable=hidden,
            delay=1,
            smoothing=0.1,
        )
        self._tell(done / max(total, 1))

    def advance(self, count: int = 1) -> None:
        if not self._shown:
            return
        self._done += count
        self._bar.update(count)
        now = time.monotonic()
        if self._mark and self._done > self._mark[1]:
            pace = (now - self._mark[0]) / (self._done - self._mark[1])
            self._tell(self._done / self._total, pace * (self._total - self._done))
        if self._mark is None:  # the first piece of work pays for compiling
            self._mark = now, self._done
        elif self._bar.disable and now - self._mark[0] > _QUIET_SECONDS and self._done > self._mark[1]:
            left = tqdm.format_interval(pace * (self._total - self._done))
            _log.info(
                "%s: %s of %s %s, %s %s left.",
                self._stage,
                f"{self._done:,}",
                f"{self._total:,}",
                self._unit,
                self._about,
                left,
            )
            self._mark = now, self._done

    def note(self, text: str) -> None:
        self._bar.set_postfix_str(text, refresh=False)

    def close(self) -> None:
        self._bar.close()
        self._tell(1.0)

    def _tell(self, share: float, seconds: float | None = None) -> None:
        for watcher in watchers if self._shown else ():
            watcher(self._stage, share, seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()
