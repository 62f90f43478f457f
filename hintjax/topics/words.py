"""The words and names of topics."""

import jax
import numpy as np
from jaxtyping import Float

from hintjax.model.contributions import sentence_scores
from hintjax.model.regularisers import widen
from hintjax.predictor import TrainedModel
from hintjax.text.function_words import topic_word_mask

WORDS = 10
_NAME_WORDS = 3
_SAME_STEM = 4  # letters


def over_represented_words(model: TrainedModel, counts: Float[np.ndarray, "topics vocabulary"]) -> list[list[str]]:
    """For each topic, the words that most exceed their expected count in its sentences.

    The measure is count * log(count / expected) ** 2. The count alone favours words that are common everywhere, and
    the ratio alone favours accidents.
    """
    counts = counts * topic_word_mask(model.vocabulary, counts.sum(0))
    expected = counts.sum(1, keepdims=True) * counts.sum(0) / max(counts.sum(), 1)
    excess = counts * np.log(np.maximum(counts / np.maximum(expected, 1e-12), 1.001)) ** 2
    return [_best(model, line, line > 0) for line in excess]


def paper_words(model: TrainedModel) -> list[list[str]]:
    """The vocabulary ranked by E W_c (HINT §4), which favours rare words."""
    variables = model.variables
    vectors = variables["constants"].get("topic_vectors", variables["params"]["vectors"])
    usable = model.vocabulary.is_word & (variables["constants"]["word_weights"] > 0)
    return [_best(model, line, usable) for line in variables["params"]["autoencoder"]["encoder"] @ vectors.T]


def paper_scores(model: TrainedModel) -> Float[np.ndarray, "topics classes"]:
    """The class probabilities of each topic's vector, fed to the classifier as if it were a sentence (HINT §4)."""
    params = model.variables["params"]
    width = len(params["head"]["project"]["kernel"])
    states = widen(params["autoencoder"]["encoder"], width)[:, :width]
    return model.softmax(np.asarray(jax.jit(sentence_scores, static_argnums=0)(model.settings, params["head"], states)))


def name_of(words: list[str]) -> str:
    """The first few words, passing over those that look like another form of an earlier one."""
    chosen: list[str] = []
    for word in words:
        if not any(word.startswith(other[:_SAME_STEM]) or other.startswith(word[:_SAME_STEM]) for other in chosen):
            chosen.append(word)
    return ", ".join(chosen[:_NAME_WORDS]) or "(unused)"


def _best(model: TrainedModel, scores: Float[np.ndarray, " vocabulary"], usable: np.ndarray) -> list[str]:
    order = np.argsort(-scores, kind="stable")
    return [model.vocabulary.words[word] for word in order[usable[order]][:WORDS]]
