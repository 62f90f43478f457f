"""Checks the objective that the training step differentiates, term by term, through a real batch, in float64."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from jaxtyping import Float

from hintjax.model.holding import holding
from hintjax.research.gradcheck.differences import TOLERANCE, Check, agreement, relative
from hintjax.training import step
from hintjax.training.compute.devices import AXIS
from hintjax.training.step import Fixed, State, StepSettings
from hintjax.training.terms import term_at_fault

_EQUATIONS = {"cross_entropy": 20, "reconstruction": 9, "kl": 9, "orthogonality": 10, "uniqueness": 11}
_EQUATIONS |= {"discrepancy": 15, "scaled_discrepancy": 15, "combined": 17}
_WHOLE_OBJECTIVE = 21
_DIRECTIONS = 3
_STEPS = (1e-6, 1e-4, 1e-8, 1e-5, 1e-3, 1e-7, 1e-2)
_DIFFERENCES = "the step's differences"

_Flat = dict[tuple[str, ...], np.ndarray]
_Slopes = dict[str, Float[np.ndarray, " directions"]]


@dataclasses.dataclass(frozen=True)
class Subject:
    """One step. `whole` is its batch as one share, and `shared` the same documents as several."""

    settings: StepSettings
    state: State
    fixed: Fixed
    whole: Any
    shared: Any

    @property
    def terms(self) -> list[str]:
        return [name for name, _, _ in self.settings.terms]


def check_objective(subject: Subject) -> list[Check]:
    """Call with float64 enabled."""
    if not subject.terms:
        return []
    checks = list(_against_differences(subject))
    if all(check.gradient_norm is not None for check in checks):
        return sorted([*checks, *_against_one_device(subject)], key=lambda check: (check.equation, check.term))
    # A weight of zero does not stop a NaN, so such a term spoils the others' gradients until it is left out.
    name = term_at_fault(subject.settings, subject.state, subject.fixed, subject.whole)
    if name is None:
        return checks
    others = tuple(term for term in subject.settings.terms if term[0] != name)
    rest = dataclasses.replace(subject, settings=dataclasses.replace(subject.settings, terms=others))
    return [*check_objective(rest), _check(name, "all", _DIFFERENCES, np.nan, np.nan)]


def _check(term: str, part: str, against: str, norm: float, error: float, tolerance: float = TOLERANCE) -> Check:
    return Check.of(_EQUATIONS.get(term, _WHOLE_OBJECTIVE), term, part, against, norm, error, tolerance)


def _mapped(function: Callable[..., Any], batch: Any, axes: Any = None) -> Callable[..., Any]:
    """Its arguments are the state, the fixed values, the batch and one more. With too few devices, `vmap` stands in."""
    in_axes, out_axes = (None, None, 0, axes), (None, axes)
    if len(batch.labels) <= jax.local_device_count():
        return jax.pmap(function, AXIS, in_axes=in_axes, out_axes=out_axes)
    return jax.jit(jax.vmap(function, in_axes, out_axes, AXIS))


def _term_gradients(subject: Subject, settings: StepSettings, batch: Any) -> Iterator[tuple[str, _Flat, float]]:
    """Each term's gradient and value, from one compilation."""

    def of_weights(state: State, fixed: Fixed, batch: Any, weights: step.Weights) -> tuple[Any, Any]:
        grads, _, terms = step.gradients(settings, state, fixed, batch, weights)
        return grads, terms

    compute = _mapped(of_weights, batch)
    for name in subject.terms:
        weights = {other: np.float64(other == name) for other in subject.terms}
        grads, terms = jax.device_get(compute(subject.state, subject.fixed, batch, weights))
        if "vectors" in grads:
            one_share = jax.tree.map(lambda array: array[0], batch)
            grads["vectors"] = np.asarray(
                step.whole_table(grads["vectors"], subject.state.params["vectors"], one_share)
            )
        yield name, traverse_util.flatten_dict(grads), float(terms[name])


def part_of(path: tuple[str, ...]) -> str:
    """The model's parts are its top modules, and the autoencoder's two sides."""
    return path[1].removesuffix("_bias") if path[0] == "autoencoder" else path[0]


def _length(arrays: list[np.ndarray]) -> float:
    return float(np.sqrt(sum(np.vdot(array, array) for array in arrays)))


def _against_differences(subject: Subject) -> Iterator[Check]:
    """With the step's own noise, along random directions that move every weight of one part."""
    params, rng = traverse_util.flatten_dict(subject.state.params), np.random.default_rng(0)
    directions: dict[str, _Flat] = {}
    for path, leaf in params.items():
        signs = 2 * rng.integers(0, 2, (_DIRECTIONS, *leaf.shape), np.int8) - 1
        directions.setdefault(part_of(path), {})[path] = signs

    claimed: dict[str, _Slopes] = {part: {} for part in directions}
    norms = {}
    for name, grads, _ in _term_gradients(subject, subject.settings, subject.shared):
        for part, own in directions.items():
            along = [[np.vdot(grads[path], line) for line in signs] for path, signs in own.items()]
            claimed[part][name], norms[name, part] = np.sum(along, 0), _length([grads[path] for path in own])
    if not np.isfinite(list(norms.values())).all():
        yield _check("loss", "all", _DIFFERENCES, np.nan, np.nan)
        return

    values_at = _values(subject)
    values = values_at(params)
    for part, own in directions.items():
        slopes_at = functools.partial(_slopes, values_at, params, own)
        for name, (error, tolerance) in _agreements(slopes_at, claimed[part], values).items():
            yield _check(name, part, _DIFFERENCES, norms[name, part], error, tolerance)


def _values(subject: Subject) -> Callable[[_Flat], dict[str, float]]:
    """The terms at other weights. What the model holds constant by design keeps the value that it has now."""
    weights = dict.fromkeys(subject.terms, 1.0)

    def forward(state: State, fixed: Fixed, batch: Any, earlier: Any) -> tuple[step.Terms, list[jax.Array]]:
        loss, params = step.objective(subject.settings, state, fixed, batch, weights)
        with holding(earlier) as held:
            _, (_, terms) = loss(params)
        return jax.lax.psum(terms, AXIS), held

    compute = _mapped(forward, subject.shared, 0)
    _, held = compute(subject.state, subject.fixed, subject.shared, None)

    def values_at(params: _Flat) -> dict[str, float]:
        state = subject.state._replace(params=traverse_util.unflatten_dict(params))
        terms, _ = compute(state, subject.fixed, subject.shared, held)
        return {name: float(terms[name]) for name in subject.terms}

    return values_at


def _slopes(values_at: Callable[[_Flat], dict[str, float]], params: _Flat, directions: _Flat, size: float) -> _Slopes:
    def moved(number: int, by: float) -> dict[str, float]:
        return values_at(params | {path: params[path] + by * signs[number] for path, signs in directions.items()})

    pairs = [(moved(number, size), moved(number, -size)) for number in range(_DIRECTIONS)]
    return {name: np.array([(up[name] - down[name]) / (2 * size) for up, down in pairs]) for name in pairs[0][0]}


def _agreements(
    slopes_at: Callable[[float], _Slopes], claimed: _Slopes, values: dict[str, float]
) -> dict[str, tuple[float, float]]:
    """The error and tolerance of each term that these weights move. Step sizes are tried until all agree."""
    measured: dict[str, dict[float, np.ndarray]] = {name: {} for name in claimed}
    for size in _STEPS:
        for name, slopes in slopes_at(size).items():
            measured[name][size] = slopes
        found = {name: agreement(claimed[name], measured[name], values[name]) for name in claimed}
        if all(error <= TOLERANCE for error, _ in found.values()):
            break
    return {name: found[name] for name in claimed if claimed[name].any() or found[name][0] != 0}


def _against_one_device(subject: Subject) -> Iterator[Check]:
    """Without noise, which depends on how a batch is cut. A term's value counts beside its gradient."""
    quiet = without_noise(subject.settings)
    several, one = (_term_gradients(subject, quiet, batch) for batch in (subject.shared, subject.whole))
    for (name, grads, value), (_, expected, expected_value) in zip(several, one, strict=True):
        norm = max(_length(list(grads.values())), _length(list(expected.values())))
        error = _length([grads[path] - expected[path] for path in grads]) / max(norm, 1e-300)
        error = float(np.maximum(error, relative(np.array(value), np.array(expected_value))))
        yield _check(name, "all", f"1 device, on {len(subject.shared.labels)}", norm, error)


def without_noise(settings: StepSettings) -> StepSettings:
    network = settings.network
    if not hasattr(network, "settings"):  # the topic nodes have no noise
        return settings
    return dataclasses.replace(settings, network=network.clone(settings=_at_zero(network.settings)))


def _at_zero(settings: Any) -> Any:
    changes: dict[str, Any] = {}
    for field in dataclasses.fields(settings):
        if field.name.endswith(("dropout", "noise")):
            changes[field.name] = 0.0
        elif dataclasses.is_dataclass(inner := getattr(settings, field.name)):
            changes[field.name] = _at_zero(inner)
    return dataclasses.replace(settings, **changes)
