"""The head that the `pretrained` recipe starts from: ridge regressions, weighed by how each does on rows left out.

The paths are the sentence vectors (together, and each encoder's alone), the n-grams, and the likeness of a text to
each class's own name, which knows something of a class before it has any rows. The result is linear in all of them.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from hintjax.features.ngrams import Terms
from hintjax.targets import Target
from hintjax.training.ridge import Ridge, dense_ridges, sparse_ridge

_FOLDS = 5
_MIXED_OUTPUTS = 12  # up to here, each output's score may draw on the others'
_MIX_PENALTY, _BIAS_PENALTY, _PATH_PENALTY = 5.0, 0.3, 0.05


class Head(NamedTuple):
    """Raw scores are `vectors @ weights + terms.scores(ngram_weights) + bias`."""

    weights: Float[np.ndarray, "width outputs"]
    ngram_weights: Float[np.ndarray, "features outputs"]
    bias: Float[np.ndarray, " outputs"]
    held_out: Float[np.ndarray, "rows outputs"]


class Rows(NamedTuple):
    """The labelled documents. Those with one number in `copies` have the same words, and are left out together."""

    vectors: Float[np.ndarray, "rows width"]
    terms: Terms | None
    wanted: Float[np.ndarray, "rows outputs"]
    importance: Float[np.ndarray, " rows"]
    copies: Int[np.ndarray, " rows"]


def fit_head(
    rows: Rows, target: Target, views: Sequence[slice], priors: Sequence[Float[np.ndarray, "width outputs"]], seed: int
) -> Head:
    """`views` are the columns of each dense path. `priors` are paths whose weights need no labels."""
    _, first, copy = np.unique(rows.copies, return_index=True, return_inverse=True)
    importance = np.bincount(copy, rows.importance)
    wanted = np.zeros((len(first), rows.wanted.shape[1]))
    np.add.at(wanted, copy, rows.wanted * (rows.importance / importance[copy])[:, None])
    vectors, blend = rows.vectors[first].astype(np.float64), _Blend(target, wanted, importance)

    dense = []
    for view in views:
        best = min(dense_ridges(vectors[:, view], wanted, importance), key=blend.loss_alone)
        weights = np.zeros((vectors.shape[1], wanted.shape[1]))
        weights[view] = best.weights
        dense.append(best._replace(weights=weights))
    dense += [Ridge(prior, np.zeros(wanted.shape[1]), vectors @ prior) for prior in priors]
    sparse = (
        [sparse_ridge(rows.terms.by_document[first], rows.terms.features, wanted, importance, seed)]
        if rows.terms
        else []
    )

    mixes, bias, held_out = blend.fit([path.held_out for path in dense + sparse], seed)
    bias = bias + sum(mix(path.bias) for mix, path in zip(mixes, dense + sparse, strict=True))
    weights = np.sum([mix(path.weights) for mix, path in zip(mixes, dense, strict=False)], 0)
    ngram_weights = mixes[-1](sparse[0].weights) if sparse else np.zeros((1, wanted.shape[1]))
    return Head(*(np.asarray(part, np.float32) for part in (weights, ngram_weights, bias, held_out[copy])))


class _Blend:
    """Weighs the paths' held-out scores by the target's own loss."""

    def __init__(
        self, target: Target, wanted: Float[np.ndarray, "rows outputs"], importance: Float[np.ndarray, " rows"]
    ) -> None:
        self._loss, self._wanted, self._importance = target.training_loss, wanted.astype(np.float32), importance
        self._mean = np.average(wanted, axis=0, weights=importance)
        self._start = target.raw_prior(self._mean)
        self._mixed = 1 < wanted.shape[1] <= _MIXED_OUTPUTS

    def loss_alone(self, path: Ridge) -> float:
        """At its best scale."""
        scores = (path.held_out - self._mean).astype(np.float32)
        return float(_best_loss(self._loss, scores, self._start, self._wanted, self._importance))

    def fit(
        self, paths: Sequence[np.ndarray], seed: int
    ) -> tuple[
        list[Callable[[np.ndarray], np.ndarray]], Float[np.ndarray, " outputs"], Float[np.ndarray, "rows outputs"]
    ]:
        """A linear map for each path, a bias, and scores for which the blend too did not see the row."""
        stacked = np.stack(paths, -1)
        centres = np.average(stacked, axis=0, weights=self._importance)
        scales = np.maximum((stacked - centres).std((0, 1)), 1e-6)
        inputs = jnp.asarray((stacked - centres) / scales, np.float32)
        whole = self._minimise(inputs, self._importance, None)
        held_out = np.zeros(self._wanted.shape)
        fold = np.random.default_rng(seed).permutation(len(stacked)) % _FOLDS
        for number in np.unique(fold):
            values = self._minimise(inputs, self._importance * (fold != number), whole)
            held_out[fold == number] = np.asarray(_blended(values, inputs, self._start))[fold == number]

        shares, bias, mix = map(np.asarray, _unpacked(whole, *inputs.shape[1:]))

        def mapped(share: float, values: np.ndarray) -> np.ndarray:
            return share * (values + values @ mix if mix.size else values)

        mixes: list[Callable[[np.ndarray], np.ndarray]] = [
            functools.partial(mapped, share) for share in shares / scales
        ]
        return (
            mixes,
            self._start + bias - sum(mix(centre) for mix, centre in zip(mixes, centres.T, strict=True)),
            held_out,
        )

    def _minimise(self, inputs: Array, importance: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        from scipy.optimize import minimize

        outputs, paths = inputs.shape[1:]
        free = outputs + outputs**2 * self._mixed
        if start is None:
            start = np.append(np.full(paths, 1 / paths), np.zeros(free))

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            loss, slope = _blend_loss(self._loss, values, inputs, self._start, self._wanted, importance)
            return float(loss), np.asarray(slope, np.float64)

        bounds = [(0, None)] * paths + [(None, None)] * free
        return minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 100, "ftol": 1e-6}).x


def _unpacked(values: Array | np.ndarray, outputs: int, paths: int) -> tuple[Array, Array, Array]:
    """Each path's share, the bias, and the matrix that mixes the outputs, which may be empty."""
    shares, bias, mix = jnp.split(values, (paths, paths + outputs))
    return shares, bias, mix.reshape(-1, outputs)


@jax.jit
def _blended(values: Array, inputs: Float[Array, "rows outputs paths"], start: Array) -> Float[Array, "rows outputs"]:
    shares, bias, mix = _unpacked(values, *inputs.shape[1:])
    scores = jnp.sum(inputs * shares, -1)
    return start + bias + (scores + jnp.matmul(scores, mix, precision="highest") if mix.size else scores)


@functools.partial(jax.jit, static_argnums=0)
@functools.partial(jax.value_and_grad, argnums=1)
def _blend_loss(loss: Callable, values: Array, inputs: Array, start: Array, wanted: Array, importance: Array) -> Array:
    shares, bias, mix = _unpacked(values, *inputs.shape[1:])
    penalty = _PATH_PENALTY * jnp.sum(shares**2) + _BIAS_PENALTY * jnp.sum(bias**2) + _MIX_PENALTY * jnp.sum(mix**2)
    return jnp.sum(importance * loss(_blended(values, inputs, start), wanted)) + penalty


@functools.partial(jax.jit, static_argnums=0)
def _best_loss(loss: Callable, scores: Array, start: Array, wanted: Array, importance: Array) -> Array:
    def total(scale: Array) -> Array:
        return jnp.sum(importance * loss(start + scale * scores, wanted))

    return jax.lax.map(total, jnp.geomspace(0.7, 40, 18)).min()
