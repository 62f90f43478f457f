"""The training loop: steps, weight averaging, early stopping and checkpoints."""

import dataclasses
import logging
import math
import signal
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
from flax import serialization
from jaxtyping import Array
from ml_collections import ConfigDict

from hintjax.compute import devices
from hintjax.errors import InputError, Interrupted, TrainingError
from hintjax.model.losses import TERMS
from hintjax.targets import Calibration
from hintjax.training.history import History, Record
from hintjax.training.session import Checkpoint, Session
from hintjax.training.signals import deferred_signals
from hintjax.training.step import Fixed, StepSettings, compiled_step, initial_state, move_toward
from hintjax.training.validation import Validation

_log = logging.getLogger(__name__)

_AVERAGE_EVERY = 8  # steps; averaging reads the whole table of word vectors, which a step does not
_GRACE_STEPS = 100  # early stopping waits this long, since a small corpus has epochs of one step


@dataclasses.dataclass
class Progress:
    """A checkpoint's JSON part. `best_loss` is None until the dev split has been scored."""

    calibration: Calibration
    best_step: int = 0
    best_loss: float | None = None
    stale_epochs: int = 0
    history: list[Record] = dataclasses.field(default_factory=list)


class Result(NamedTuple):
    variables: Any
    steps: int
    progress: Progress


class Batches(Protocol):
    steps_per_epoch: int

    def batch(self, step: int, devices: Sequence[int] | None = None) -> Any:
        """The step's batch for these devices. Its documents depend on the seed and the step alone."""


class Task(NamedTuple):
    """What a family asks of the loop.

    Attributes:
        epochs: The most, unless `train.epochs` says otherwise.
        head_start: Where the initial weights are a model already, the nats over the whole dev split by which trained
            weights must beat them.
    """

    step: StepSettings
    batches: Batches
    epochs: int
    validation: Validation
    head_start: float | None = None


def epochs_for(steps: int, documents: int, batch_size: int, least: int, most: int) -> int:
    return min(max(math.ceil(steps / math.ceil(documents / batch_size)), least), most)


def check_terms(config: ConfigDict) -> None:
    for name in config.loss:
        if name not in (*TERMS, "mask"):
            raise InputError(
                f"loss.{name} names no loss term. There are {', '.join(TERMS)}; add one with @hintjax.model.loss_term."
            )
    if not any(config.loss.values()):
        raise InputError("Every loss weight is zero, so there is nothing to train.")


class Trainer:
    """One run, from initial variables or from the session's checkpoint."""

    def __init__(self, config: ConfigDict, task: Task, variables: Any, session: Session) -> None:
        self._config, self._session, self._head_start = config.train, session, task.head_start
        self._settings, self._batches, self._validation = task.step, task.batches, task.validation
        epochs = config.train.epochs or task.epochs
        self._last_step = min(epochs * self._batches.steps_per_epoch, config.train.max_steps or sys.maxsize)
        self._constants = variables["constants"]
        self._key = jax.random.PRNGKey(config.seed)
        self._step = 0
        self._state = initial_state(variables, self._settings)
        self._average = variables["params"]
        self._best: Any = None
        self._progress = Progress(task.validation.target.calibration)
        self._unchecked: list[tuple[int, dict[str, Array]]] = []
        if session.checkpoint:
            self._restore(session.checkpoint)

    def _restore(self, checkpoint: Checkpoint) -> None:
        arrays = checkpoint.arrays
        state, treedef = jax.tree.flatten_with_path(self._state)
        self._state = jax.tree.unflatten(treedef, [_at(arrays["state"], path) for path, _ in state])
        self._average, self._step = arrays["average"], checkpoint.step
        kept = {name: checkpoint.progress[name] for name in ("best_step", "best_loss", "stale_epochs", "history")}
        self._progress = Progress(checkpoint.calibration, **kept)
        self._best = None if self._progress.best_loss is None else arrays["best"]
        _log.info("Resuming from step %d.", checkpoint.step)

    def run(self) -> Result:
        step_function, config = compiled_step(self._settings), self._config
        fixed = Fixed(self._constants, self._validation.class_weights, self._key)  # type: ignore[arg-type]
        fixed, self._state, self._average = devices.on_local_devices(
            devices.to_host((fixed, self._state, self._average))
        )
        with (
            History(self._progress.history, self._step, self._last_step, self._session.logs) as history,
            deferred_signals() as stop,
        ):
            if self._head_start is not None and not self._step:
                self._validate(history, fixed.constants, ends_epoch=False)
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
                    saved = " and saved. Run the same command to resume" if self._session.cache else ""
                    raise Interrupted(f"Stopped at step {self._step}{saved}.", stop[0] if stop else signal.SIGTERM)
        if self._step < self._last_step:
            _log.debug("Stopped early: no better dev loss in %d epochs (train.patience).", self._progress.stale_epochs)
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
        return min(1.0, steps / (self._config.averaging * self._step)) if self._config.averaging and self._step else 1.0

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
        saved = self._session.saved_steps()
        kept = f"The last good checkpoint, of step {saved[-1]}, is kept." if saved else "Nothing had been saved yet."
        raise TrainingError(f"The {what} is not finite at step {step}. {kept} Lower train.learning_rate or its weight.")

    def _validate(self, history: History, constants: Any, ends_epoch: bool) -> None:
        progress, weights = self._progress, self._weights()
        documents = len(self._validation.labels)
        if not documents:
            if self._head_start is None or not self._step:  # a head start cannot be beaten unseen
                self._best, progress.best_step, progress.best_loss = weights, self._step, 0.0
            return
        variables = {**devices.on_local_devices(weights), "constants": constants}
        measures, calibration = self._validation.score(variables)
        if not math.isfinite(measures["log_loss"]):
            self._diverged("dev loss (cross_entropy)", self._step)
        history.add(self._step, self._step / self._batches.steps_per_epoch, "dev", measures)
        loss, lowest = measures["log_loss"], math.inf if progress.best_loss is None else progress.best_loss
        if self._head_start is not None and not self._step:
            loss -= self._head_start / documents
        # A small dev split cannot tell close epochs apart. Within one nat in all, the longer-trained weights win.
        if loss < lowest + 1 / documents:
            self._best, progress.best_step, progress.calibration = weights, self._step, calibration
        if loss < lowest:
            progress.best_loss, progress.stale_epochs = loss, 0
        elif ends_epoch and self._step > _GRACE_STEPS:
            progress.stale_epochs += 1

    def _save(self) -> None:
        if self._session.cache is None:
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
        self._session.save_checkpoint(Checkpoint(self._step, arrays, dataclasses.asdict(self._progress)))


def _at(tree: Any, path: tuple) -> Any:
    """The leaf of a state dict at a pytree's `path`. Empty branches are not saved, so the tree cannot be used whole."""
    for key in path:
        tree = tree[jax.tree_util.keystr((key,), simple=True)]
    return tree
