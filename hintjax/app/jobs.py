"""Long work, in a process of its own that outlives the tab and the app. They speak through files in the folder.

The job holds a lock for as long as it lives, so one that was killed is known at once, on any system.
"""

import json
import logging
import os
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, Literal, TypedDict

import filelock

from hintjax import progress
from hintjax.app.shelf import Item
from hintjax.errors import InputError, TrainingError
from hintjax.files import write_json

_STATUS, _TURN, _LOCK, _CANCEL, _LOG = "job.json", "job.json.lock", "job.lock", "job.cancel", "job.log"
_TO_START = 120  # seconds in which a new process must have taken the lock
_STAGES = {
    "Reading": "Reading the answers",
    "Encoding the sentences": "Working out what each clause means",
    "Training": "Learning what moves the score",
    "Checking": "Testing the model on rows that it has not seen",
    "Finding the topics' mentions": "Coding the clauses",
}
_BETWEEN = "Finding and measuring the topics"


class Status(TypedDict, total=False):
    """`share` and `seconds` are of the stage: how much is done, and how long is left. `said` is what it told."""

    state: Literal["starting", "running", "done", "failed", "cancelled"]
    task: dict[str, Any]
    since: float
    stage: str
    share: float
    seconds: float
    said: list[str]
    news: Any
    error: str


def status_of(item: Item) -> Status:
    """Empty if no job was ever started."""
    was_alive, status = _is_alive(item), _read(item)
    is_young = status.get("state") == "starting" and time.time() - status["since"] < _TO_START
    if status.get("state") not in ("starting", "running") or was_alive or is_young or _is_alive(item):
        return status
    if (item.folder / _CANCEL).exists():
        return status | {"state": "cancelled"}
    return status | {"state": "failed", "error": "The run was stopped from outside, or the computer ran out of memory."}


def is_running(item: Item) -> bool:
    return status_of(item).get("state") in ("starting", "running")


def start(item: Item, task: dict[str, Any]) -> None:
    """`task` has the "settings", and for `add` the "upload" and its "dates"."""
    if is_running(item):
        raise InputError("This analysis is being worked on. Wait until that has finished.")
    (item.folder / _CANCEL).unlink(missing_ok=True)
    _write(item, Status(state="starting", task=task, since=time.time(), stage="Starting"))
    apart: dict[str, Any] = {"creationflags": 0x200} if os.name == "nt" else {"start_new_session": True}  # from Ctrl+C
    with (item.folder / _LOG).open("wb") as log:
        command = [sys.executable, "-P", "-m", __name__, str(item.workdir.resolve())]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **apart)
    threading.Thread(target=_outlive, args=(item, process), daemon=True).start()


def cancel(item: Item) -> None:
    (item.folder / _CANCEL).touch()


def forget(item: Item) -> None:
    """Once the user has seen how it ended."""
    if status_of(item) and not is_running(item):
        _write(item, {})


def _outlive(item: Item, process: subprocess.Popen) -> None:
    """A job that ends before it has said anything must not be waited for."""
    since = _read(item).get("since")
    process.wait()
    if (status := _read(item)).get("state") == "starting" and status["since"] == since:
        _write(item, status | {"state": "running"})


def _read(item: Item) -> Status:
    if not (item.folder / _STATUS).exists():
        return {}
    with filelock.FileLock(item.folder / _TURN):  # Windows cannot replace a file while it is read
        return json.loads((item.folder / _STATUS).read_text("utf-8"))


def _write(item: Item, status: Status) -> None:
    with filelock.FileLock(item.folder / _TURN):
        write_json(item.folder / _STATUS, status)


def _is_alive(item: Item) -> bool:
    if not (item.folder / _LOCK).exists():
        return False
    try:
        with filelock.FileLock(item.folder / _LOCK, timeout=0):
            return False
    except filelock.Timeout:
        return True


class _Job(logging.Handler):
    """The process's own side. Its status is written twice a second, by a thread that also looks for a cancel."""

    def __init__(self, item: Item) -> None:
        super().__init__(logging.WARNING)
        self._item, self._ended = item, threading.Event()
        self._status = _read(item) | Status(state="running", stage="Getting the model ready", said=[])

    def emit(self, record: logging.LogRecord) -> None:
        self._status["said"].append(record.getMessage())

    def run(self) -> None:
        reporter = threading.Thread(target=self._report, daemon=True)
        reporter.start()
        logging.getLogger("hintjax").addHandler(self)
        progress.watchers.append(self._advanced)
        try:
            self._work(self._status["task"])
            ending = Status(state="done")
        except (InputError, TrainingError, OSError) as error:
            ending = Status(state="failed", error=str(error))
        except Exception:
            traceback.print_exc()
            ending = Status(
                state="failed", error=f"hintjax has a fault. The details are in {self._item.folder / _LOG}."
            )
        self._ended.set()
        reporter.join()
        _write(self._item, self._status | ending)

    def _work(self, task: dict[str, Any]) -> None:
        from hintjax.api import add, choices, read
        from hintjax.data import ReadOptions
        from hintjax.training.compute.process import start_jax

        start_jax()
        item, about = self._item, self._item.about
        if upload := task.get("upload"):
            model = read.open_model(item.workdir).model
            stream = read.open_rows(model, str(item.path_of(upload)), ReadOptions(), "optional")
            added = add.add_to_workdir(item.workdir, stream, task["dates"])
            self._status["said"][:0], self._status["news"] = added.said, added.news
            if added.news:
                item.note(added=[*about.get("added", ()), upload])
        else:
            codebook = item.path_of(book) if (book := about.get("codebook")) else None
            said = choices.train_by(
                item.path_of(about["table"]), item.choices, item.workdir, codebook, task["settings"]
            )
            self._status["said"] = said  # the others were on the page of choices

    def _advanced(self, stage: str, share: float, seconds: float | None) -> None:
        own = Status(stage=_STAGES.get(stage, stage), share=share) if share < 1 else Status(stage=_BETWEEN)
        own |= {"seconds": seconds} if seconds is not None and share < 1 else {}
        self._status = {key: value for key, value in self._status.items() if key not in ("share", "seconds")} | own  # type: ignore[assignment]

    def _report(self) -> None:
        while not self._ended.is_set():
            if (self._item.folder / _CANCEL).exists():
                os._exit(1)  # a workdir changes wholly or not at all
            _write(self._item, self._status)
            self._ended.wait(0.5)


if __name__ == "__main__":
    own = Item("", Path(sys.argv[1]))
    with filelock.FileLock(own.folder / _LOCK, timeout=10):
        _Job(own).run()
