"""Times training steps and inference on real reviews, in turns with the same model in PyTorch.

python benchmarks/speed.py [--json] [--data=SOURCE]     # needs the bench and demo extras, and an idle machine

Both run on the first GPU, if PyTorch finds one.
"""

import argparse
import dataclasses
import functools
import json
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import torch
from torch_hint import DEVICE, TorchHint

from hintjax.api import fit
from hintjax.config import recipe
from hintjax.data import read_corpus
from hintjax.families.features import Examples
from hintjax.model import HintSettings, total_loss
from hintjax.model.batching.batches import TrainingBatches
from hintjax.model.batching.packing import pack
from hintjax.text.documents import Documents
from hintjax.training import step
from hintjax.training.compute import devices
from hintjax.training.compute.process import start_jax

_STEPS, _PREDICTED, _WIDTH = 16, 1024, 300
_LAYOUTS = ("packed", "buckets")
_ON_GPU = DEVICE.type == "cuda"


def prepare(source: str, batch_size: int) -> tuple[Any, Examples]:
    """The lstm recipe's family, with random vectors of GloVe's width: their values do not change the time."""
    config = recipe("lstm")
    config.data.vectors, config.train.batch_size = "corpus", batch_size
    model, features = fit.new_model(config, read_corpus(source, max_documents=4000, max_test_documents=10), None)
    rng, params = np.random.default_rng(0), model.variables["params"]
    params["vectors"] = np.float32(rng.normal(0, 0.35, (len(model.vocabulary), _WIDTH)))
    lstm = params["context"]["lstm"]
    for name in ("forward_input", "backward_input"):
        lstm[name] = np.float32(rng.normal(0, 0.05, (_WIDTH, lstm[name].shape[1])))
    return dataclasses.replace(model).family, features.examples("train")


def assert_agreement(family: Any, split: Examples) -> float:
    """Both models give the same scores and loss. Returns the largest difference."""
    documents, labels = split.documents.select(np.arange(16)), split.labels[:16]
    with jax.default_matmul_precision("highest"):
        batch = pack(documents, labels)
        output = jax.jit(family.network.apply)(family.variables, batch)
        loss, _ = total_loss(output, batch, {name: weight for name, _, weight in family.step_settings.terms})
    differences = []
    for layout in _LAYOUTS:
        with torch.no_grad():
            scores, torch_loss = TorchHint(family.config, family.variables, layout).eval()(documents, labels)
        differences += [np.abs(scores.cpu().numpy() - output.scores).max(), abs(float(torch_loss) - float(loss))]
    assert max(differences) < 1e-4, f"The two models disagree by {max(differences)}."
    return float(max(differences))


def arithmetic(settings: HintSettings, documents: Documents, projected_words: int) -> float:
    """The matrix products of a training step, without padding: the forward pass's, and twice that for the backward."""
    units, keys, nodes, width = (
        settings.lstm_units,
        settings.attention_units,
        settings.node_units,
        settings.topic_width or 0,
    )
    a_word = 8 * units * units + 2 * units * keys
    a_sentence = 2 * units * keys + keys * nodes + 2 * nodes * nodes + 2 * width * (width + settings.topics)
    products = 8 * units * settings.vector_width * projected_words + a_word * len(documents.tokens)
    return 6.0 * (products + a_sentence * len(documents.sentence_lengths))


def peak_rate() -> float:
    """The best rate of a large float32 matrix product, in JAX or PyTorch."""
    size = 8192 if _ON_GPU else 2048
    matrix = np.random.default_rng(0).standard_normal((size, size), np.float32)
    ours, theirs, product = jax.device_put(matrix), torch.from_numpy(matrix).to(DEVICE), jax.jit(jax.numpy.matmul)
    tasks: list[Callable[[], Any]] = [lambda: product(ours, ours).block_until_ready(), lambda: theirs @ theirs]
    return 2 * size**3 / min(seconds(task) for task in tasks for _ in range(4))


def seconds(task: Callable[[], Any]) -> float:
    started = time.perf_counter()
    task()
    if _ON_GPU:
        torch.cuda.synchronize()
    return time.perf_counter() - started


def tasks(family: Any, split: Examples) -> dict[str, Callable[[], Any]]:
    """Each includes making its batches, from word ids."""
    config, variables, stepping = family.config, family.variables, family.step_settings
    batches = TrainingBatches(*split, config.train.batch_size, 0, jax.device_count())
    fixed = step.Fixed(variables["constants"], np.ones(family.settings.classes, np.float32), jax.random.PRNGKey(0))
    fixed, state = devices.on_local_devices(devices.to_host((fixed, step.initial_state(variables, stepping))))
    unseen = split.documents.select(np.arange(_PREDICTED))

    def train() -> None:
        nonlocal state
        for number in range(_STEPS):
            state, _ = step.compiled_step(stepping)(state, fixed, batches.batch(number))
        jax.block_until_ready(state)

    def torch_train(model: TorchHint, optimisers: list[torch.optim.Optimizer]) -> None:
        steps = map(batches.documents_of, range(_STEPS))
        model.train_on(((split.documents.select(chosen), split.labels[chosen]) for chosen in steps), optimisers)

    def torch_predict(model: TorchHint) -> None:
        with torch.inference_mode():
            for chosen in np.arange(_PREDICTED).reshape(-1, config.train.batch_size):
                model.eval()(unseen.select(chosen))

    found = {"train jax": train, "predict jax": lambda: family.scores(unseen)}
    for layout in _LAYOUTS:
        model = TorchHint(config, variables, layout)
        found[f"train torch {layout}"] = functools.partial(torch_train, model, model.optimisers())
        found[f"predict torch {layout}"] = functools.partial(torch_predict, model)
    return found


def measure(source: str, rounds: int, batch_size: int) -> dict[str, Any]:
    family, split = prepare(source, batch_size)
    config, settings = family.config, family.settings
    torch.backends.cudnn.allow_tf32 = False
    difference = assert_agreement(family, split)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = True  # as JAX trains on a GPU
    timed, peaks = tasks(family, split), []
    times: dict[str, list[float]] = {}
    for _ in range(rounds + 1):  # the first round compiles
        for name, task in timed.items():
            times.setdefault(name, []).append(seconds(task))
        peaks.append(peak_rate())
    counts = {"train": _STEPS * config.train.batch_size, "predict": _PREDICTED}
    rates = {name: counts[name.split()[0]] / statistics.median(own[1:]) for name, own in sorted(times.items())}

    batches = TrainingBatches(*split, config.train.batch_size, 0)
    steps = [split.documents.select(batches.documents_of(number)) for number in range(_STEPS)]
    peak = statistics.median(peaks)
    possible = peak * statistics.median(times["train jax"][1:])
    return {
        **{f"{k}_ratio": rates[f"{k} jax"] / max(rates[f"{k} torch {layout}"] for layout in _LAYOUTS) for k in counts},
        "fraction_of_peak": sum(arithmetic(settings, one, len(one.tokens)) for one in steps) / possible,
        "executed_fraction_of_peak": sum(arithmetic(settings, s, len(set(s.tokens))) for s in steps) / possible,
        "peak_gflops": peak / 1e9,
        "documents_per_second": rates,
        "largest_difference": difference,
        "threads": torch.get_num_threads(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="demo", metavar="SOURCE")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--batch_size", type=int, default=32, choices=(16, 32, 64, 128))
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    start_jax(None if _ON_GPU else 1)  # its allocator settings hold for PyTorch too
    if _ON_GPU and (jax.default_backend(), jax.device_count()) != ("gpu", 1):
        parser.error("PyTorch finds a GPU, so JAX must find just one. Add the cuda extra, or set CUDA_VISIBLE_DEVICES.")
    torch.set_num_threads(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    found = measure(args.data, args.rounds, args.batch_size)
    if args.json:
        print(json.dumps(found, indent=1))
        return
    rates = {f"{name}, documents/s": rate for name, rate in found.pop("documents_per_second").items()}
    print("\n".join(f"{name:<36}{value:.4g}" for name, value in (rates | found).items()))


if __name__ == "__main__":
    main()
