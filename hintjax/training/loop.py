"""The training loop: steps, weight averaging, early stopping and checkpoints."""

import dataclasses
import logging
import math
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
from flax import serialization
from jaxtyping import Array
from ml_collections import ConfigDict

from hintjax.data.targets import Calibration
from hintjax.errors import Interrupted, TrainingError
from hintjax.training.compute import devices
from hintjax.training.compute.compilation import frugal
from hintjax.training.history import History, Record
from hintjax.training.session import Checkpoint, Session
from hintjax.training.signals import deferred_signals
from hintjax.training.step import Fixed, State, StepSettings, compiled_step, initial_state, move_toward
from hintjax.training.terms import term_at_fault
from hintjax.training.validation import Validation

_log = logging.getLogger(__name__)

_AVERAGE_EVERY = 8  # steps; averaging reads the whole table of word vectors, which a step does not
_GRACE_STEPS = 100  # early stopping waits this long, since a small corpus has epochs of one step
_MEND_THE_TERM = "Look for a root, a log or a division at zero, which padding has; `hintjax gradcheck` tests a term."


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
        keeps_last: Whether the last weights are kept, so that the dev labels choose nothing. Only the dev loss is
            then logged: the network is one part of a model, and its accuracy would be taken for the whole's.
        constants: Those that the step reads, if not all of the model's.
        parts: Each device differentiates this many shares of a batch in turn, and adds up their gradients.
    """

    step: StepSettings
    batches: Batches
    epochs: int
    validation: Validation
    parts: int = 1
    keeps_last: bool = False
    constants: Any = None

    def batch(self, step: int) -> Any:
        """This host's share. Its leading axes are the devices and, if there are several, the parts."""
        own = devices.own_devices()
        batch = self.batches.batch(step, range(own.start * self.parts, own.stop * self.parts))
        if self.parts == 1:
            return batch
        return jax.tree.map(lambda array: array.reshape(len(own), self.parts, *array.shape[1:]), batch)


def epochs_for(steps: int, documents: int, batch_size: int, least: int, most: int) -> int:
    return min(max(math.ceil(steps / math.ceil(documents / batch_size)), least), most)


class Trainer:
    """One run, from initial variables or from the session's checkpoint."""

    def __init__(self, config: ConfigDict, task: Task, variables: Any, session: Session) -> None:
        self._config, self._session, self._keeps_last = config.train, session, task.keeps_last
        self._settings, self._batches, self._validation = task.step, task.batches, task.validation
        self._batch = task.batch
        planned = (config.train.epochs or task.epochs) * self._batches.steps_per_epoch
        self._last_step = min(planned, config.train.max_steps or sys.maxsize)
        self._first, self._constants = variables["params"], variables["constants"]
        read = self._constants if task.constants is None else task.constants
        self._fixed = Fixed(read, task.validation.class_weights, jax.random.PRNGKey(config.seed), planned)
        self._step = 0
        self._state = initial_state(variables, self._settings)
        self._average = variables["params"] if config.train.averaging else {}
        self._best: Any = None
        self._progress = Progress(task.validation.target.calibration)
        self._unchecked: list[tuple[int, dict[str, Array]]] = []
        if session.checkpoint:
            self._restore(session.checkpoint)
            session.checkpoint = None  # or its arrays would stay in memory beside the devices' copies

    def _restore(self, checkpoint: Checkpoint) -> None:
        arrays = checkpoint.arrays
        state, treedef = jax.tree.flatten_with_path(self._state)
        self._state = jax.tree.unflatten(treedef, [_at(arrays["state"], path) for path, _ in state])
        self._average, self._step = arrays["average"] if self._config.averaging else {}, checkpoint.step
        kept = {name: checkpoint.progress[name] for name in ("best_step", "best_loss", "stale_epochs", "history")}
        self._progress = Progress(checkpoint.calibration, **kept)
        self._best = None if self._progress.best_loss is None else arrays["best"]
        _log.info("Resuming from step %d.", checkpoint.step)

    def run(self, conclude: Callable[[Any], Any] | None = None) -> Result:
        """`conclude` takes the kept params, and gives the constants that go with them in the last checkpoint."""
        first_step = self._step
        self._take_steps()
        if conclude:
            self._constants = conclude(self._best["params"])
        if self._step > first_step:
            with deferred_signals():
                self._save()
        return Result({**self._best, "constants": self._constants}, self._step, self._progress)

    def _take_steps(self) -> None:
        step_function, config = compiled_step(self._settings), self._config
        if config.step_words:
            step_function = frugal(step_function)
        self._fixed, self._state, self._average = jax.tree.map(_placed, (self._fixed, self._state, self._average))
        fixed = self._fixed
        with (
            History(self._progress.history, self._step, self._last_step, self._session.logs) as history,
            deferred_signals() as stop,
        ):
            while not self._finished():
                # The call returns at once, so the next batch is packed while this one computes.
                self._state, terms = step_function(self._state, fixed, self._batch(self._step))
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
                if stopping or (self._step % config.checkpoint_every == 0 and not self._finished()):
                    self._check(history)
                    self._save()
                if stopping:
                    saved = " and saved. Run the same command to resume" if self._session.cache else ""
                    raise Interrupted(f"Stopped at step {self._step}{saved}.", stop[0] if stop else signal.SIGTERM)
        if self._step < self._last_step:
            _log.debug("Stopped early: no better dev loss in %d epochs (train.patience).", self._progress.stale_epochs)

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
                self._blame(bad, int(step))
        if fetched:
            step, names = fetched[-1][0], fetched[0][1]
            means = {name: float(np.mean([terms[name] for _, terms in fetched])) for name in names}
            history.add(int(step), step / self._batches.steps_per_epoch, "train", means)

    def _blame(self, not_finite: list[str], step: int) -> None:
        if named := [name for name in not_finite if name not in ("loss", "gradient_norm")]:
            self._diverged(f"loss term {', '.join(named)}", step)
        # The steps since then may have spoilt some weights. Their first values stand in.
        now = devices.to_host(self._state.params)
        params = jax.tree.map(lambda leaf, first: np.where(np.isfinite(leaf), leaf, first), now, self._first)
        state = State(np.array(step - 1, np.int32), params, devices.to_host(self._state.batch_stats), {})
        if name := term_at_fault(self._settings, state, self._fixed, self._batch(step - 1)):
            self._diverged(f"gradient of the loss term {name}", step, _MEND_THE_TERM)
        self._diverged(not_finite[-1].replace("_", " "), step)

    def _diverged(self, what: str, step: int, advice: str = "Lower train.learning_rate or its weight.") -> None:
        saved = self._session.saved_steps()
        kept = f"The last good checkpoint, of step {saved[-1]}, is kept." if saved else "Nothing had been saved yet."
        raise TrainingError(f"The {what} is not finite at step {step}. {kept} {advice}")

    def _validate(self, history: History, constants: Any, ends_epoch: bool) -> None:
        progress, weights = self._progress, self._weights()
        documents = len(self._validation.labels)
        if self._keeps_last or not documents:
            self._best, progress.best_step, progress.best_loss = weights, self._step, 0.0
        if not documents:
            return
        variables = {**devices.on_local_devices(weights), "constants": constants}
        measures, calibration = self._validation.score(variables)
        if not math.isfinite(measures["log_loss"]):
            self._diverged("dev loss (cross_entropy)", self._step)
        shown = {"log_loss": measures["log_loss"]} if self._keeps_last else measures
        history.add(self._step, self._step / self._batches.steps_per_epoch, "dev", shown)
        if self._keeps_last:
            return
        loss, lowest = measures["log_loss"], math.inf if progress.best_loss is None else progress.best_loss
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
        # No step runs meanwhile, so on a CPU these can be views of the device's own buffers.
        state, average = jax.tree.map(np.asarray, (serialization.to_state_dict(self._state), self._average))
        if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(state)):
            self._diverged("update of the weights", self._step)
        arrays = {
            "state": state,
            "average": average,
            "best": self._best or self._weights(),
            "constants": self._constants,
        }
        self._session.save_checkpoint(Checkpoint(self._step, arrays, dataclasses.asdict(self._progress)))


def _placed(leaf: Any) -> Array:
    """A copy, since a step reuses its buffers."""
    return devices.on_local_devices(devices.to_host(leaf))


def _at(tree: Any, path: tuple) -> Any:
    """The leaf of a state dict at a pytree's `path`. Empty branches are not saved, so the tree cannot be used whole."""
    for key in path:
        tree = tree[jax.tree_util.keystr((key,), simple=True)]
    return tree
