"""From the trained topics to the ones that the user sees. The graph keeps the trained ones, so no score moves."""

import dataclasses
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float, Int

from hintjax.families.protocol import SentenceTopics
from hintjax.predictor import TrainedModel


@dataclasses.dataclass(frozen=True)
class TopicMap:
    centres: Float[np.ndarray, "topics width"]

    @classmethod
    def of(cls, model: TrainedModel) -> "TopicMap":
        return cls(model.family.topic_centres())

    def assign(self, sentences: SentenceTopics) -> Int[np.ndarray, " sentences"]:
        """Each sentence's topic, or `NO_TOPIC`."""
        return sentences.topic

    def main(self, sizes: Mapping[int, int]) -> int:
        """A document's main topic, from how many sentences each has, weightiest topic first."""
        return max(sizes, key=sizes.__getitem__)

    def similarity(self, first: int, second: int) -> float:
        return float(self.centres[first] @ self.centres[second])
