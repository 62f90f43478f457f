"""The length of each weighted loss term's gradient at a trained HINT's weights, by part of the model.

python benchmarks/loss_gradients.py --workdir=DIR [--data=SOURCE]
"""

import argparse
import dataclasses
import functools
from pathlib import Path

import jax
import numpy as np
import optax

from hintjax.batching.batches import TrainingBatches
from hintjax.compute.devices import AXIS
from hintjax.compute.process import start_jax
from hintjax.data import read_corpus
from hintjax.training import step
from hintjax.training.loop import step_settings
from hintjax.workdir.storage import load_model

_BATCHES = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workdir", type=Path, required=True)
    parser.add_argument("--data", metavar="SOURCE", help="default: the run's own")
    args = parser.parse_args()
    start_jax(1)
    model = load_model(args.workdir)
    rows = read_corpus(args.data or model.config.data.source, seed=model.config.seed, max_documents=1000).train
    documents = model.vocabulary.encode_all(model.reader(row.text) for row in rows)
    batches = TrainingBatches(documents, np.array([model.target.names.index(row.label) for row in rows]), 32, 0)
    settings = step_settings(model.config, model.family.settings)
    state = step.initial_state(model.variables, settings)._replace(optimiser={})
    fixed = step.Fixed(
        model.variables["constants"], np.ones(len(model.target.names), np.float32), jax.random.PRNGKey(0)
    )  # type: ignore[arg-type]
    parts = ("vectors", "context", "head", "topic_attention", "encoder", "decoder")
    print(f"{'':<16}" + "".join(f"{part:>16}" for part in parts))
    for term in settings.terms:
        alone = functools.partial(step.gradients, dataclasses.replace(settings, terms=(term,)))
        compute, norms = jax.pmap(alone, AXIS, in_axes=(None, None, 0), out_axes=None), []
        for number in range(_BATCHES):
            grads = compute(state, fixed, batches.batch(number))[0]
            norms.append([optax.tree.norm((grads | grads["autoencoder"]).get(part, 0.0)) for part in parts])
        print(f"{term[0]:<16}" + "".join(f"{norm:>16.2g}" for norm in np.mean(norms, 0)))


if __name__ == "__main__":
    main()
