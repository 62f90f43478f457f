"""The space in which the `pretrained` recipe's topics lie, and the clusters that they start from."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from hintjax.text.documents import Documents
from hintjax.text.vectors import unit
from hintjax.text.vocabulary import Vocabulary


class Placed(NamedTuple):
    """Sentences in the topics' space.

    Attributes:
        attended: What the autoencoder reads. The trained topic is the one whose row is nearest to it.
        vectors: The sentence by itself, which edits and quotations go by.
        has_topic: False where a sentence fits nowhere.
    """

    attended: Float[np.ndarray, "sentences width"]
    vectors: Float[np.ndarray, "sentences width"]
    has_topic: Bool[np.ndarray, " sentences"]


@dataclasses.dataclass(frozen=True)
class TopicSpace:
    mean: Float[np.ndarray, " width"]
    centres: Float[np.ndarray, "topics width"]

    @classmethod
    def find(
        cls,
        vectors: Float[np.ndarray, "sentences width"],
        documents: Documents,
        vocabulary: Vocabulary,
        labels: Float[np.ndarray, "documents outputs"],
        columns: Mapping[str, list[Any]],
        count: int | None,
        seed: int,
        embed: Callable[[list[str]], np.ndarray],
    ) -> "TopicSpace":
        from sklearn.cluster import KMeans  # slow to import

        mean = unit(vectors).mean(0)
        count = min(count or 12, len(vectors))
        found = KMeans(count, n_init=1, random_state=seed).fit(unit(unit(vectors) - mean))
        return cls(mean, unit(found.cluster_centers_))

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in dataclasses.fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "TopicSpace":
        return cls(**{name: np.asarray(array) for name, array in arrays.items()})

    def place(self, vectors: Float[np.ndarray, "sentences width"], documents: Documents) -> Placed:
        own = unit(unit(vectors) - self.mean)
        return Placed(own, own, np.ones(len(own), bool))

    def unfamiliar(
        self, vectors: Float[np.ndarray, "sentences width"], documents: Documents
    ) -> Bool[np.ndarray, " documents"]:
        return np.zeros(len(documents), bool)
