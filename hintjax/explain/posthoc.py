"""Rankings of words that work from outside a model: integrated gradients, LIME and sampled Shapley values."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from hintjax.batching.packing import Batch
from hintjax.compute.inference import Levels
from hintjax.errors import needs_extra
from hintjax.families.networks import Settings, network_of
from hintjax.model.segments import segment_sum
from hintjax.predictor import TrainedModel
from hintjax.text.documents import Documents
from hintjax.text.vocabulary import UNKNOWN

_GRADIENT_STEPS = 16
_WORDS_AT_ONCE = 500_000


def _integrate(settings: Settings, variables: Any, batch: Batch) -> Levels:
    network: Any = network_of(settings)
    predicted = network.apply(variables, batch).scores.argmax(-1)
    # Each slot gets a vector of its own, so that two uses of one word have separate gradients.
    slots = batch.pieces.slot_id if batch.pieces else batch.slot_word
    rows, own = batch.vector_rows[slots.ravel()], np.arange(slots.size).reshape(slots.shape)
    if batch.pieces:
        apart = batch._replace(pieces=batch.pieces._replace(ids=rows, slot_id=own))
    else:
        apart = batch._replace(words=rows, slot_word=own)
    vectors = variables["params"]["vectors"][rows]

    def margin(vectors: Float[Array, "slots width"]) -> Float[Array, ""]:
        scores = network.apply(variables, apart, False, vectors).scores
        return jnp.sum(jnp.take_along_axis(scores, predicted[:, None], -1)[:, 0] - scores.mean(-1))

    shares = (jnp.arange(_GRADIENT_STEPS) + 0.5) / _GRADIENT_STEPS
    parts = jax.lax.map(lambda share: jnp.sum(jax.grad(margin)(share * vectors) * vectors, -1), shares).mean(0)
    if batch.pieces:
        parts = segment_sum(parts, batch.pieces.word.ravel(), batch.slot_word.size)
    return Levels({}, {}, {"gradients": parts.reshape(batch.slot_word.shape)})


def integrated_gradients(model: TrainedModel, documents: Documents) -> Float[np.ndarray, " words"]:
    """Of the predicted class's centred score, along the line from zero vectors, by the midpoint rule in 16 steps."""
    return model.run(_integrate, documents).words["gradients"]


def _variants(
    model: TrainedModel, document: Documents, keep: Bool[np.ndarray, "variants words"]
) -> Float[np.ndarray, "variants classes"]:
    """The probabilities of one document under each choice of words to keep."""
    parts = np.array_split(keep, min(keep.size // _WORDS_AT_ONCE + 1, len(keep)))
    copies = (document.select(np.zeros(len(part), int)).keep_words(part.ravel()) for part in parts)
    return np.concatenate(list(map(model.probabilities, copies)))


def lime(model: TrainedModel, document: Documents, target: int, samples: int, seed: int) -> Float[np.ndarray, " words"]:
    """The `lime` package's weights, with its defaults for text: a word is removed wherever it stands."""
    with needs_extra("research", "LIME"):
        from lime.lime_text import LimeTextExplainer

    # LIME reads a stand-in text of numbers, so that its words are the model's.
    tokens = document.tokens
    names = np.where(tokens == UNKNOWN, len(model.vocabulary) + np.arange(len(tokens)), tokens)

    def classify(texts: list[str]) -> np.ndarray:
        return _variants(model, document, np.array([np.isin(names, list(map(int, text.split()))) for text in texts]))

    explainer = LimeTextExplainer(feature_selection="none", random_state=seed)
    text = " ".join(map(str, names.tolist()))
    found = explainer.explain_instance(text, classify, (target,), num_features=len(names), num_samples=samples)
    weights = dict(found.as_list(target))
    return np.array([weights[name] for name in text.split()])


def shapley(
    model: TrainedModel, document: Documents, target: int, samples: int, seed: int
) -> Float[np.ndarray, " words"]:
    """Each word's mean change to p(target) when it is added, over as many random orders as `samples` runs allow."""
    words, rng = len(document.tokens), np.random.default_rng(seed)
    orders = max(samples // words, 1)
    places = np.array([rng.permutation(words) for _ in range(orders)])
    keep = places[:, None, :] < np.arange(words + 1)[None, :, None]
    gains = np.diff(_variants(model, document, keep.reshape(-1, words))[:, target].reshape(orders, -1))
    return np.take_along_axis(gains, places, 1).mean(0)
