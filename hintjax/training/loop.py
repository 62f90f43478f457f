"""The training loop: steps, weight averaging, early stopping and checkpoints."""

import dataclasses
import functools
import logging
import math
import signal
import sys
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from flax import serialization
from ml_collections import ConfigDict

from hintjax.baselines.settings import BaselineSettings
from hintjax.batching.batches import TrainingBatches
from hintjax.compute import devices
from hintjax.config import uses_transformer
from hintjax.errors import InputError, Interrupted, TrainingError
from hintjax.families.networks import Settings, as_read_by
from hintjax.features.corpus import Split
from hintjax.model.losses import TERMS, TOPIC_TERMS
from hintjax.training.history import History
from hintjax.training.signals import deferred_signals
from hintjax.training.step import Fixed, StepSettings, compiled_step, initial_state, move_toward
from hintjax.training.validation import validate
from hintjax.workdir.checkpoints import Checkpoint, save_checkpoint, saved_steps

_log = logging.getLogger(__name__)

_AVERAGE_EVERY = 8  # steps; averaging reads the whole table of word vectors, which a step does not
_GRACE_STEPS = 100  # early stopping waits this long, since a small corpus has epochs of one step


@dataclasses.dataclass
class Progress:
    """A checkpoint's JSON part. `best_loss` is None until the dev split has been scored."""

    best_step: int = 0
    best_loss: float | None = None
    temperature: float = 1.0
    stale_epochs: int = 0
    history: list[dict[str, Any]] = dataclasses.field(default_factory=list)


class Result(NamedTuple):
    variables: Any
    steps: int
    progress: Progress


def default_epochs(config: ConfigDict, documents: int) -> int:
    """Enough for about 2,500 steps, but from 4 to 40. A pretrained transformer needs about 400, from 2 to 10."""
    steps, least, most = (400, 2, 10) if uses_transformer(config) else (2500, 4, 40)
    return min(max(math.ceil(steps / math.ceil(documents / config.train.batch_size)), least), most)


def step_settings(config: ConfigDict, model: Settings) -> StepSettings:
    """Leaves out the loss terms that are another model's."""
    absent = (TOPIC_TERMS | {"mask"}) - set(model.terms) if isinstance(model, BaselineSettings) else {"mask"}
    weights = sorted((name, float(weight)) for name, weight in config.loss.items() if weight and name not in absent)
    rates = {field.name: config.train[field.name] for field in dataclasses.fields(StepSettings)[2:]}
    return StepSettings(model, tuple((name, TERMS.get(name), weight) for name, weight in weights), **rates)


def check_terms(config: ConfigDict) -> None:
    for name in config.loss:
        if name not in (*TERMS, "mask"):
            raise InputError(
                f"loss.{name} names no loss term. There are {', '.join(TERMS)}; add one with @hintjax.model.loss_term."
            )
    if not any(config.loss.values()):
        raise InputError("Every loss weight is zero, so there is nothing to train.")


class Trainer:
    """One run, from initial variables or from a checkpoint. Without a `workdir` it writes nothing."""

    def __init__(
        self, config: ConfigDict, model: Settings, variables: Any, train: Split, dev: Split, workdir: Path | None
    ) -> None:
        self._config, self._dev, self._workdir = config.train, dev, workdir
        self._validate_with = functools.partial(validate, config, model)
        self._settings = step_settings(config, model)
        documents = as_read_by(model, train.documents)
        self._batches = TrainingBatches(
            documents, train.labels, config.train.batch_size, config.seed, jax.device_count()
        )
        epochs = config.train.epochs or default_epochs(config, len(train.labels))
        self._last_step = min(epochs * self._batches.steps_per_epoch, config.train.max_steps or sys.maxsize)

        counts = np.maximum(np.bincount(train.labels, minlength=model.classes), 1)
        balanced = config.train.class_weights == "balanced"
        self._class_weights = (counts.mean() / counts if balanced else np.ones(model.classes)).astype(np.float32)
        self._constants = variables["constants"]
        self._key = jax.random.PRNGKey(config.seed)
        self._step = 0
        self._state = initial_state(variables, self._settings)
        self._average = variables["params"]
        self._best: Any = None
        self._progress = Progress()
        self._unchecked: list[tuple[int, dict[str, Any]]] = []

    def restore(self, checkpoint: Checkpoint) -> None:
        arrays = checkpoint.arrays
        state, treedef = jax.tree.flatten_with_path(self._state)
        self._state = jax.tree.unflatten(treedef, [_at(arrays["state"], path) for path, _ in state])
        self._average, self._step = arrays["average"], checkpoint.step
        self._progress = Progress(**checkpoint.progress)
        self._best = None if self._progress.best_loss is None else arrays["best"]
        _log.info("Resuming from step %d.", checkpoint.step)

    def run(self) -> Result:
        step_function, config = compiled_step(self._settings), self._config
        fixed = Fixed(self._constants, self._class_weights, self._key)  # type: ignore[arg-type]
        fixed, self._state, self._average = devices.on_local_devices(
            devices.to_host((fixed, self._state, self._average))
        )
        folder = self._workdir if devices.is_writer() else None
        with (
            History(self._progress.history, self._step, self._last_step, folder) as history,
            deferred_signals() as stop,
        ):
            while not self._finished():
                # The call returns at once, so the next batch is packed while this one computes.
                batch = self._batches.batch(self._step, devices.own_devices())
                self._state, terms = step_function(self._state, fixed, batch)
                self._step += 1
                self._unchecked.append((self._step, terms))
                history.advance()
                if config.averaging and self._step % _AVERAGE_EVERY == 0:
                    self._average = move_toward(self._average, self._state.params, self._share(_AVERAGE_EVERY))
                if len(self._unchecked) > config.log_every:
                    self._check(history, config.log_every)

                ends_epoch = self._step % self._batches.steps_per_epoch == 0
                if ends_epoch or self._step == self._last_step:
                    self._check(history)
                    self._validate(history, fixed.constants, ends_epoch)
                stopping = self._agree_to_stop(stop)
                if stopping or self._finished() or self._step % config.checkpoint_every == 0:
                    self._check(history)
                    self._save()
                if stopping:
                    saved = " and saved. Run the same command to resume" if self._workdir else ""
                    raise Interrupted(f"Stopped at step {self._step}{saved}.", stop[0] if stop else signal.SIGTERM)
        if self._step < self._last_step:
            _log.info("Stopped early: no better dev loss in %d epochs (train.patience).", self._progress.stale_epochs)
        return Result({**self._best, "constants": self._constants}, self._step, self._progress)

    def _finished(self) -> bool:
        return self._step >= self._last_step or 0 < self._config.patience <= self._progress.stale_epochs

    def _agree_to_stop(self, signals: list[int]) -> bool:
        """Hosts must stop at the same step. Asking them means waiting, so it is done once an interval."""
        if jax.process_count() == 1:
            return bool(signals)
        return self._step % self._config.log_every == 0 and bool(devices.sum_over_hosts(np.array([len(signals)]))[0])

    def _share(self, steps: int) -> float:
        """The weight of the newest `steps` in an average that reaches back over `train.averaging` of the run."""
        return min(1.0, steps / (self._config.averaging * self._step)) if self._config.averaging else 1.0

    def _weights(self) -> Any:
        """The averaged weights, brought up to the present step, as the model to score and keep."""
        share = self._share(self._step % _AVERAGE_EVERY)
        average, params, batch_stats = devices.to_host((self._average, self._state.params, self._state.batch_stats))
        averaged = jax.tree.map(lambda old, new: old + share * (new - old), average, params) if share < 1 else params
        return {"params": averaged, "batch_stats": batch_stats}

    def _check(self, history: History, steps: int | None = None) -> None:
        """Fetches and logs the terms of the oldest unchecked `steps`. Only this waits for the devices."""
        fetched = jax.device_get(self._unchecked[:steps])
        del self._unchecked[:steps]
        for step, terms in fetched:
            if bad := [name for name, value in terms.items() if not np.isfinite(value)]:
                named = [name for name in bad if name not in ("loss", "gradient_norm")]
                self._diverged(f"loss term {', '.join(named)}" if named else bad[-1].replace("_", " "), step)
        if fetched:
            step, names = fetched[-1][0], fetched[0][1]
            means = {name: float(np.mean([terms[name] for _, terms in fetched])) for name in names}
            history.add(int(step), step / self._batches.steps_per_epoch, "train", means)

    def _diverged(self, what: str, step: int) -> None:
        saved = saved_steps(self._workdir / "checkpoints") if self._workdir else []
        kept = f"The last good checkpoint, of step {saved[-1]}, is kept." if saved else "Nothing had been saved yet."
        raise TrainingError(f"The {what} is not finite at step {step}. {kept} Lower train.learning_rate or its weight.")

    def _validate(self, history: History, constants: Any, ends_epoch: bool) -> None:
        progress, weights = self._progress, self._weights()
        if not len(self._dev.labels):
            self._best, progress.best_step, progress.best_loss = weights, self._step, 0.0
            return
        variables = {**devices.on_local_devices(weights), "constants": constants}
        measures, temperature = self._validate_with(variables, self._dev, self._class_weights)
        if not math.isfinite(measures["log_loss"]):
            self._diverged("dev loss (cross_entropy)", self._step)
        history.add(self._step, self._step / self._batches.steps_per_epoch, "dev", measures)
        loss, lowest = measures["log_loss"], math.inf if progress.best_loss is None else progress.best_loss
        # A small dev split cannot tell close epochs apart. Within one nat in all, the longer-trained weights win.
        if loss < lowest + 1 / len(self._dev.labels):
            self._best, progress.best_step, progress.temperature = weights, self._step, temperature
        if loss < lowest:
            progress.best_loss, progress.stale_epochs = loss, 0
        elif ends_epoch and self._step > _GRACE_STEPS:
            progress.stale_epochs += 1

    def _save(self) -> None:
        if self._workdir is None:
            return
        if self._best is None:
            self._progress.best_step = self._step
        state, average = devices.to_host((serialization.to_state_dict(self._state), self._average))
        if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(state)):
            self._diverged("update of the weights", self._step)
        arrays = {
            "state": state,
            "average": average,
            "best": self._best or self._weights(),
            "constants": self._constants,
        }
        checkpoint = Checkpoint(self._step, arrays, dataclasses.asdict(self._progress))
        folder = self._workdir / "checkpoints"
        devices.writer_does(lambda: save_checkpoint(folder, checkpoint))


def _at(tree: Any, path: tuple) -> Any:
    """The leaf of a state dict at a pytree's `path`. Empty branches are not saved, so the tree cannot be used whole."""
    for key in path:
        tree = tree[jax.tree_util.keystr((key,), simple=True)]
    return tree
