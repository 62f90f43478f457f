"""One training step, on all devices."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, ArrayLike, Float, Int
from ml_collections import ConfigDict

from hintjax.data.targets import Target
from hintjax.model.batching.clauses import ClauseBatch, Lessons
from hintjax.model.holding import vmapped
from hintjax.model.losses import (
    TERMS,
    TOPIC_TERMS,
    LabelLoss,
    LossTerm,
    discrepancy,
    discrepancy_less_its_constant,
    total_loss,
)
from hintjax.training.compute.devices import AXIS
from hintjax.training.labels import LOSSES

_WARM_UP = 30  # steps over which a pretrained encoder's rate rises, while the new layers find their feet
_ANNEALED = 0.1
BUILT_IN = TOPIC_TERMS | {"cross_entropy", "mask"}
_AS_LOGGED: dict[LossTerm | None, LossTerm] = {discrepancy: discrepancy_less_its_constant}

Terms = dict[str, Array]
Weights = Mapping[str, Any]


class State(NamedTuple):
    """What a step changes. `optimiser` holds Adam's state for the "network" and for the word "vectors"."""

    step: Int[ArrayLike, ""]
    params: Any
    batch_stats: Any
    optimiser: Any


class Fixed(NamedTuple):
    """What a step only reads. They are arguments, not constants, so that runs can share compiled code.

    `steps` is the length of the learning rate's schedule.
    """

    constants: Any
    class_weights: Float[ArrayLike, " classes"]
    key: Array
    steps: Int[ArrayLike, ""] = 1


@dataclasses.dataclass(frozen=True)
class StepSettings:
    """Attributes:
    network: Its `axis_name` is set. It takes a batch, `train` and, if it has a table of them, word vectors.
    terms: Each term's name, function and weight. The function is here so that a redefined term is compiled anew.
    table_rate: The learning rate of the word vectors.
    first_mask_weight: The share of `loss.mask` at the first step.
        warm_up: The share of the steps over which a pretrained encoder's rate rises; 0 for a fixed few.
        decays: Whether all rates then fall to zero, in a straight line.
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
    lazy_vectors: bool
    warm_up: float
    decays: bool


def step_settings(
    config: ConfigDict, network: Any, target: Target, absent: frozenset[str], pretrained_table: bool = False
) -> StepSettings:
    """Leaves out the `absent` loss terms, which are another model's."""
    train = config.train
    absent = absent if target.names else absent | {"cross_entropy"}
    weights = sorted((name, float(weight)) for name, weight in config.loss.items() if weight and name not in absent)
    return StepSettings(
        network=network,
        terms=tuple((name, _AS_LOGGED.get(TERMS.get(name), TERMS.get(name)), weight) for name, weight in weights),
        label_loss=LOSSES[target.loss].of,
        table_rate=train.pretrained_learning_rate if pretrained_table else train.vector_learning_rate,
        # IBA's cost is least with the mask shut, so its weight must wait until the classifier has a use for words.
        first_mask_weight=0.0 if config.model.mask == "iba" else 1.0,
        learning_rate=train.learning_rate,
        pretrained_learning_rate=train.pretrained_learning_rate,
        weight_decay=train.weight_decay,
        mask_annealing=train.mask_annealing,
        lazy_vectors=train.lazy_vectors,
        warm_up=train.warm_up,
        decays=train.decay == "linear",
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
    return State(np.zeros((), np.int32), variables["params"], variables.get("batch_stats", {}), optimiser)


def objective(
    settings: StepSettings, state: State, fixed: Fixed, batch: Any, weights: Weights | None = None, part: Any = None
) -> tuple[Callable[[Any], tuple[Array, tuple[Any, Terms]]], Any]:
    """The function that a step differentiates on one device, and its argument. Call under `pmap`.

    The function gives this device's share of the loss, with new batch statistics and its share of each term. Its
    argument is the weights, with a word vector for each of `batch.vector_rows`, not for the whole vocabulary.
    With a `ClauseBatch`, the weights have a leading axis of copies. Each has its own labels; the loss is their mean.
    """
    network, table = _split(state.params)
    noise = jax.random.fold_in(jax.random.fold_in(fixed.key, state.step), jax.lax.axis_index(AXIS))
    noise = noise if part is None else jax.random.fold_in(noise, part)
    weights = _weights_at(settings, state.step) if weights is None else weights
    functions = {name: function for name, function, _ in settings.terms if function}

    def loss(
        params: Any, batch: Any = batch, class_weights: Any = fixed.class_weights
    ) -> tuple[Array, tuple[Any, Terms]]:
        network, vectors = _split(params)
        variables = {"params": _joined(network, table), "batch_stats": state.batch_stats, "constants": fixed.constants}
        inputs = (batch, True) if table is None else (batch, True, vectors)
        output, changed = settings.network.apply(variables, *inputs, rngs={"noise": noise}, mutable="batch_stats")
        total, terms = total_loss(
            output, batch, weights, class_weights, AXIS, label_loss=settings.label_loss, functions=functions
        )
        return total, (changed.get("batch_stats", {}), {"loss": total, **terms})

    def of_copy(params: Any, own: Lessons) -> tuple[Array, tuple[Any, Terms]]:
        taught = batch._replace(labels=own.labels, targets=own.targets, taught=own.taught, copies=None)
        return loss(params, taught, fixed.class_weights * own.class_weights)

    if isinstance(batch, ClauseBatch):
        return lambda params: jax.tree.map(jnp.mean, vmapped(of_copy, params, batch.copies)), network
    return loss, _joined(network, None if table is None else table[batch.vector_rows])


def _weights_at(settings: StepSettings, step: Any) -> Weights:
    weights: dict[str, Any] = {name: weight for name, _, weight in settings.terms}
    if "mask" in weights and settings.mask_annealing:
        weights["mask"] *= optax.linear_schedule(settings.first_mask_weight, _ANNEALED, settings.mask_annealing)(step)
    return weights


def gradients(
    settings: StepSettings, state: State, fixed: Fixed, batch: Any, weights: Weights | None = None
) -> tuple[Any, Any, Terms]:
    """The whole batch's gradients of `objective`, new batch statistics and loss terms. Call under `pmap`."""

    def differentiate(batch: Any, part: Any = None) -> tuple[Any, Any, Terms]:
        loss, params = objective(settings, state, fixed, batch, weights, part)
        grads, (batch_stats, terms) = jax.grad(loss, has_aux=True)(params)
        return grads, batch_stats, terms

    grads, batch_stats, terms = _accumulated(differentiate, batch) if _in_parts(batch) else differentiate(batch)
    grads, terms = jax.lax.psum((grads, terms), AXIS)
    return grads, batch_stats, terms


def _in_parts(batch: Any) -> bool:
    return batch.labels.ndim > 1


def _accumulated(differentiate: Callable[[Any, Any], Any], parts: Any) -> Any:
    """The mean of the parts' results, each weighted by its documents on all devices. One is in memory at a time."""
    counts = jax.lax.psum(jnp.sum(parts.labels >= 0, -1), AXIS)

    def add(total: Any, part: Int[Array, ""]) -> tuple[Any, None]:
        found = differentiate(_part(parts, part), part)
        share = counts[part] / counts.sum()
        return jax.tree.map(lambda old, new: old + share.astype(old.dtype) * new, total, found), None

    zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(differentiate, _part(parts, 0), 0))
    return jax.lax.scan(add, zeros, jnp.arange(len(counts)))[0]


def _part(parts: Any, number: Any) -> Any:
    return jax.tree.map(lambda array: array[number], parts)


def whole_table(
    vector_grads: Float[ArrayLike, "distinct width"], table: Float[ArrayLike, "words width"], batch: Any
) -> Float[Array, "words width"]:
    """The gradient of every word vector, from that of the batch's own."""
    return jnp.zeros_like(table).at[_vector_rows(batch)].add(vector_grads)


def _vector_rows(batch: Any) -> Int[ArrayLike, " distinct"]:
    return batch.vector_rows[0] if _in_parts(batch) else batch.vector_rows  # the parts share them


def _rates(settings: StepSettings, step: Any, steps: Any) -> tuple[Any, Any]:
    """The shares of their full learning rates that a pretrained encoder, and all else, have at this step."""
    warmth = jnp.minimum((step + 1) / (settings.warm_up * steps if settings.warm_up else _WARM_UP), 1)
    if not settings.decays:
        return warmth, 1
    left = jnp.minimum((1 - step / steps) / (1 - settings.warm_up), 1)
    return warmth * left, left


def _guarded(settings: StepSettings, update: Array) -> Array:
    """With a user's term, a weight whose gradient is not finite stays put, so that the term at fault can be found.

    The recipes alone go without, since the guard changes how the compiler rounds.
    """
    if all(name in BUILT_IN for name, _, _ in settings.terms):
        return update
    return jnp.where(jnp.isfinite(update), update, 0)


def _step(settings: StepSettings, state: State, fixed: Fixed, batch: Any) -> tuple[State, Terms]:
    grads, batch_stats, terms = gradients(settings, state, fixed, batch)
    (network, table), (network_grads, vector_grads) = _split(state.params), _split(grads)
    optimiser, (pretrained_share, share) = dict(state.optimiser), _rates(settings, state.step, fixed.steps)

    def scaled(path: tuple, update: Array) -> Array:
        if any(part.key == "transformer" for part in path):
            return _guarded(settings, update) * (pretrained_share * settings.pretrained_learning_rate)
        return _guarded(settings, update) * (share * settings.learning_rate)

    updates, optimiser["network"] = _optimiser(settings.weight_decay).update(
        network_grads, optimiser["network"], network
    )
    network = optax.apply_updates(network, jax.tree.map_with_path(scaled, updates))
    if settings.table_rate and table is not None:
        # "Lazy" Adam reads and writes the batch's rows alone: a dense update costs a quarter of a step.
        rows = _vector_rows(batch) if settings.lazy_vectors else slice(None)
        row_grads = vector_grads if settings.lazy_vectors else whole_table(vector_grads, table, batch)

        def take(whole: Array) -> Array:
            return whole[rows] if whole.ndim else whole

        def put_back(whole: Array, part: Array) -> Array:
            return whole.at[rows].set(part) if whole.ndim else part

        updates, moments = optax.adam(1.0).update(row_grads, jax.tree.map(take, optimiser["vectors"]))
        table = table.at[rows].add(
            _guarded(settings, updates) * settings.table_rate * (pretrained_share if batch.pieces else share)
        )
        optimiser["vectors"] = jax.tree.map(put_back, optimiser["vectors"], moments)
    terms["gradient_norm"] = optax.tree.norm(grads if settings.table_rate else network_grads)
    return State(state.step + 1, _joined(network, table), batch_stats, optimiser), terms


@functools.lru_cache(maxsize=8)
def compiled_step(settings: StepSettings) -> Callable[[State, Fixed, Any], tuple[State, Terms]]:
    """The step under `pmap`. It reuses the buffers of the state that it is given."""
    step = functools.partial(_step, settings)
    return jax.pmap(step, AXIS, in_axes=(None, None, 0), out_axes=None, donate_argnums=0)


@functools.partial(jax.jit, donate_argnums=0)
def move_toward(average: Any, params: Any, share: Float[ArrayLike, ""]) -> Any:
    return jax.tree.map(lambda old, new: old + jnp.asarray(share, old.dtype) * (new - old), average, params)
