"""One training step, on all devices."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from hintjax.batching.packing import Batch
from hintjax.compute.devices import AXIS
from hintjax.families.networks import Settings, network_of
from hintjax.model.losses import LossTerm, total_loss

_WARM_UP = 30  # steps over which a pretrained encoder's rate rises, while the new layers find their feet
_ANNEALED = 0.1


class State(NamedTuple):
    """What a step changes. `optimiser` holds Adam's state for the "network" and for the word "vectors"."""

    step: Int[Array, ""]
    params: Any
    batch_stats: Any
    optimiser: Any


class Fixed(NamedTuple):
    """What a step only reads. They are arguments, not constants, so that runs can share compiled code."""

    constants: Any
    class_weights: Float[Array, " classes"]
    key: Array


@dataclasses.dataclass(frozen=True)
class StepSettings:
    """`terms` holds each term's function too, so that a redefined term is compiled anew."""

    model: Settings
    terms: tuple[tuple[str, LossTerm | None, float], ...]
    learning_rate: float
    vector_learning_rate: float
    pretrained_learning_rate: float
    weight_decay: float
    mask_annealing: int

    @property
    def table_rate(self) -> float:
        return self.pretrained_learning_rate if self.model.transformer else self.vector_learning_rate


def _optimiser(weight_decay: float) -> optax.GradientTransformation:
    """Adam at a rate of one, for `_step` to scale. Decay is decoupled, and spares biases and norms."""
    return optax.adamw(1.0, weight_decay=weight_decay, mask=lambda tree: jax.tree.map(lambda x: x.ndim > 1, tree))


def _split(params: Any) -> tuple[Any, Any]:
    return {name: value for name, value in params.items() if name != "vectors"}, params["vectors"]


def initial_state(variables: Any, settings: StepSettings) -> State:
    network, vectors = _split(variables["params"])
    shapes = {"network": jax.eval_shape(_optimiser(settings.weight_decay).init, network)}
    if settings.table_rate:
        shapes["vectors"] = jax.eval_shape(optax.adam(1.0).init, vectors)
    optimiser = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
    return State(np.zeros((), np.int32), variables["params"], variables.get("batch_stats", {}), optimiser)  # type: ignore[arg-type]


def gradients(settings: StepSettings, state: State, fixed: Fixed, batch: Batch) -> tuple[Any, Any, dict[str, Array]]:
    """The whole batch's gradients, new batch statistics and loss terms. Call under `pmap`.

    The gradient of the word vectors has a row for each of `batch.vector_rows`, not for the whole vocabulary.
    """
    network, table = _split(state.params)
    noise = jax.random.fold_in(jax.random.fold_in(fixed.key, state.step), jax.lax.axis_index(AXIS))
    weights: dict[str, Any] = {name: weight for name, _, weight in settings.terms}
    if "mask" in weights and settings.mask_annealing:
        # IBA's cost is least with the mask shut, so its weight must wait until the classifier has a use for words.
        first = 0.0 if getattr(settings.model, "mask", None) == "iba" else 1.0
        weights["mask"] *= optax.linear_schedule(first, _ANNEALED, settings.mask_annealing)(state.step)

    def loss(params: Any) -> tuple[Array, tuple[Any, dict[str, Array]]]:
        network, vectors = _split(params)
        variables = {"params": {**network, "vectors": table}, "batch_stats": state.batch_stats}
        output, changed = network_of(settings.model, AXIS).apply(
            {**variables, "constants": fixed.constants},
            batch,
            True,
            vectors,
            rngs={"noise": noise},
            mutable="batch_stats",
        )
        total, terms = total_loss(output, batch, weights, fixed.class_weights, AXIS)
        return total, (changed.get("batch_stats", {}), {"loss": total, **terms})

    grads, (batch_stats, terms) = jax.grad(loss, has_aux=True)({**network, "vectors": table[batch.vector_rows]})
    grads, terms = jax.lax.psum((grads, terms), AXIS)
    return grads, batch_stats, terms


def _step(settings: StepSettings, state: State, fixed: Fixed, batch: Batch) -> tuple[State, dict[str, Array]]:
    grads, batch_stats, terms = gradients(settings, state, fixed, batch)
    (network, table), (network_grads, vector_grads) = _split(state.params), _split(grads)
    optimiser, warmth = dict(state.optimiser), jnp.minimum((state.step + 1) / _WARM_UP, 1)

    def scaled(path: tuple, update: Array) -> Array:
        pretrained = any(part.key == "transformer" for part in path)
        return update * (warmth * settings.pretrained_learning_rate if pretrained else settings.learning_rate)

    updates, optimiser["network"] = _optimiser(settings.weight_decay).update(
        network_grads, optimiser["network"], network
    )
    network = optax.apply_updates(network, jax.tree.map_with_path(scaled, updates))
    if settings.table_rate:
        # Only the batch's rows are read and written ("lazy" Adam): a dense update costs a quarter of a step.
        def rows(whole: Array) -> Array:
            return whole[batch.vector_rows] if whole.ndim else whole

        def put_back(whole: Array, part: Array) -> Array:
            return whole.at[batch.vector_rows].set(part) if whole.ndim else part

        updates, moments = optax.adam(1.0).update(vector_grads, jax.tree.map(rows, optimiser["vectors"]))
        table = table.at[batch.vector_rows].add(updates * settings.table_rate * (warmth if batch.pieces else 1))
        optimiser["vectors"] = jax.tree.map(put_back, optimiser["vectors"], moments)
    terms["gradient_norm"] = optax.tree.norm(grads if settings.table_rate else network_grads)
    return State(state.step + 1, {**network, "vectors": table}, batch_stats, optimiser), terms


@functools.lru_cache(maxsize=8)
def compiled_step(settings: StepSettings) -> Callable[[State, Fixed, Batch], tuple[State, dict[str, Array]]]:
    """The step under `pmap`. It reuses the buffers of the state that it is given."""
    step = functools.partial(_step, settings)
    return jax.pmap(step, AXIS, in_axes=(None, None, 0), out_axes=None, donate_argnums=0)


@functools.partial(jax.jit, donate_argnums=0)
def move_toward(average: Any, params: Any, share: float) -> Any:
    return jax.tree.map(lambda old, new: old + jnp.asarray(share, old.dtype) * (new - old), average, params)
