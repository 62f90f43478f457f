"""Scholar, a topic model with a classifier. Its topics belong to whole documents."""

from typing import Any

import numpy as np
from jaxtyping import Float

from hintjax.encoders.words.tables import TrainingText, training_text, word_vectors
from hintjax.families.network import NetworkFamily
from hintjax.model.baselines.network import ScholarNetwork
from hintjax.model.baselines.scholar import GAIN
from hintjax.model.baselines.settings import SCHOLAR_WORDS, BaselineSettings
from hintjax.model.batching.packing import Batch
from hintjax.model.losses import TOPIC_TERMS
from hintjax.text.documents import Documents
from hintjax.training.compute.inference import Levels

_TOPIC_WORDS = 10


class ScholarFamily(NetworkFamily):
    module, settings_type = ScholarNetwork, BaselineSettings
    absent_terms = (TOPIC_TERMS | {"mask"}) - {"reconstruction", "kl"}

    def initial_from(self, documents: Documents) -> Any:
        config, text = self.config, training_text(self.vocabulary, documents, self.config.seed)
        vectors, _ = word_vectors(config.data.vectors, "encoder", text, config.seed, config.data.rescale_vectors)
        return self.drawn(documents, vectors, {"scholar": _bag_of_words(text, len(documents))})

    def document_topics(
        self, documents: Documents
    ) -> tuple[Float[np.ndarray, "documents outputs"], Float[np.ndarray, "documents topics"]]:
        found = self.run(_mixtures, documents).documents
        return found["scores"], found["mixture"]

    def topic_push(self) -> Float[np.ndarray, "topics outputs"]:
        return GAIN * self.variables["params"]["classes"]["kernel"]

    def paper_topics(self) -> tuple[list[list[str]], Float[np.ndarray, "topics outputs"]]:
        params = self.variables["params"]
        known = np.flatnonzero(self.variables["constants"]["scholar"]["place"] < SCHOLAR_WORDS)
        best = np.argsort(-params["scholar"]["topics"][:, : len(known)], kind="stable")[:, :_TOPIC_WORDS]
        words = [[self.vocabulary.words[word] for word in known[line]] for line in best]
        return words, self.topic_push() + params["classes"]["bias"]


def _mixtures(network: Any, variables: Any, batch: Batch) -> Levels:
    output = network.apply(variables, batch)
    return Levels({"scores": output.scores, "mixture": output.mixture}, {}, {})


def _bag_of_words(text: TrainingText, documents: int) -> dict[str, np.ndarray]:
    """Scholar's words, their log frequencies, and their mean number in a document. Empty columns are impossible."""
    words = np.flatnonzero(text.topic_words & (text.counts > 0))[:SCHOLAR_WORDS]
    place, background = np.full(len(text.counts), SCHOLAR_WORDS, np.int32), np.full(SCHOLAR_WORDS, -1e4, np.float32)
    place[words], background[: len(words)] = np.arange(len(words)), np.log(text.counts[words])
    length = np.array([max(text.counts[words].sum() / documents, 1)], np.float32)
    return {"place": place, "background": background, "length": length}
