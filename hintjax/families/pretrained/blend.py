"""Weighs several paths' scores for rows that they have not seen, by the target's own loss."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from hintjax.data.targets import Target
from hintjax.training.labels import LOSSES

_FOLDS = 5
_MIXED_OUTPUTS = range(3, 13)  # each output's score may draw on the others'; of two, that could only flip the sign
_MIX_PENALTY, _BIAS_PENALTY, _PATH_PENALTY = 5.0, 0.3, 0.05


class Blended(NamedTuple):
    """Raw scores are `bias` plus each path's scores times its matrix in `maps`.

    Attributes:
        scores: Each row's, from a blend that was fitted without it.
    """

    maps: Float[np.ndarray, "paths outputs outputs"]
    bias: Float[np.ndarray, " outputs"]
    scores: Float[np.ndarray, "rows outputs"]


class Blend:
    """Rows of no importance take no part. They keep the arrays' shapes, so that every fold runs one program."""

    def __init__(
        self, target: Target, wanted: Float[np.ndarray, "rows outputs"], importance: Float[np.ndarray, " rows"]
    ) -> None:
        loss = LOSSES[target.loss]
        self._loss, self._wanted, self._importance = loss.of, wanted.astype(np.float32), importance
        self._start = loss.constant(np.average(wanted, axis=0, weights=importance))

    def loss_alone(self, scores: Float[np.ndarray, "inside outputs"]) -> float:
        """The loss of one path's scores for the rows that take part, at the scale that suits them best."""
        padded = np.zeros_like(self._wanted)
        padded[self._importance > 0] = scores
        return float(_best_loss(self._loss, padded, self._start, self._wanted, self._importance))

    def fit(self, paths: Sequence[np.ndarray], fold: Int[np.ndarray, " rows"]) -> Blended:
        """`fold` numbers groups of rows, which are left out in turn."""
        stacked, inside = np.stack(paths, -1), self._importance > 0
        centres = np.average(stacked, axis=0, weights=self._importance)
        scales = np.maximum((stacked[inside] - centres).std((0, 1)), 1e-6)
        inputs = jnp.asarray((stacked - centres) / scales, np.float32)
        whole = self._minimise(inputs, self._importance, None)
        scores = np.array(_blended(whole, inputs, self._start), np.float64)
        for number in range(_FOLDS):
            if (left_out := inside & (fold % _FOLDS == number)).any():
                values = self._minimise(inputs, self._importance * ~left_out, whole)
                scores[left_out] = np.asarray(_blended(values, inputs, self._start))[left_out]
        shares, bias, mix = map(np.asarray, _unpacked(whole, *inputs.shape[1:]))
        maps = (shares / scales)[:, None, None] * (np.eye(len(bias)) + (mix if mix.size else 0))
        return Blended(maps, self._start + bias - np.einsum("op,poq->q", centres, maps), scores)

    def _minimise(self, inputs: Array, importance: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        from scipy.optimize import minimize

        outputs, paths = inputs.shape[1:]
        free = outputs + outputs**2 * (outputs in _MIXED_OUTPUTS)
        if start is None:
            start = np.append(np.full(paths, 1 / paths), np.zeros(free))
        fixed = jax.device_put((inputs, self._start, self._wanted, importance))

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            loss, slope = _blend_loss(self._loss, values, *fixed)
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
