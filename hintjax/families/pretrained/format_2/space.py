"""Where release 0.2.0 placed a sentence among its topics.

A sentence's vector loses its names and its tone, and is then replaced by the mean of its neighbours among some
training sentences, the anchors.
"""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.topics.find.names import Names
from hintjax.analysis.topics.find.space import by_document
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vectors import means_of, nearest, sums_by, unit

_NEIGHBOURS, _ANCHORS_A_NEIGHBOUR = 30, 130
_OWN = 0.15
_CONTEXT, _CLEAR, _VAGUE = 0.8, 0.6, 0.3
_COPY = 0.99
_BLOCK = 512


class Placed(NamedTuple):
    """Sentences in the topics' space, as unit vectors.

    Attributes:
        attended: What the autoencoder reads. The trained topic is the one whose row is nearest to it.
        vectors: The sentence by itself, which edits and quotations go by.
        has_topic: False where a sentence fits nowhere.
    """

    attended: Float[np.ndarray, "sentences width"]
    vectors: Float[np.ndarray, "sentences width"]
    has_topic: Bool[np.ndarray, " sentences"]


@dataclasses.dataclass(frozen=True)
class SentenceSpace:
    """The stored arrays, by their names.

    Attributes:
        removed: Orthonormal directions that tell tone, or one common name from another.
        basis, scales: The principal directions of what is left, and how much each counts.
        spare: The direction of the general topic, which no subject shares.
        anchors: Training sentences.
        averaged: Each anchor's place after averaging over its neighbours.
        subjects: The centres of the topics that have a subject.
        verdicts: Those of the small clusters that make up the general topic.
        usual: The least likeness to the anchors of a sentence that has a topic, and of a familiar document.
    """

    name_words: Int[np.ndarray, " names"]
    name_effects: Float[np.ndarray, "names width"]
    mean: Float[np.ndarray, " width"]
    removed: Float[np.ndarray, "removed width"]
    basis: Float[np.ndarray, "reduced width"]
    scales: Float[np.ndarray, " reduced"]
    spare: Float[np.ndarray, " width"]
    anchors: Float[np.ndarray, "anchors width"]
    averaged: Float[np.ndarray, "anchors reduced"]
    subjects: Float[np.ndarray, "subjects reduced"]
    verdicts: Float[np.ndarray, "verdicts reduced"]
    usual: Float[np.ndarray, " 2"]

    def place(self, vectors: Float[np.ndarray, "sentences width"], documents: Documents) -> Placed:
        """Each document by itself. A sentence that is clear keeps its place; a vague one leans on its document."""
        seen = self._look(vectors, documents)
        own = self._reduce(seen)
        neighbours = self._nearest(own)
        places = means_of(neighbours, self.averaged) + _OWN * own
        fit = (own @ self.subjects.T).max(-1)
        is_general = self._are_general(places, own, fit)

        document, weights = owners(documents.sentence_counts), np.sqrt(documents.sentence_lengths)[:, None]
        weighted = (places * weights * ~is_general[:, None]).astype(np.float32)
        others = sums_by(document, weighted, len(documents))[document] - weighted
        leaning = np.clip((_CLEAR - fit) / (_CLEAR - _VAGUE), 0, 1) / np.maximum(
            documents.sentence_counts[document] - 1, 1
        )
        attended = unit(weighted + _CONTEXT * leaning[:, None] * others)

        fits = np.sum(own * self.subjects[(attended @ self.subjects.T).argmax(-1)], -1) >= 0
        has_topic = (is_general | fits) & (self._likeness(seen, neighbours) >= self.usual[0])
        return Placed(np.where(is_general[:, None], self.spare, attended @ self.basis), seen, has_topic)

    def unfamiliar(
        self, vectors: Float[np.ndarray, "sentences width"], documents: Documents
    ) -> Bool[np.ndarray, " documents"]:
        """Whether a document's sentences are further from the anchors than nearly every training document's."""
        seen = self._look(vectors, documents)
        likeness = self._likeness(seen, self._nearest(self._reduce(seen)), copies=True)
        return (by_document(likeness, documents) < self.usual[1]) & (documents.sentence_counts > 0)

    def _look(self, vectors: Float[np.ndarray, "n width"], documents: Documents) -> Float[np.ndarray, "n width"]:
        moved = unit(vectors) - Names(self.name_words, self.name_effects).within(documents) - self.mean
        return unit(moved - moved @ self.removed.T @ self.removed)

    def _reduce(self, seen: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n reduced"]:
        return unit(seen @ self.basis.T * self.scales)

    @functools.cached_property
    def _reduced_anchors(self) -> Float[np.ndarray, "anchors reduced"]:
        return self._reduce(self.anchors)

    def _nearest(self, own: Float[np.ndarray, "sentences reduced"]) -> Int[np.ndarray, "sentences neighbours"]:
        return nearest(own, self._reduced_anchors, _neighbours(len(self.anchors)))

    def _are_general(self, places: np.ndarray, own: np.ndarray, fit: np.ndarray) -> Bool[np.ndarray, " sentences"]:
        """A verdict lies among verdicts, and is itself more like one than like any subject."""
        among = (places @ self.verdicts.T).max(-1, initial=-1) > (places @ self.subjects.T).max(-1)
        return among & ((own @ self.verdicts.T).max(-1, initial=-1) > fit)

    def _likeness(
        self, seen: Float[np.ndarray, "n width"], neighbours: Int[np.ndarray, "n neighbours"], copies: bool = False
    ) -> Float[np.ndarray, " n"]:
        """The mean cosine with the two nearest anchors. Without `copies`, a sentence is not compared with itself."""
        cosines = np.zeros(neighbours.shape, np.float32)
        for start in range(0, len(seen), _BLOCK):
            block = slice(start, start + _BLOCK)
            cosines[block] = (self.anchors[neighbours[block]] @ seen[block, :, None])[..., 0]
        cosines = np.sort(cosines)[:, ::-1]
        if not copies and neighbours.shape[-1] > 2:
            return np.where(cosines[:, 0] > _COPY, cosines[:, 1:3].mean(-1), cosines[:, :2].mean(-1))
        return np.where(cosines[:, 0] > _COPY, 1, cosines[:, :2].mean(-1)).astype(np.float32)


def _neighbours(anchors: int) -> int:
    return min(int(np.clip(anchors // _ANCHORS_A_NEIGHBOUR, 4, _NEIGHBOURS)), -(-anchors // 8))
