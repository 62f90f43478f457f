"""Sets the gradients of Eqs. 10, 11, 15 and 17 alone beside central differences and closed forms, in float64."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypedDict

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from hintjax.model import regularisers
from hintjax.model.autoencoder import Autoencoder, TopicCode
from hintjax.model.hint import Output
from hintjax.model.settings import HintSettings
from hintjax.research.gradcheck import closed_forms
from hintjax.research.gradcheck.differences import TOLERANCE, Check, agreement, relative

_DOCUMENTS, _SENTENCES = 3, 4
_RANDOM_DIRECTIONS, _LARGEST_ENTRIES = 8, 8
_STEPS = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
_MATRICES = ("decoder", "encoder")


class Probe(NamedTuple):
    """An autoencoder, and the sentences of a few documents as it meets them: r, and the context s for Eq. 10."""

    settings: HintSettings
    params: dict[str, np.ndarray]
    attended: Float[np.ndarray, "sentences width"]
    states: Float[np.ndarray, "sentences states"]


Regulariser = Callable[[TopicCode, Probe], Float[Array, ""]]


def _occurrence(mixture: Any) -> Any:
    return mixture.reshape(_DOCUMENTS, _SENTENCES, -1).mean(1)


def _orthogonality(topics: TopicCode, probe: Probe) -> Float[Array, ""]:
    printed = probe.settings.topic_form == "printed"
    return regularisers.orthogonality(topics.reconstruction, jnp.asarray(probe.states), printed).sum()


REGULARISERS: dict[str, tuple[int, Regulariser]] = {
    "orthogonality": (10, _orthogonality),
    "uniqueness": (11, lambda topics, _: regularisers.uniqueness(topics.decoder)),
    "discrepancy": (15, lambda topics, _: regularisers.discrepancy(topics.decoder, _occurrence(topics.mixture)).sum()),
    "combined": (17, lambda topics, _: regularisers.combined(topics.decoder, _occurrence(topics.mixture)).sum()),
}
_CLOSED_FORMS = {"discrepancy": closed_forms.discrepancy_gradients, "combined": closed_forms.combined_gradients}


def probe_of(settings: HintSettings, autoencoder: Any, output: Output) -> Probe:
    """Blends of the sentences of `output`, since one that plainly has one topic leaves the encoder no slope."""
    real = np.flatnonzero(output.topic_words.has_topic)
    blends = np.random.default_rng(0).dirichlet(np.ones(len(real)), _DOCUMENTS * _SENTENCES)
    sentences = (
        blends @ np.asarray(one)[real] for one in (output.topic_words.attended, output.context.sentence_states)
    )
    return Probe(settings, *jax.tree.map(lambda array: np.asarray(array, np.float64), (autoencoder, *sentences)))


class Gap(TypedDict):
    relative_error: float
    cosine: float


def check_regularisers(probe: Probe, terms: Mapping[str, tuple[int, Regulariser]] = REGULARISERS) -> list[Check]:
    checks = []
    with jax.enable_x64():
        for name, (equation, term) in terms.items():
            value = jax.jit(lambda params, term=term: term(_topics(probe, params), probe))
            gradient = jax.device_get(jax.jit(jax.grad(value))(probe.params))
            by_hand = _by_hand(probe, _CLOSED_FORMS[name]) if name in _CLOSED_FORMS else {}
            for matrix in _MATRICES:
                errors = {"central differences": _difference_error(value, probe.params, matrix, gradient[matrix])}
                if by_hand:
                    errors["closed form"] = relative(gradient[matrix], by_hand[matrix]), TOLERANCE
                norm = float(np.linalg.norm(gradient[matrix]))
                checks += [Check.of(equation, name, matrix, against, norm, *one) for against, one in errors.items()]
    return checks


def equation_14_gap(probe: Probe) -> Gap:
    """Eq. 14 beside the true gradient of Eq. 13, 1 - g_a g_b (W_a . W_b), for each document's two main topics."""
    inputs, errors, cosines = _encoder_inputs(probe), [], []
    with jax.enable_x64():

        def disc(encoder: Array, document: Array, a: Array, b: Array) -> Array:
            g = _occurrence(_topics(probe, {**probe.params, "encoder": encoder}).mixture)[document]
            return 1 - g[a] * g[b] * encoder[a] @ encoder[b]

        slope, encoder = jax.jit(jax.grad(disc)), probe.params["encoder"]
        for document, g in enumerate(np.asarray(_occurrence(_topics(probe, probe.params).mixture))):
            a, b = np.resize(np.argsort(-g), 2).tolist()
            true = np.asarray(slope(encoder, document, a, b))[a]
            printed = closed_forms.equation_14(encoder, inputs[document], g, a, b)
            errors.append(relative(true, printed))
            cosines.append(true @ printed / max(np.linalg.norm(true) * np.linalg.norm(printed), 1e-300))
    return {"relative_error": float(np.mean(errors)), "cosine": float(np.mean(cosines))}


def _topics(probe: Probe, params: Any) -> Any:
    attended, has_topic = jnp.asarray(probe.attended), jnp.ones(len(probe.attended), bool)
    return Autoencoder(probe.settings).apply({"params": params}, attended, has_topic)


def _encoder_inputs(probe: Probe) -> Float[np.ndarray, "documents sentences width"]:
    """What the encoder's rows are multiplied by."""
    inputs = probe.attended
    if probe.settings.topic_form != "printed":
        inputs = probe.settings.topic_sharpness * inputs / np.sqrt(np.sum(inputs**2, 1, keepdims=True) + 1e-12)
    return inputs.reshape(_DOCUMENTS, _SENTENCES, -1)


def _by_hand(probe: Probe, gradients: Callable) -> dict[str, np.ndarray]:
    mixtures, _, decoder = map(np.asarray, _topics(probe, probe.params))
    totals = {matrix: np.zeros_like(probe.params[matrix]) for matrix in _MATRICES}
    for mixture, inputs in zip(mixtures.reshape(_DOCUMENTS, _SENTENCES, -1), _encoder_inputs(probe), strict=True):
        of_decoder, of_occurrence = gradients(decoder, mixture.mean(0))
        totals["decoder"] += of_decoder
        totals["encoder"] += closed_forms.through_mixtures(mixture, inputs, of_occurrence)
    if probe.settings.topic_form == "printed":
        return totals
    return {matrix: closed_forms.through_unit_rows(probe.params[matrix], total) for matrix, total in totals.items()}


def _difference_error(
    value: Callable, params: dict[str, np.ndarray], matrix: str, gradient: np.ndarray
) -> tuple[float, float]:
    """The error and tolerance along random directions, which involve every entry, and along the steepest entries."""
    directions = list(np.random.default_rng(0).normal(size=(_RANDOM_DIRECTIONS, *gradient.shape)))
    for entry in np.argsort(-np.abs(gradient), axis=None)[:_LARGEST_ENTRIES]:
        directions.append((np.arange(gradient.size) == entry).reshape(gradient.shape).astype(np.float64))
    claimed = np.array([np.sum(gradient * direction) for direction in directions])

    def slope(direction: np.ndarray, step: float) -> float:
        at = {k: float(value({**params, matrix: params[matrix] + k * step * direction})) for k in (-2, -1, 1, 2)}
        return (8 * (at[1] - at[-1]) - (at[2] - at[-2])) / (12 * step)

    measured = {step: np.array([slope(direction, step) for direction in directions]) for step in _STEPS}
    return agreement(claimed, measured, float(value(params)))
