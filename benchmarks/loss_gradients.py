"""The length of each weighted loss term's gradient at a trained HINT's weights, by part of the model.

python benchmarks/loss_gradients.py --workdir=DIR --data=SOURCE
"""

import argparse
import functools
from pathlib import Path

import jax
import numpy as np
from flax import traverse_util

from hintjax.data import ReadOptions, read_corpus
from hintjax.research.gradcheck.objective import part_of
from hintjax.research.gradcheck.run import features_of
from hintjax.training import step
from hintjax.training.compute.devices import AXIS
from hintjax.training.compute.process import start_jax
from hintjax.workdir.storage import open_workdir

_BATCHES = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workdir", type=Path, required=True)
    parser.add_argument("--data", required=True, metavar="SOURCE")
    args = parser.parse_args()
    start_jax(1)
    model = open_workdir(args.workdir).model
    options = ReadOptions(target=model.config.data.target)
    rows = read_corpus(args.data, options, seed=model.config.seed, max_documents=1000).train
    task = model.family.task(features_of(model, rows), 1)  # type: ignore[attr-defined]
    state = step.initial_state(model.variables, task.step)._replace(optimiser={})
    fixed = step.Fixed(model.variables["constants"], task.validation.class_weights, jax.random.PRNGKey(0))
    compute = jax.pmap(functools.partial(step.gradients, task.step), AXIS, in_axes=(None, None, 0, None), out_axes=None)
    parts = list(dict.fromkeys(map(part_of, traverse_util.flatten_dict(state.params))))
    print(f"{'':<20}" + "".join(f"{part:>16}" for part in parts))
    for name, _, weight in task.step.terms:
        weights = {other: np.float32(weight * (other == name)) for other, _, _ in task.step.terms}
        squares = np.zeros((_BATCHES, len(parts)))
        for number in range(_BATCHES):
            grads = compute(state, fixed, task.batch(number), weights)[0]
            for path, leaf in traverse_util.flatten_dict(grads).items():
                squares[number, parts.index(part_of(path))] += np.sum(np.square(leaf))
        print(f"{name:<20}" + "".join(f"{norm:>16.2g}" for norm in np.sqrt(squares).mean(0)))


if __name__ == "__main__":
    main()
