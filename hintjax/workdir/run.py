"""A training run's hold on its workdir."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator
from pathlib import Path

from ml_collections import ConfigDict

from hintjax.data import Corpus
from hintjax.errors import InputError, Interrupted, TrainingError
from hintjax.families.trained import TrainedModel
from hintjax.training.compute import devices
from hintjax.training.session import Checkpoint
from hintjax.workdir import checkpoints, commit, ownership, resuming, sources, storage
from hintjax.workdir.manifest import read_manifest
from hintjax.workdir.results import Fitted, StoredResults
from hintjax.workdir.split import SPLIT, split_file

_log = logging.getLogger(__name__)


class Run:
    """The `Session` of a run. Every host calls each method. With no `path`, nothing is written.

    A run that replaces another is kept in a folder of its own until it has finished. A finished run that is trained
    further changes only its checkpoints and logs until then. So a model that could be used stays so.

    Attributes:
        resuming: Whether the workdir holds a run to go on with.
        folder: Where this run's files are: the workdir, or `NEXT` inside it.
    """

    def __init__(self, path: Path | None, overwrite: bool, corpus: Corpus | None = None) -> None:
        self.path, self.folder, self._corpus = path, path, corpus
        occupied = bool(path and ownership.has_run(path))
        if path and occupied and (overwrite or ownership.has_run(path / commit.NEXT)):
            self.folder = path / commit.NEXT
        self.resuming = occupied and not overwrite
        self.cache = path and path / "cache"
        self.logs = self.folder if devices.is_writer() else None
        self.checkpoint: Checkpoint | None = None
        self._length: resuming.Length = {}
        self._asked: tuple[ConfigDict, int] | None = None
        self._finished: Fitted[StoredResults] | None = None

    def stored_config(self) -> ConfigDict:
        assert self.folder
        return storage.load_config(self.folder)

    def is_done(self, config: ConfigDict, data: dict[str, str], default_epochs: int | None) -> bool:
        """Refuses other data or settings than the run's own. `default_epochs` is None if it cannot go further."""
        assert self.path and self.folder
        self._asked = config, default_epochs or 1
        try:
            longer = self._is_longer(self.folder, data)
        except InputError as error:
            if self.folder == self.path:
                raise
            try:  # the user has given up the replacement, and means the run from before
                longer = self._is_longer(self.path, data)
            except InputError:
                raise error from None
            self.folder, self.logs = self.path, self.logs and self.path
        if not read_manifest(self.folder)["finished"] or (longer and default_epochs):
            return False
        self._finished = storage.open_workdir(self.folder)
        lost = self._finished.results.lost
        if lost and self.saved_steps():
            _log.warning("Missing or damaged: %s. Finishing the run again.", ", ".join(lost))
            return False
        if lost:
            raise InputError(f"Missing or damaged in {self.path}: {', '.join(lost)}. Train with --overwrite.")
        return True

    def _is_longer(self, folder: Path, data: dict[str, str]) -> bool:
        assert self.path and self._asked
        resuming.check_data(folder, data, self.path)
        return resuming.check_config(folder, *self._asked, self.path)

    def finished(self) -> Fitted:
        """Called on the writing host alone. Saves whatever had to be made again."""
        fitted = self._finished
        assert self.path and fitted
        if fitted.results.damaged or not storage.weights_are_whole(self.path, fitted.model):
            storage.write(self.path, fitted.model, fitted.analysis, read_manifest(self.path)["data"])
        return fitted

    def resumed_model(self) -> TrainedModel:
        """Sets `checkpoint`, and gives the model as that has it."""
        assert self.path and self.folder and self._asked
        self.checkpoint = checkpoints.load_checkpoint(self.folder / "checkpoints")
        if self.checkpoint is None:
            raise TrainingError(f"{self.path} has no checkpoint to go on from. Use a new --workdir, or --overwrite.")
        resuming.check_length(self.checkpoint.progress.get("length", {}), *self._asked, self.path)
        return storage.at_checkpoint(self.folder, self.checkpoint)

    def begin(self, model: TrainedModel, data: dict[str, str]) -> TrainedModel:
        """Called when the run is sure to start. Returns the model with files that say what it is made from."""
        self._length = resuming.length_of(model.config)
        files = model.files | ({} if self.resuming else sources.resolve(model))
        if self._corpus and model.config.data.source:
            files[SPLIT] = split_file(self._corpus)
        model = dataclasses.replace(model, files=files)

        def write() -> None:
            if self.folder and not (self.resuming and read_manifest(self.folder)["finished"]):
                storage.write(self.folder, model, None, data, afresh=not self.resuming, home=self.path)

        devices.writer_does(write)
        return model

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        if folder := self.folder:
            marked = checkpoint._replace(progress=checkpoint.progress | {"length": self._length})
            devices.writer_does(lambda: checkpoints.save_checkpoint(folder / "checkpoints", marked))

    def saved_steps(self) -> list[int]:
        return checkpoints.saved_steps(self.folder / "checkpoints") if self.folder else []

    def finish(self, fitted: Fitted, data: dict[str, str]) -> None:
        """Called on the writing host alone."""
        if self.path and self.folder:
            storage.write(self.folder, fitted.model, fitted.analysis, data, home=self.path)
            if self.folder != self.path:
                commit.promote(self.path)


@contextlib.contextmanager
def open_run(path: Path | None, overwrite: bool, corpus: Corpus | None = None) -> Iterator[Run]:
    with contextlib.ExitStack() as stack:
        if path:
            devices.writer_does(lambda: stack.enter_context(ownership.locked(path)))
            ownership.check_room_for_logs(path)
        try:
            yield Run(path, overwrite, corpus)
        except Interrupted as stop:
            if not (path and overwrite):
                raise
            message = f"{str(stop).removesuffix('.')}, but without --overwrite, which starts afresh."
            raise Interrupted(message, stop.signal_number) from None
