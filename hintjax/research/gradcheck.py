"""Sets the regularisers' gradients from autodiff beside central differences and closed forms, in float64."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from ml_collections import ConfigDict

from hintjax.batching.packing import pack
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.model import regularisers
from hintjax.model.autoencoder import Autoencoder, TopicCode
from hintjax.model.family.settings import HintSettings
from hintjax.model.hint import Hint
from hintjax.predictor import TrainedModel
from hintjax.research import closed_forms
from hintjax.targets import Classes
from hintjax.text.documents import Documents
from hintjax.text.pieces import Pieces
from hintjax.text.vocabulary import Vocabulary

TOLERANCE, _WIDEST_TOLERANCE = 1e-5, 1e-2
_DOCUMENTS, _SENTENCES, _WORDS = 3, 4, 9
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


def _check_is_hint(config: ConfigDict) -> None:
    if not family_of(config).has_sentence_topics:
        raise InputError(f"gradcheck is for HINT's regularisers, and a {config.model.name} model has none.")


def random_model(config: ConfigDict) -> tuple[HintSettings, Any]:
    _check_is_hint(config)
    rng = np.random.default_rng(config.seed)
    constants = {"word_weights": rng.uniform(1, 5, 200).astype(np.float32)}
    if config.model.topic_vectors != "encoder":
        constants["topic_vectors"] = rng.normal(0, 128**-0.5, (200, 128)).astype(np.float32)
    family: Any = family_of(config)(config, Vocabulary(()), Classes(("a", "b"), (0.5, 0.5)), None, {})
    settings = family.settings_for({"params": {"vectors": np.zeros((200, 300))}, "constants": constants})
    variables = jax.jit(Hint(settings).init)(jax.random.key(config.seed), pack(Documents.join([], [])))
    return settings, {**variables, "constants": constants}


def trained_probe(model: TrainedModel) -> Probe:
    _check_is_hint(model.config)

    def spell(tokens: np.ndarray) -> Pieces | None:
        """One piece for each word, the first of its spelling."""
        found = [model.reader(model.vocabulary.words[word]).pieces for word in tokens]
        if found[0] is None:
            return None
        ids = np.array([one.ids[0] if one and len(one.ids) else 0 for one in found])
        return Pieces(ids, np.ones(len(ids), bool), np.ones(len(ids), np.int32), found[0].marks)

    return make_probe(model.family.settings, model.variables, model.config.seed, spell)


def make_probe(
    settings: HintSettings, variables: Any, seed: int, spell: Callable[[np.ndarray], Pieces | None] = lambda _: None
) -> Probe:
    """Runs the model on sentences of random topic words."""
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(np.asarray(variables["constants"]["word_weights"])[2:] > 0)[:2000] + 2
    tokens = rng.choice(usable if len(usable) else [2], (_DOCUMENTS, _SENTENCES * _WORDS))
    documents = Documents.join(list(tokens), [np.full(_SENTENCES, _WORDS)] * _DOCUMENTS)
    documents = dataclasses.replace(documents, pieces=spell(documents.tokens))
    output = jax.jit(Hint(settings).apply)(variables, pack(documents))
    found = (variables["params"]["autoencoder"], output.topic_words.attended, output.context.sentence_states)
    return Probe(settings, *jax.tree.map(lambda array: np.asarray(array, np.float64), found))


@dataclasses.dataclass(frozen=True)
class Check:
    """`relative_error` is the length of the difference over the length of the larger of the two gradients.

    `tolerance` is above `TOLERANCE` only where a term is so much larger than its slope that float64 cannot do better.
    """

    equation: int
    term: str
    matrix: str
    against: str
    gradient_norm: float
    relative_error: float
    tolerance: float
    passed: bool


def check_gradients(probe: Probe, terms: Mapping[str, tuple[int, Regulariser]] = REGULARISERS) -> list[Check]:
    checks = []
    with jax.enable_x64():
        for name, (equation, term) in terms.items():
            value = jax.jit(lambda params, term=term: term(_topics(probe, params), probe))
            gradient = jax.device_get(jax.jit(jax.grad(value))(probe.params))
            by_hand = _by_hand(probe, _CLOSED_FORMS[name]) if name in _CLOSED_FORMS else {}
            for matrix in _MATRICES:
                errors = {"central differences": _difference_error(value, probe.params, matrix, gradient[matrix])}
                if by_hand:
                    errors["closed form"] = _relative(gradient[matrix], by_hand[matrix]), TOLERANCE
                norm = float(np.linalg.norm(gradient[matrix]))
                checks += [Check(equation, name, matrix, k, norm, e, t, e <= t) for k, (e, t) in errors.items()]
    return checks


def equation_14_gap(probe: Probe) -> dict[str, float]:
    """Eq. 14 beside the true gradient of Eq. 13, 1 - g_a g_b (W_a . W_b), for each document's two main topics."""
    inputs, errors, cosines = _encoder_inputs(probe), [], []
    with jax.enable_x64():

        def disc(encoder: Array, document: int, a: int, b: int) -> Array:
            g = _occurrence(_topics(probe, {**probe.params, "encoder": encoder}).mixture)[document]
            return 1 - g[a] * g[b] * encoder[a] @ encoder[b]

        slope, encoder = jax.jit(jax.grad(disc)), probe.params["encoder"]
        for document, g in enumerate(np.asarray(_occurrence(_topics(probe, probe.params).mixture))):
            a, b = np.resize(np.argsort(-g), 2).tolist()
            true = np.asarray(slope(encoder, document, a, b))[a]
            printed = closed_forms.equation_14(encoder, inputs[document], g, a, b)
            errors.append(_relative(true, printed))
            cosines.append(true @ printed / max(np.linalg.norm(true) * np.linalg.norm(printed), 1e-300))
    return {"relative_error": float(np.mean(errors)), "cosine": float(np.mean(cosines))}


def _topics(probe: Probe, params: Any) -> Any:
    return Autoencoder(probe.settings).apply({"params": params}, probe.attended, np.ones(len(probe.attended), bool))


def _encoder_inputs(probe: Probe) -> Float[np.ndarray, "documents sentences width"]:
    """What the encoder's rows are multiplied by."""
    inputs = probe.attended
    if probe.settings.topic_form != "printed":
        inputs = probe.settings.topic_sharpness * inputs / np.sqrt(np.sum(inputs**2, 1, keepdims=True) + 1e-12)
    return inputs.reshape(_DOCUMENTS, _SENTENCES, -1)


def _by_hand(probe: Probe, gradients: Callable) -> dict[str, np.ndarray]:
    topics = jax.device_get(_topics(probe, probe.params))
    totals = {matrix: np.zeros_like(probe.params[matrix]) for matrix in _MATRICES}
    for mixture, inputs in zip(topics.mixture.reshape(_DOCUMENTS, _SENTENCES, -1), _encoder_inputs(probe), strict=True):
        of_decoder, of_occurrence = gradients(topics.decoder, mixture.mean(0))
        totals["decoder"] += of_decoder
        totals["encoder"] += closed_forms.through_mixtures(mixture, inputs, of_occurrence)
    if probe.settings.topic_form == "printed":
        return totals
    return {matrix: closed_forms.through_unit_rows(probe.params[matrix], total) for matrix, total in totals.items()}


def _difference_error(
    value: Callable, params: dict[str, np.ndarray], matrix: str, gradient: np.ndarray
) -> tuple[float, float]:
    """Compares slopes along random directions, which involve every entry, and along the steepest single entries.

    No one step suits all terms: Eq. 17 can be 1e8 where its slope is 1, and a large step misses the softmax's
    curvature. A wrong gradient agrees at no step, so the best one counts. Returns its error and the tolerance.
    """
    directions = list(np.random.default_rng(0).normal(size=(_RANDOM_DIRECTIONS, *gradient.shape)))
    for entry in np.argsort(-np.abs(gradient), axis=None)[:_LARGEST_ENTRIES]:
        directions.append((np.arange(gradient.size) == entry).reshape(gradient.shape).astype(np.float64))
    claimed = np.array([np.sum(gradient * direction) for direction in directions])

    def slope(direction: np.ndarray, step: float) -> float:
        at = {k: float(value({**params, matrix: params[matrix] + k * step * direction})) for k in (-2, -1, 1, 2)}
        return (8 * (at[1] - at[-1]) - (at[2] - at[-2])) / (12 * step)

    error = min(_relative(claimed, np.array([slope(direction, step) for direction in directions])) for step in _STEPS)
    rounding = 4 * np.finfo(np.float64).eps * abs(float(value(params))) / _STEPS[1] * len(directions) ** 0.5
    return error, float(np.clip(rounding / max(np.linalg.norm(claimed), 1e-30), TOLERANCE, _WIDEST_TOLERANCE))


def _relative(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.linalg.norm(first - second) / np.max([np.linalg.norm(first), np.linalg.norm(second), 1e-300]))
