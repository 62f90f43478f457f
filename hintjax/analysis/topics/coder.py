"""All that the analysis may ask of a model that gives sentences topics."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.mentions import Codes
from hintjax.analysis.topics.rules import TopicMap
from hintjax.text.segment import Segments
from hintjax.text.vectors import sums_by, unit

Link = Callable[[Float[np.ndarray, "n outputs"]], Float[np.ndarray, "n outputs"]]


class Coder(NamedTuple):
    """Attributes:
    topics: The trained topics.
    segment: Cuts a text into words and sentences.
    place: What the model makes of the clauses of some texts, and the number of each clause's text.
    link: The predictions that raw scores give.
    """

    topics: TopicMap
    segment: Callable[[str], Segments]
    place: Callable[[Sequence[str]], tuple[Codes, Int[np.ndarray, " sentences"]]]
    link: Link

    def embed(self, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
        """Unit vectors among the topics. Zero for a text in which the model finds nothing to go by."""
        if not any(self.segment(text).words for text in texts):
            return np.zeros((len(texts), self.topics.trained.shape[1]), np.float32)
        sentences, text = self.place(texts)
        return unit(sums_by(text, sentences.vectors, len(texts)))
