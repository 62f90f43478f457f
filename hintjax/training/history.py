"""Shows a run's progress: a bar on a terminal, history.jsonl, and TensorBoard events."""

import logging
from pathlib import Path
from types import TracebackType
from typing import Any, NotRequired, TypedDict

from hintjax.files import json_line, write_json_lines
from hintjax.progress import Bar

_log = logging.getLogger(__name__)


class Record(TypedDict):
    """One line of history.jsonl: the means of the loss terms, or the dev split's figures."""

    step: int
    epoch: float
    train: NotRequired[dict[str, float]]
    dev: NotRequired[dict[str, float]]


class History:
    def __init__(self, records: list[Record], step: int, steps: int, folder: Path | None) -> None:
        self.records = records
        self._folder, self._events = folder, None
        self._bar = Bar("Training", steps, "steps", step, at_most=True)
        if folder:
            from tensorboardX import SummaryWriter

            # Both forget whatever a killed run logged after its last checkpoint.
            write_json_lines(folder / "history.jsonl", records)
            self._events = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1, flush_secs=10)

    def advance(self) -> None:
        self._bar.advance()

    def add(self, step: int, epoch: float, kind: str, values: dict[str, float]) -> None:
        record: Any = {"step": step, "epoch": round(epoch, 4), kind: values}
        self.records.append(record)
        if self._folder and self._events:
            with (self._folder / "history.jsonl").open("ab") as file:
                file.write(json_line(record))
            for name, value in values.items():
                self._events.add_scalar(f"{kind}/{name}", value, step)
        figures = ", ".join(f"{name} {value:.4g}" for name, value in values.items())
        _log.debug("Step %d, epoch %.3g, %s: %s", step, epoch, kind, figures)
        if kind == "dev" and "accuracy" in values:
            self._bar.note(f"{values['accuracy']:.1%} right on held-out rows")

    def __enter__(self) -> "History":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._bar.close()
        if self._events:
            self._events.close()
