"""What the topic nodes add to the ridge regressions, in R² of a rating, and what a graph or the discrepancy term adds.

python -m benchmarks.nodes FOLDER [--sets cebab] [--variants] [--seed 1]

FOLDER is as for benchmarks.small_data. The dev figures are the run's own nested cross-validation on its training
rows. The test figures are the finished model's, on 1,000 rows of the test file; `--variants` does not read that file.
"""

import argparse
import dataclasses
import logging
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from sklearn.metrics import r2_score

from benchmarks.small_data import shuffled
from hintjax.api import fit
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import split_rows
from hintjax.families.features import Features
from hintjax.families.pretrained import start
from hintjax.model.autoencoder import TopicCode
from hintjax.model.batching.clauses import ClauseBatch
from hintjax.model.frozen.nodes import TopicNodes
from hintjax.model.losses import TERMS
from hintjax.research.grids.summary import markdown_table
from hintjax.text.vectors import unit
from hintjax.training.compute.process import start_jax
from hintjax.training.folds import Folds
from hintjax.training.loop import Trainer
from hintjax.workdir.run import open_run

SETS = {
    "cebab": ("label", None),
    "patient_survey": ("label", None),
    "employee_reviews": ("label", 1500),
    "british_airways": ("rating", 1500),
}
_TEST_ROWS = 1000
_EDGE_SHARPNESS, _GRAPH_PACE = 5.0, 10.0

Figures = dict[str, float]


class OneTopic(TopicNodes):
    """Every clause has the same mixture, so the topics tell nothing."""

    def topics(self, batch: ClauseBatch, logits: Float[Array, "clauses topics"]) -> TopicCode:
        return super().topics(batch, jnp.zeros_like(logits))


class Graph(TopicNodes):
    """Each node attends to the topics that its document speaks of, by their likeness (HINT Eq. 19)."""

    def linked(self, nodes: Float[Array, "documents 2 topics"]) -> Float[Array, "documents 2 topics"]:
        centres: Array = self.get_variable("constants", "centres")
        mix = self.param("mix", nn.initializers.zeros, (2, 2))
        spoken = jnp.log(nodes.sum(1) + 1e-6)
        edges = jax.nn.softmax(_EDGE_SHARPNESS * (centres @ centres.T)[None] + spoken[:, None])
        heard = jnp.einsum("dtu,dku,kj->djt", edges, nodes, _GRAPH_PACE * mix)
        return nodes * (1 + jnp.tanh(heard))


class MovingTopics(TopicNodes):
    """The topics have vectors that training moves, so the discrepancy term has something to pull."""

    def topics(self, batch: ClauseBatch, logits: Float[Array, "clauses topics"]) -> TopicCode:
        centres: Array = self.get_variable("constants", "centres")
        decoder = centres + self.param("moved", nn.initializers.zeros, centres.shape)
        decoder /= jnp.linalg.norm(decoder, axis=1, keepdims=True)
        return super().topics(batch, logits + batch.states @ (decoder - centres).T)._replace(decoder=decoder)


VARIANTS: dict[str, tuple[type[TopicNodes], dict[str, float]]] = {
    "Nodes": (TopicNodes, {}),
    "With all topics alike": (OneTopic, {}),
    "With graph attention": (Graph, {}),
    "With topics that move": (MovingTopics, {}),
    "Those, and Eq. 15 at 0.5": (MovingTopics, {"discrepancy": 0.5}),
    "Those, and the scaled term at 0.1": (MovingTopics, {"scaled_discrepancy": 0.1}),
}


def begun(folder: Path, seed: int, with_test: bool, cache: Path) -> tuple[Any, Features, start.Start]:
    """The family before its first step, the corpus as it reads it, and the ridge regressions alone."""
    column, rows = SETS[folder.name]
    corpus = split_rows(shuffled(folder, "train", column, "rating")[:rows], seed=seed, target="rating")
    if with_test:
        test = shuffled(folder, "test", column, "rating")[:_TEST_ROWS]
        corpus = dataclasses.replace(corpus, train=corpus.train + corpus.test, test=test, own_splits=("test",))
    config = update(recipe("pretrained"), {"seed": seed, "data.target": "rating"})
    model, features = fit.new_model(config, corpus, cache)
    return model.family, features, start.closed_form(model.family, features, cache)


def r2_of(family: Any, features: Features, rows: np.ndarray) -> Callable[[np.ndarray], float]:
    return lambda predictions: float(r2_score(family.target.decode(features.labels[rows]), predictions))


def gain(family: Any, features: Features, ridge: start.Start) -> Figures:
    with open_run(None, False) as run:
        fitted = family.fit(features, run)
    taught, test, model = start.taught_rows(features, family.target), features.parts["test"], fitted.family
    on_dev, on_test = r2_of(family, features, taught), r2_of(family, features, test)
    target, alone = start.judged(family, features, ridge)
    assert alone is not None
    scores = model.scores(features.documents.select(test))
    return {
        "Dev: ridge": on_dev(alone[taught]),
        "Dev: with nodes": on_dev(fitted.held_out[taught]),
        "Test: ridge": on_test(target.link(target.calibrate(ridge.scores[test]))),
        "Test: with nodes": on_test(model.target.link(model.target.calibrate(scores))),
    }


def variant(family: Any, features: Features, module: type[TopicNodes], weights: dict[str, float]) -> Folds:
    """The taught rows' scores by copies of another network, which take the recipe's own steps."""
    network: Any = module(1)
    task, copies = family.training(features)
    read, lacking = copies.read, len(family.constants["lacking"])
    constants = {"centres": unit(np.exp(read.log_mixture).T @ read.states)}
    whole = read.batch(copies.lessons(np.arange(len(read.counts)), len(read.counts)), len(read.states))
    shapes = jax.eval_shape(
        lambda: network.apply({"constants": constants}, whole, rngs=jax.random.key(0), mutable=True)
    )
    first = jax.tree.map(lambda leaf: np.zeros((lacking, *leaf.shape), leaf.dtype), shapes[1]["params"])
    terms = (*task.step.terms, *((name, TERMS[name], weight) for name, weight in weights.items()))
    task = task._replace(
        step=dataclasses.replace(task.step, network=network, terms=terms),
        validation=task.validation._replace(labels=features.labels[:0]),
        constants=constants,
    )
    with open_run(None, False) as run:
        params = Trainer(family.config, task, {"params": first, "constants": constants}, run).run().variables["params"]
    apply = jax.jit(lambda own, batch: network.apply({"params": own, "constants": constants}, batch).scores)
    scores = [apply(jax.tree.map(operator.itemgetter(copy), params), whole) for copy in range(lacking)]
    return copies.folds(lambda copy, rows: np.asarray(scores[copy])[rows])


def variants(family: Any, features: Features, ridge: start.Start) -> Figures:
    assert ridge.closed_form is not None
    on_dev = r2_of(family, features, start.taught_rows(features, family.target))
    found = {"Ridge": on_dev(ridge.closed_form.unseen_predictions())}
    for name, (module, weights) in VARIANTS.items():
        found[name] = on_dev(ridge.closed_form.unseen_predictions(variant(family, features, module, weights)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--variants", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, default=Path("runs/nodes"), help="keeps each set's clause vectors")
    args = parser.parse_args()
    start_jax()
    logging.getLogger("hintjax").setLevel(logging.ERROR)
    measure, found = variants if args.variants else gain, {}
    for name in args.sets:
        found[name] = measure(*begun(args.folder / name, args.seed, not args.variants, args.cache / name))
        print(name, found[name], flush=True)
    rows = []
    for figure in found[name]:
        values = [own[figure] for own in found.values()]
        rows.append([figure, *(f"{value:.3f}" for value in [*values, np.mean(values)])])
    print(markdown_table([["R²", *found, "Mean"], *rows]))


if __name__ == "__main__":
    main()
