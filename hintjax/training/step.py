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
from ml_collections import ConfigDict

from hintjax.compute.devices import AXIS
from hintjax.model.losses import TERMS, LabelLoss, LossTerm, total_loss
from hintjax.targets import Target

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
    """Attributes:
    network: Its `axis_name` is set. It takes a batch, `train` and, if it has a table of them, word vectors.
    terms: Each term's name, function and weight. The function is here so that a redefined term is compiled anew.
    table_rate: The learning rate of the word vectors.
    first_mask_weight: The share of `loss.mask` at the first step.
    """

    network: Any
    terms: tuple[tuple[str, LossTerm | None, float], ...]
    label_loss: LabelLoss
    table_rate: float
    first_mask_weight: float
    learning_rate: float
    pretrained_learning_rate: float
    weight_decay: float
    mask_annealing: int


def step_settings(
    config: ConfigDict, network: Any, target: Target, absent: frozenset[str], pretrained_table: bool = False
) -> StepSettings:
    """Leaves out the `absent` loss terms, which are another model's."""
    train = config.train
    absent = absent if target.names else absent | {"cross_entropy"}
    weights = sorted((name, float(weight)) for name, weight in config.loss.items() if weight and name not in absent)
    return StepSettings(
        network=network,
        terms=tuple((name, TERMS.get(name), weight) for name, weight in weights),
        label_loss=target.training_loss,
        table_rate=train.pretrained_learning_rate if pretrained_table else train.vector_learning_rate,
        # IBA's cost is least with the mask shut, so its weight must wait until the classifier has a use for words.
        first_mask_weight=0.0 if config.model.mask == "iba" else 1.0,
        learning_rate=train.learning_rate,
        pretrained_learning_rate=train.pretrained_learning_rate,
        weight_decay=train.weight_decay,
        mask_annealing=train.mask_annealing,
    )


def _optimiser(weight_decay: float) -> optax.GradientTransformation:
    """Adam at a rate of one, for `_step` to scale. Decay is decoupled, and spares biases and norms."""
    return optax.adamw(1.0, weight_decay=weight_decay, mask=lambda tree: jax.tree.map(lambda x: x.ndim > 1, tree))


def _split(params: Any) -> tuple[Any, Any]:
    """The network's weights, and its table of word vectors or None."""
    return {name: value for name, value in params.items() if name != "vectors"}, params.get("vectors")


def _joined(network: Any, table: Any) -> Any:
    return network if table is None else {**network, "vectors": table}


def initial_state(variables: Any, settings: StepSettings) -> State:
    network, table = _split(variables["params"])
    shapes = {"network": jax.eval_shape(_optimiser(settings.weight_decay).init, network)}
    if settings.table_rate and table is not None:
        shapes["vectors"] = jax.eval_shape(optax.adam(1.0).init, table)
    optimiser = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
    return State(np.zeros((), np.int32), variables["params"], variables.get("batch_stats", {}), optimiser)  # type: ignore[arg-type]


def gradients(settings: StepSettings, state: State, fixed: Fixed, batch: Any) -> tuple[Any, Any, dict[str, Array]]:
    """The whole batch's gradients, new batch statistics and loss terms. Call under `pmap`.

    The gradient of the word vectors has a row for each of `batch.vector_rows`, not for the whole vocabulary.
    """
    network, table = _split(state.params)
    noise = jax.random.fold_in(jax.random.fold_in(fixed.key, state.step), jax.lax.axis_index(AXIS))
    weights: dict[str, Any] = {name: weight for name, _, weight in settings.terms}
    if "mask" in weights and settings.mask_annealing:
        weights["mask"] *= optax.linear_schedule(settings.first_mask_weight, _ANNEALED, settings.mask_annealing)(
            state.step
        )

    def loss(params: Any) -> tuple[Array, tuple[Any, dict[str, Array]]]:
        network, vectors = _split(params)
        variables = {"params": _joined(network, table), "batch_stats": state.batch_stats, "constants": fixed.constants}
        inputs = (batch, True) if table is None else (batch, True, vectors)
        output, changed = settings.network.apply(variables, *inputs, rngs={"noise": noise}, mutable="batch_stats")
        total, terms = total_loss(output, batch, weights, fixed.class_weights, AXIS, label_loss=settings.label_loss)
        return total, (changed.get("batch_stats", {}), {"loss": total, **terms})

    rows = None if table is None else table[batch.vector_rows]
    grads, (batch_stats, terms) = jax.grad(loss, has_aux=True)(_joined(network, rows))
    grads, terms = jax.lax.psum((grads, terms), AXIS)
    return grads, batch_stats, terms


def _step(settings: StepSettings, state: State, fixed: Fixed, batch: Any) -> tuple[State, dict[str, Array]]:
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
    if settings.table_rate and table is not None:
        # Only the batch's rows are read and written ("lazy" Adam): a dense update costs a quarter of a step.
        def rows(whole: Array) -> Array:
            return whole[batch.vector_rows] if whole.ndim else whole

        def put_back(whole: Array, part: Array) -> Array:
            return whole.at[batch.vector_rows].set(part) if whole.ndim else part

        updates, moments = optax.adam(1.0).update(vector_grads, jax.tree.map(rows, optimiser["vectors"]))
        table = table.at[batch.vector_rows].add(updates * settings.table_rate * (warmth if batch.pieces else 1))
        optimiser["vectors"] = jax.tree.map(put_back, optimiser["vectors"], moments)
    terms["gradient_norm"] = optax.tree.norm(grads if settings.table_rate else network_grads)
    return State(state.step + 1, _joined(network, table), batch_stats, optimiser), terms


@functools.lru_cache(maxsize=8)
def compiled_step(settings: StepSettings) -> Callable[[State, Fixed, Any], tuple[State, dict[str, Array]]]:
    """The step under `pmap`. It reuses the buffers of the state that it is given."""
    step = functools.partial(_step, settings)
    return jax.pmap(step, AXIS, in_axes=(None, None, 0), out_axes=None, donate_argnums=0)


@functools.partial(jax.jit, donate_argnums=0)
def move_toward(average: Any, params: Any, share: float) -> Any:
    return jax.tree.map(lambda old, new: old + jnp.asarray(share, old.dtype) * (new - old), average, params)
