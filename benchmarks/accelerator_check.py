"""Checks hintjax on this machine's accelerator, in one process, in a few minutes, with no network.

python benchmarks/accelerator_check.py      # or: make accelerator-check

The steps are also timed in PyTorch if the bench extra is installed. On a CPU it runs too, and shows only that it runs.
"""

import dataclasses
import functools
import importlib.util
import json
import logging
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

import hintjax
from hintjax.api import fit
from hintjax.config import recipe
from hintjax.data import Corpus
from hintjax.families.explain.document import explain
from hintjax.families.features import Features
from hintjax.families.trained import TrainedModel
from hintjax.research.gradcheck.made_up import WORDS, made_up_rows
from hintjax.research.gradcheck.objective import without_noise
from hintjax.training import step
from hintjax.training.compute import devices
from hintjax.training.compute.compilation import exact
from hintjax.training.compute.process import keep_freed_memory

_RELEASED = Path(__file__).parents[1] / "tests" / "released" / "format-1" / "hint"
_STEPS, _TIMED_STEPS = 60, 20


def made_up(sentences: int, length: int) -> Corpus:
    """A document is positive if it has "good" in it."""
    words = [*WORDS, *(first + second for first in WORDS for second in WORDS[: length // 3])]
    rows = made_up_rows([None] * 400, words, 0, sentences, length)
    rows = [dataclasses.replace(row, label="pos" if "good" in row.text else "neg") for row in rows]
    return Corpus(rows[:320], rows[320:360], rows[360:], ("neg", "pos"))


def lstm_config(steps: int | None = None) -> ConfigDict:
    config = recipe("lstm")
    config.data.vectors, config.train.max_steps, config.report.examples = "corpus", steps, 0
    return config


def released_model() -> float:
    """The largest difference from the scores that the release gave."""
    expected = json.loads((_RELEASED / "expected.json").read_text())
    found = hintjax.load(_RELEASED).explain([record["text"] for record in expected])
    scores = [[list(record["scores"].values()) for record in records] for records in (found, expected)]
    return float(np.abs(np.subtract(scores[0], scores[1])).max())


def fixed_of(model: TrainedModel) -> step.Fixed:
    return step.Fixed(model.variables["constants"], np.ones(2, np.float32), jax.random.PRNGKey(0))


def gradient(model: TrainedModel, features: Features) -> float:
    """The relative difference between all the devices' gradient and one CPU's, without noise."""
    family: Any = model.family
    settings = without_noise(family.step_settings)
    arguments = devices.to_host((step.initial_state(model.variables, settings), fixed_of(model)))
    found = []
    for own in (jax.local_devices(), jax.devices("cpu")[:1]):
        function = exact(functools.partial(step.gradients, settings))
        compute = jax.pmap(function, devices.AXIS, in_axes=(None, None, 0), out_axes=None, devices=own)
        batch = family.task(features, len(own)).batches.batch(0)
        grads = jax.device_get(compute(*arguments, batch)[0])
        table = step.whole_table(grads["vectors"], model.variables["params"]["vectors"], jax.tree.map(_first, batch))
        found.append(grads | {"vectors": np.asarray(table)})
    return apart(*found)


def _first(array: np.ndarray) -> np.ndarray:
    return array[0]


def apart(found: Any, expected: Any) -> float:
    return float(optax.tree.norm(optax.tree.sub(found, expected)) / optax.tree.norm(expected))


def resumed(corpus: Corpus, folder: Path) -> tuple[TrainedModel, float]:
    """A model, and the relative difference of its weights from those of a run that stopped half-way and went on."""
    straight = fit.train(lstm_config(_STEPS), corpus)
    for steps in (_STEPS // 2, _STEPS):
        broken = fit.train(lstm_config(steps), corpus, folder)
    assert straight and broken
    return straight.model, apart(broken.model.variables["params"], straight.model.variables["params"])


def sums(model: TrainedModel, corpus: Corpus) -> float:
    """The most by which the words' contributions and the base miss a score."""
    misses = []
    for _, record in explain(model, corpus.test, None):
        words = [word["contribution"]["pos"] for sentence in record["sentences"] for word in sentence["words"]]
        misses.append(abs(sum(words) + record["base"]["pos"] - record["scores"]["pos"]))
    return max(misses)


def steps_a_second(corpus: Corpus) -> dict[str, float]:
    model, features = fit.new_model(lstm_config(), corpus, None)
    task = model.family.task(features)  # type: ignore[attr-defined]
    arguments = devices.to_host((step.initial_state(model.variables, task.step), fixed_of(model)))
    state, fixed = devices.on_local_devices(arguments)

    def in_jax() -> None:
        nonlocal state
        for number in range(_TIMED_STEPS):
            state, _ = step.compiled_step(task.step)(state, fixed, task.batch(number))
        jax.block_until_ready(state)

    timed = {"hintjax": in_jax}
    if importlib.util.find_spec("torch"):
        from torch_hint import DEVICE, TorchHint

        rival, examples = TorchHint(model.config, model.variables, "packed"), features.examples("train")
        chosen = map(task.batches.documents_of, range(_TIMED_STEPS))
        batches = [(examples.documents.select(numbers), examples.labels[numbers]) for numbers in chosen]
        name = "PyTorch with cuDNN" if DEVICE.type == "cuda" else "PyTorch on the CPU"
        timed[name] = functools.partial(rival.train_on, batches, rival.optimisers())
    rates = {}
    for name, run in timed.items():
        for _ in range(2):  # the first compiles
            started = time.perf_counter()
            run()
            rates[name] = _TIMED_STEPS / (time.perf_counter() - started)
    return rates


def report(name: str, value: float, limit: float) -> bool:
    print(f"{name:<44}{value:>9.1e}  limit {limit:.0e}  {'ok' if value <= limit else 'FAILED'}", flush=True)
    return value <= limit


def main() -> int:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # PyTorch shares the GPU
    keep_freed_memory()
    logging.getLogger("hintjax").setLevel(logging.ERROR)
    on_cpu = jax.default_backend() == "cpu"
    print(f"JAX {jax.__version__} on {jax.local_device_count()} x {jax.devices()[0].device_kind}.")
    if on_cpu:
        print("JAX finds no accelerator, so this says nothing of one. Install the cuda or tpu extra.")
    corpus = made_up(sentences=4, length=10)
    passed = [report("A released model's scores", released_model(), 1e-4)]
    passed.append(report("A gradient beside the CPU's", gradient(*fit.new_model(lstm_config(), corpus, None)), 1e-4))
    with tempfile.TemporaryDirectory() as folder:
        model, difference = resumed(corpus, Path(folder))
    passed.append(report(f"{_STEPS} steps, with and without a resume", difference, 0 if on_cpu else 2e-2))
    passed.append(report("Contributions add up to the scores", sums(model, corpus), 1e-4))
    for name, rate in steps_a_second(corpus if on_cpu else made_up(sentences=20, length=40)).items():
        print(f"{f'Steps a second, {name}':<44}{rate:>9.1f}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
