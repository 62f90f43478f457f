"""The stages of a run. While the hintjax logger is at INFO, none is silent for ten seconds; at DEBUG, each is timed."""

import logging
import threading
import time
from collections.abc import Callable
from types import TracebackType
from typing import ClassVar, Self

from tqdm import tqdm

_log = logging.getLogger("hintjax")
_QUIET_SECONDS, _LOOK_SECONDS = 8, 0.5
_LOADED = time.monotonic()

TOOK = "%s took %.1f s."
"""What a stage logs as it ends, at DEBUG. The time leaves out the stages within it."""

watchers: list[Callable[[str, float, float | None], None]] = []
"""Each is told of every bar's stage, the share that is done, and the seconds left once those are known."""


class Stage:
    """A context for work that cannot count its steps. Where stages nest, the innermost speaks."""

    _open: ClassVar[list["Stage"]] = []

    def __init__(self, name: str, shown: bool = True) -> None:
        self._name, self._shown, self._ended = name, shown, threading.Event()
        self._began = self._spoke = time.monotonic()
        self._within = 0.0
        self._outer = self._open[-1:]
        self._speaks = shown and _log.isEnabledFor(logging.INFO)
        if self._speaks:
            is_first = self._began - _LOADED < _QUIET_SECONDS  # the imports before it were silent too
            self._spoke = self._outer[0]._spoke if self._outer else _LOADED if is_first else self._began
            self._open.append(self)
            threading.Thread(target=self._keep_speaking, daemon=True).start()

    def close(self) -> None:
        if self._speaks and not self._ended.is_set():
            self._ended.set()
            self._open.remove(self)
            seconds = time.monotonic() - self._began
            for outer in self._outer:
                outer._within, outer._spoke = outer._within + seconds, self._spoke
            _log.debug(TOOK, self._name, seconds - self._within)

    def _keep_speaking(self) -> None:
        while not self._ended.wait(_LOOK_SECONDS):
            if self._open[-1:] == [self]:
                self._speak_if_quiet()

    def _speak_if_quiet(self) -> None:
        if (now := time.monotonic()) - self._spoke > _QUIET_SECONDS:
            self._spoke = now
            _log.info("%s: %s.", self._name, self._state())

    def _state(self) -> str:
        return f"{tqdm.format_interval(time.monotonic() - self._began)} so far"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


class Bar(Stage):
    """A stage that counts: a bar on a terminal, and elsewhere a line now and then.

    The time left leaves out the first piece of work, which pays for compiling. A stage that may end early says
    `at_most`.
    """

    def __init__(
        self, stage: str, total: int, unit: str, done: int = 0, at_most: bool = False, shown: bool = True
    ) -> None:
        self._total, self._unit, self._done = total, unit, done
        self._about = "at most" if at_most else "about"
        self._mark: tuple[float, int] | None = None
        self._left: float | None = None
        super().__init__(stage, shown)
        self._bar = tqdm(
            total=total,
            initial=done,
            desc=stage,
            bar_format=f"{{desc}} {{percentage:3.0f}}%|{{bar}}| {self._about} {{remaining}} left{{postfix}}",
            leave=False,
            disable=None if self._speaks else True,
            delay=1,
            smoothing=0.1,
        )
        self._tell(done / max(total, 1))

    def advance(self, count: int = 1) -> None:
        if not self._shown:
            return
        self._done += count
        now = time.monotonic()
        if self._bar.update(count):
            self._spoke = now
        if self._mark is None:
            self._mark = now, self._done
        elif self._done > self._mark[1]:
            self._left = (now - self._mark[0]) / (self._done - self._mark[1]) * (self._total - self._done)
            self._tell(self._done / self._total, self._left)
            self._speak_if_quiet()

    def note(self, text: str) -> None:
        self._bar.set_postfix_str(text, refresh=False)

    def close(self) -> None:
        self._bar.close()
        super().close()
        self._tell(1.0)

    def _state(self) -> str:
        if self._left is None:
            return super()._state()
        return f"{self._done:,} of {self._total:,} {self._unit}, {self._about} {tqdm.format_interval(self._left)} left"

    def _tell(self, share: float, seconds: float | None = None) -> None:
        for watcher in watchers if self._shown else ():
            watcher(self._name, share, seconds)
