"""All that the analysis may ask of a model that gives sentences topics."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.mentions import SentenceTopics
from hintjax.text.segment import Segments
from hintjax.text.vectors import sums_by, unit

Link = Callable[[Float[np.ndarray, "n outputs"]], Float[np.ndarray, "n outputs"]]


class Coder(NamedTuple):
    """Attributes:
    centres: The trained topics, as unit vectors.
    segment: Cuts a text into words and sentences.
    place: What the model makes of the sentences of some texts, and the number of each sentence's text.
    link: The predictions that raw scores give.
    """

    centres: Float[np.ndarray, "topics width"]
    segment: Callable[[str], Segments]
    place: Callable[[Sequence[str]], tuple[SentenceTopics, Int[np.ndarray, " sentences"]]]
    link: Link

    def embed(self, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
        """Unit vectors among the topics. Zero for a text in which the model finds nothing to go by."""
        if not any(self.segment(text).words for text in texts):
            return np.zeros((len(texts), self.centres.shape[1]), np.float32)
        sentences, text = self.place(texts)
        return unit(sums_by(text, sentences.vectors, len(texts)))
