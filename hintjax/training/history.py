"""Shows a run's progress: a bar on a terminal, history.jsonl, and TensorBoard events."""

import json
import logging
import time
from pathlib import Path
from types import TracebackType
from typing import Any

from tqdm import tqdm

from hintjax.files import replacing

_log = logging.getLogger(__name__)
_QUIET_SECONDS = 30


class History:
    """`records` holds `{step, epoch, train: {term: value}}` and `{step, epoch, dev: {measure: value}}`."""

    def __init__(self, records: list[dict[str, Any]], step: int, steps: int, folder: Path | None) -> None:
        self.records = records
        self._folder, self._events = folder, None
        self._first_step, self._steps = step, steps
        self._started = self._last_line = time.monotonic()
        shown = _log.isEnabledFor(logging.INFO)
        self._bar = tqdm(total=steps, initial=step, desc="Training", unit=" steps", disable=None if shown else True)
        if folder:
            from tensorboardX import SummaryWriter

            # Both forget whatever a killed run logged after its last checkpoint.
            with replacing(folder / "history.jsonl") as temporary:
                temporary.write_text("".join(json.dumps(record) + "\n" for record in records))
            self._events = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1, flush_secs=10)

    def advance(self) -> None:
        self._bar.update()

    def add(self, step: int, epoch: float, kind: str, values: dict[str, float]) -> None:
        record = {"step": step, "epoch": round(epoch, 4), kind: values}
        self.records.append(record)
        if self._folder and self._events:
            with (self._folder / "history.jsonl").open("a") as file:
                file.write(json.dumps(record) + "\n")
            for name, value in values.items():
                self._events.add_scalar(f"{kind}/{name}", value, step)
        if kind == "dev":
            _log.info(
                "Epoch %.3g: dev accuracy %.2f%%, log loss %.4f.", epoch, 100 * values["accuracy"], values["log_loss"]
            )
            return
        self._bar.set_postfix_str(f"epoch {epoch:.2f}, cross_entropy {values.get('cross_entropy', 0):.3f}", False)
        now = time.monotonic()
        if self._bar.disable and now - self._last_line > _QUIET_SECONDS:
            self._last_line = now
            left = tqdm.format_interval((now - self._started) / (step - self._first_step) * (self._steps - step))
            terms = ", ".join(f"{name} {value:.4g}" for name, value in values.items())
            _log.info("Step %d of %d, at most %s left: %s", step, self._steps, left, terms)

    def __enter__(self) -> "History":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._bar.close()
        if self._events:
            self._events.close()
