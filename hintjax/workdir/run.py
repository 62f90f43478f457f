"""A training run's hold on its workdir."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ml_collections import ConfigDict

from hintjax.compute import devices
from hintjax.config import from_saved
from hintjax.errors import TrainingError
from hintjax.predictor import TrainedModel
from hintjax.training.session import Checkpoint
from hintjax.workdir import checkpoints, ownership, storage


class Run:
    """The `Session` of a run. Every host calls each method. With no `path`, nothing is written.

    Attributes:
        resuming: Whether the workdir holds a run to go on with.
    """

    def __init__(self, path: Path | None, overwrite: bool) -> None:
        self.path = path
        self.resuming = bool(path and not overwrite and ownership.has_run(path))
        self.cache = path and path / "cache"
        self.logs = path if devices.is_writer() else None
        self.checkpoint: Checkpoint | None = None

    def stored_config(self) -> ConfigDict:
        assert self.path
        return from_saved(storage.read_json(self.path / "config.json"))

    def is_done(self, config: ConfigDict, data: dict[str, str], default_epochs: int | None) -> bool:
        """Refuses other data or settings than the run's own. `default_epochs` is None if it cannot go further."""
        assert self.path
        ownership.check_data(self.path, data)
        longer = ownership.check_config(self.path, config, default_epochs or 1)
        return storage.read_manifest(self.path)["finished"] and not (longer and default_epochs)

    def finished_model(self) -> TrainedModel:
        assert self.path
        return storage.load_model(self.path)

    def resumed_model(self) -> TrainedModel:
        """Sets `checkpoint`, and gives the model as that has it."""
        assert self.path
        self.checkpoint = checkpoints.load_checkpoint(self.path / "checkpoints")
        if self.checkpoint is None:
            raise TrainingError(f"{self.path} has no checkpoint to go on from. Use a new --workdir, or --overwrite.")
        return storage.load_model(self.path, self.checkpoint)

    def begin(self, model: TrainedModel, data: dict[str, str]) -> None:
        """Called when the run is sure to start."""

        def write() -> None:
            if self.path and not self.checkpoint:
                ownership.clear(self.path)
            if self.path:
                storage.save_model(self.path, model, finished=False, data=data)

        devices.writer_does(write)

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        if path := self.path:
            devices.writer_does(lambda: checkpoints.save_checkpoint(path / "checkpoints", checkpoint))

    def saved_steps(self) -> list[int]:
        return checkpoints.saved_steps(self.path / "checkpoints") if self.path else []

    def finish(self, model: TrainedModel, data: dict[str, str]) -> None:
        """Called on the writing host alone."""
        if self.path:
            storage.save_model(self.path, model, data=data)


@contextlib.contextmanager
def open_run(path: Path | None, overwrite: bool) -> Iterator[Run]:
    with contextlib.ExitStack() as stack:
        if path:
            devices.writer_does(lambda: stack.enter_context(ownership.locked(path)))
        yield Run(path, overwrite)
