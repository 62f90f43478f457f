"""The objective (HINT Eqs. 18, 20 and 21), as named terms that each give one value for every document."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Float

from hintjax.errors import InputError
from hintjax.model import regularisers
from hintjax.model.batching.clauses import ClauseBatch
from hintjax.model.batching.packing import Batch as WordBatch
from hintjax.model.hint import Output
from hintjax.model.holding import held
from hintjax.model.segments import segment_sum

Batch = WordBatch | ClauseBatch
LossTerm = Callable[[Output, Batch], Float[Array, " documents"]]
LabelLoss = Callable[[Float[Array, "documents outputs"], Float[Array, "documents outputs"]], Float[Array, " documents"]]
TERMS: dict[str, LossTerm] = {}


def loss_term(function: LossTerm) -> LossTerm:
    """Registers a term under its function's name. `config.loss.<name>` then gives its weight.

    >>> @loss_term
    ... def confidence(output, batch):
    ...     return jnp.abs(output.logits).mean(-1)
    >>> from hintjax.model.losses import TERMS
    >>> TERMS.pop("confidence") is confidence
    True
    """
    TERMS[function.__name__] = function
    return function


def sentence_mean(values: Float[Array, "sentences ..."], output: Output, batch: Batch) -> Float[Array, "documents ..."]:
    """Each document's mean over its sentences that have a topic; zero where it has none.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> output, _ = jax.jit(Hint(HintSettings(vocabulary=10, classes=2, topics=4)).init_with_output)(key, batch)
    >>> sentence_mean(jnp.array([1.0, 3.0, 5.0, 9.0]), output, batch).tolist()
    [2.0, 5.0]
    """
    counts = _sentence_sum(jnp.ones(len(values), values.dtype), output, batch)
    return _sentence_sum(values, output, batch) / jnp.maximum(counts, 1).reshape(-1, *[1] * (values.ndim - 1))


def _sentence_sum(values: Float[Array, "sentences ..."], output: Output, batch: Batch) -> Float[Array, "documents ..."]:
    documents = len(batch.labels)
    return segment_sum(values, jnp.where(output.topic_words.has_topic, batch.sentence_document, documents), documents)


def _over_sentences(values: Float[Array, " sentences"], output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eqs. 9 and 10 sum over sentences. The cosine form takes the mean, so that its weights suit any length."""
    return (_sentence_sum if output.printed else sentence_mean)(values, output, batch)


def _of_occurrence(regulariser: Callable, output: Output, batch: Batch) -> Float[Array, " documents"]:
    occurrence = sentence_mean(output.topics.mixture, output, batch)  # g (Eq. 12)
    return jnp.where(occurrence.sum(-1) > 0, regulariser(output.topics.decoder, occurrence), 0)


@loss_term
def cross_entropy(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 20."""
    return optax.softmax_cross_entropy_with_integer_labels(output.logits, jnp.maximum(batch.labels, 0))


@loss_term
def reconstruction(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """The first term of the negative ELBO (Eq. 9): ||r' - r||^2 as printed, otherwise 1 - r' . (unit TF-IDF vector)."""
    rebuilt, words = output.topics.reconstruction, output.topic_words
    if output.printed:
        return _over_sentences(jnp.sum((rebuilt - words.attended) ** 2, -1), output, batch)
    return _over_sentences(1 - jnp.sum(rebuilt * words.tfidf_vector, -1), output, batch)


@loss_term
def kl(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """The second term of Eq. 9: KL(q(omega) || N(0, I)), summed over dimensions as printed, otherwise averaged."""
    mean, log_variance = output.topic_words.mean, output.topic_words.log_variance
    divergence = 0.5 * (mean**2 + jnp.expm1(log_variance) - log_variance)
    return _over_sentences(divergence.sum(-1) if output.printed else divergence.mean(-1), output, batch)


@loss_term
def orthogonality(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 10. In the cosine form it moves the context alone, so that labels cannot bend the topics."""
    rebuilt = output.topics.reconstruction if output.printed else held(output.topics.reconstruction)
    overlap = regularisers.orthogonality(rebuilt, output.context.sentence_states, output.printed)
    return _over_sentences(overlap, output, batch)


@loss_term
def uniqueness(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 11."""
    return jnp.broadcast_to(regularisers.uniqueness(output.topics.decoder), batch.labels.shape)


@loss_term
def discrepancy(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 15."""
    return _of_occurrence(regularisers.discrepancy, output, batch)


def discrepancy_less_its_constant(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 15 less K, its value where P is zero. It never strays far from K, so only the difference is worth logging."""
    values = discrepancy(output, batch)
    return jnp.where(values == 0, 0, values - len(output.topics.decoder))


@loss_term
def scaled_discrepancy(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 15 at a scale at which it is felt."""
    return _of_occurrence(regularisers.scaled_discrepancy, output, batch)


@loss_term
def combined(output: Output, batch: Batch) -> Float[Array, " documents"]:
    """Eq. 17."""
    return _of_occurrence(regularisers.combined, output, batch)


@loss_term
def drift(output: Any, batch: Batch) -> Float[Array, " documents"]:
    """Holds the nodes' tone near the label-free one, emphasis near one, and a topic's weight near all topics'."""
    return jnp.broadcast_to(output.drift, batch.labels.shape)


TOPIC_TERMS = frozenset(TERMS) - {"cross_entropy"}
"""The terms that only HINT has."""


def _run(name: str, term: LossTerm, output: Any, batch: Batch) -> Array:
    """A single number stands for every document's."""
    values = term(output, batch)
    found = getattr(values, "shape", () if isinstance(values, int | float) else type(values).__name__)
    if found not in ((), batch.labels.shape):
        raise InputError(
            f"The loss term {name} must give one value for each document, of shape {batch.labels.shape}, and gave "
            f"{found}. hintjax.model.sentence_mean turns a value for each sentence into that."
        )
    return jnp.asarray(values)


def total_loss(
    output: Any,
    batch: Batch,
    weights: Mapping[str, float | Float[Array, ""]],
    class_weights: Float[ArrayLike, " classes"] | None = None,
    axis_name: str | None = None,
    *,
    label_loss: LabelLoss | None = None,
    functions: Mapping[str, LossTerm] = TERMS,
) -> tuple[Float[Array, ""], dict[str, Float[Array, ""]]]:
    """The weighted sum of the terms, and each unweighted term whose weight is not zero.

    A term is its sum over this device's real documents, divided by the number on all devices. So `psum`, not
    `pmean`, of these values and of their gradients gives the whole batch's.
    A baseline's `output.terms` holds terms of its own. Where the batch has `targets`, `label_loss` of the logits and
    those is the term "cross_entropy"; it is zero for a document whose targets are NaN.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> output, _ = jax.jit(Hint(HintSettings(vocabulary=10, classes=2, topics=4)).init_with_output)(key, batch)
    >>> total, terms = total_loss(output, batch, {"cross_entropy": 2.0, "kl": 0.0})
    >>> list(terms), float(total / terms["cross_entropy"])
    (['cross_entropy'], 2.0)
    """
    real = jnp.asarray(batch.labels) >= 0
    count = real.sum(dtype=output.logits.dtype)
    count = jnp.maximum(jax.lax.psum(count, axis_name) if axis_name else count, 1)
    own = dict(getattr(output, "terms", {}))
    if batch.targets is not None and label_loss:
        labelled = ~jnp.isnan(batch.targets).any(-1)
        own["cross_entropy"] = jnp.where(labelled, label_loss(output.logits, jnp.nan_to_num(batch.targets)), 0)
    wanted = [name for name, weight in weights.items() if isinstance(weight, jax.Array) or weight]
    values = {name: own[name] if name in own else _run(name, functions[name], output, batch) for name in wanted}
    if class_weights is not None and "cross_entropy" in values:
        values["cross_entropy"] *= jnp.asarray(class_weights)[batch.labels]
    terms = {name: jnp.where(real, value, 0).sum() / count for name, value in values.items()}
    return sum((weights[name] * value for name, value in terms.items()), jnp.zeros_like(count)), terms
