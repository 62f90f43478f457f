"""Rankings of words that work from outside a model: LIME, sampled Shapley values, and deleting each word."""

import numpy as np
from jaxtyping import Bool, Float

from hintjax.errors import needs_extra
from hintjax.families.trained import TrainedModel
from hintjax.text.documents import Documents
from hintjax.text.vocabulary import UNKNOWN

_WORDS_AT_ONCE = 500_000


def _variants(
    model: TrainedModel, document: Documents, keep: Bool[np.ndarray, "variants words"]
) -> Float[np.ndarray, "variants classes"]:
    """The probabilities of one document under each choice of words to keep."""
    parts = np.array_split(keep, min(keep.size // _WORDS_AT_ONCE + 1, len(keep)))
    copies = (document.select(np.zeros(len(part), int)).keep_words(part.ravel()) for part in parts)
    return np.concatenate(list(map(model.predictions, copies)))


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


def deletion(
    model: TrainedModel, document: Documents, target: int, samples: int, seed: int
) -> Float[np.ndarray, " words"]:
    """The fall in p(target) when each word in turn is deleted. Nothing is sampled."""
    words = len(document.tokens)
    found = _variants(model, document, ~np.eye(words + 1, words, dtype=bool))[:, target]
    return found[-1] - found[:-1]
