"""The numbers behind explanations, as flat arrays over many documents."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float, Int

from hintjax.batching.packing import Batch
from hintjax.compute.inference import Levels
from hintjax.model.contributions import contributions, sentence_scores
from hintjax.model.hint import Hint
from hintjax.model.settings import HintSettings
from hintjax.predictor import TrainedModel
from hintjax.text.documents import Documents

NO_TOPIC = -1


class Analysis(NamedTuple):
    """Scores, bases and contributions are centred across classes and calibrated."""

    probabilities: Float[np.ndarray, "documents classes"]
    scores: Float[np.ndarray, "documents classes"]
    base: Float[np.ndarray, "documents classes"]
    sentence_topic: Int[np.ndarray, " sentences"]
    largest_z: Float[np.ndarray, " sentences"]
    topic_fit: Float[np.ndarray, " sentences"]
    sentence_probabilities: Float[np.ndarray, "sentences classes"]
    sentence_contribution: Float[np.ndarray, "sentences classes"]
    label_attention: Float[np.ndarray, " words"]
    topic_attention: Float[np.ndarray, " words"]
    word_contribution: Float[np.ndarray, "words classes"]


def _analyse_batch(settings: HintSettings, variables: Any, batch: Batch) -> Levels:
    output: Any = Hint(settings).apply(variables, batch)
    head, topics, words = variables["params"]["head"], output.topics, output.topic_words
    parts = contributions(settings, head, output, batch)
    topic = topics.mixture.argmax(-1)
    return Levels(
        documents={"scores": output.scores, "base": parts.base},
        sentences={
            "topic": jnp.where(words.has_topic, topic, NO_TOPIC),
            "largest_z": topics.mixture.max(-1),
            "fit": jnp.sum(topics.decoder[topic] * words.tfidf_vector, -1),
            "scores": sentence_scores(settings, head, output.context.sentence_states),
        },
        words={"label": output.context.label_attention, "topic": words.attention, "contribution": parts.words},
    )


def analyse(model: TrainedModel, documents: Documents) -> Analysis:
    found = model.run(_analyse_batch, documents)
    word_contribution = model.calibrate(found.words["contribution"])
    log_prior = np.log(model.prior)
    empty = documents.sentence_counts[:, None] == 0
    return Analysis(
        probabilities=model.probabilities(documents, found.documents["scores"]),
        scores=np.where(empty, log_prior - log_prior.mean(), model.calibrate(found.documents["scores"])),
        base=np.where(empty, log_prior - log_prior.mean(), model.calibrate(found.documents["base"])),
        sentence_topic=found.sentences["topic"],
        largest_z=found.sentences["largest_z"],
        topic_fit=found.sentences["fit"],
        sentence_probabilities=model.softmax(found.sentences["scores"]),
        sentence_contribution=np.add.reduceat(word_contribution, documents.sentence_starts[:-1]),
        label_attention=found.words["label"],
        topic_attention=found.words["topic"],
        word_contribution=word_contribution,
    )
