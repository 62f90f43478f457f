"""The space in which the `pretrained` recipe's topics lie, and the clusters that they start from.

A sentence's vector loses its names and its tone, and is then replaced by the mean of its neighbours among some
training sentences, the anchors. docs/topics.md gives the reason for each step.
"""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.topics.find.lens import Lens
from hintjax.analysis.topics.find.merging import merged, small_clusters, usual_count
from hintjax.analysis.topics.find.names import Embed, find_names, written_as_names
from hintjax.analysis.topics.find.probes import TONES, VERDICTS
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vectors import means_of, nearest, nearest_mean, sums_by, unit
from hintjax.text.vocabulary import Vocabulary

_SAMPLE_WORDS, _ANCHORS = 400_000, 6_000
_NEIGHBOURS, _ANCHORS_A_NEIGHBOUR, _AVERAGINGS = 30, 130, 6
_OWN = 0.15
_CONTEXT, _CLEAR, _VAGUE = 0.8, 0.6, 0.3
_VERDICT = 0.31
_LEAST_FIT = 0.0
_RAREST, _MARGIN = 0.02, 0.1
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
class TopicSpace:
    """Its `centres` are the subjects and then, if the text has any bare verdicts, the general topic.

    Attributes:
        anchors: Training sentences, as the lens sees them.
        averaged: Each anchor's place after averaging over its neighbours.
        subjects: The centres of the topics that have a subject.
        verdicts: Those of the small clusters that make up the general topic.
        usual: The least likeness to the anchors of a sentence that has a topic, and of a familiar document.
    """

    lens: Lens
    anchors: Float[np.ndarray, "anchors width"]
    averaged: Float[np.ndarray, "anchors reduced"]
    subjects: Float[np.ndarray, "subjects reduced"]
    verdicts: Float[np.ndarray, "verdicts reduced"]
    usual: Float[np.ndarray, " 2"]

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
        embed: Embed,
        texts: Sequence[str] = (),
    ) -> "TopicSpace":
        """From a sample of bounded size.

        Args:
            vectors: The topic encoder's, as `embed` gives them for any texts.
            labels: NaN where a document has none.
            columns: The table's other columns. Like `texts`, they only help to tell which words are names.
            count: The number of topics, or None for one that follows the data.
        """
        chosen = documents.sample_indices(_SAMPLE_WORDS, seed)
        vectors, documents = unit(vectors[documents.sentences_of(chosen)]), documents.select(chosen)
        candidates = written_as_names([texts[number] for number in chosen] if texts else (), columns)
        names = find_names(vectors, documents, vocabulary, candidates, embed)
        probes = unit(embed([*VERDICTS, *(sentence for forms in TONES for sentence in forms)]))
        verdicts, tones = probes[: len(VERDICTS)], probes[len(VERDICTS) :].reshape(len(TONES), 3, -1)
        lens = Lens.of(vectors, documents, names, tones, labels[chosen][owners(documents.sentence_counts)])

        distinct = np.sort(np.unique(documents.as_sentences().copies(), return_index=True)[1])
        rows = np.sort(np.random.default_rng(seed).permutation(distinct)[:_ANCHORS])
        anchors = lens.look(vectors, documents)[rows]
        averaged = lens.reduce(anchors)
        neighbours = nearest(averaged, averaged, _neighbours(len(rows)))
        for _ in range(_AVERAGINGS):
            averaged = means_of(neighbours, averaged)

        points, wanted = unit(averaged + _OWN * lens.reduce(anchors)), count or usual_count(len(distinct))
        cluster = small_clusters(points, wanted, seed)
        is_verdict = _are_verdicts((vectors - lens.names.within(documents))[rows], cluster, verdicts, tones)
        is_verdict &= 1 < wanted <= np.sum(~is_verdict) + 1
        plain = ~is_verdict[cluster]
        subjects = merged(points[plain], cluster[plain], wanted - int(is_verdict.any()), join_alike=not count)
        general = unit(sums_by(cluster, points, len(is_verdict)))[is_verdict]
        space = cls(lens, anchors, averaged, subjects, general, np.full(2, -1, np.float32))
        can_tell_usual = _neighbours(len(rows)) > 2  # from two neighbours besides the sentence itself
        return space._calibrated(vectors, documents) if can_tell_usual else space

    def arrays(self) -> dict[str, np.ndarray]:
        own = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)[1:]}
        return own | self.lens.arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "TopicSpace":
        own = (np.asarray(arrays[field.name]) for field in dataclasses.fields(cls)[1:])
        return cls(Lens.from_arrays(arrays), *own)

    @property
    def centres(self) -> Float[np.ndarray, "topics width"]:
        """The general topic has a direction of its own, which no subject shares."""
        return np.concatenate([self.subjects @ self.lens.basis, self.lens.spare[None][: len(self.verdicts)]])

    def place(self, vectors: Float[np.ndarray, "sentences width"], documents: Documents) -> Placed:
        """Each document by itself. A sentence that is clear keeps its place; a vague one leans on its document."""
        seen = self.lens.look(vectors, documents)
        own = self.lens.reduce(seen)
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

        fits = np.sum(own * self.subjects[(attended @ self.subjects.T).argmax(-1)], -1) >= _LEAST_FIT
        has_topic = (is_general | fits) & (self._likeness(seen, neighbours) >= self.usual[0])
        return Placed(np.where(is_general[:, None], self.lens.spare, attended @ self.lens.basis), seen, has_topic)

    def unfamiliar(
        self, vectors: Float[np.ndarray, "sentences width"], documents: Documents
    ) -> Bool[np.ndarray, " documents"]:
        """Whether a document's sentences are further from the anchors than nearly every training document's."""
        seen = self.lens.look(vectors, documents)
        likeness = self._likeness(seen, self._nearest(self.lens.reduce(seen)), copies=True)
        return (_by_document(likeness, documents) < self.usual[1]) & (documents.sentence_counts > 0)

    @functools.cached_property
    def _reduced_anchors(self) -> Float[np.ndarray, "anchors reduced"]:
        return self.lens.reduce(self.anchors)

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

    def _calibrated(self, vectors: Float[np.ndarray, "sentences width"], documents: Documents) -> "TopicSpace":
        chosen = documents.sample_indices(_SAMPLE_WORDS // 4, 0)
        some = documents.select(chosen[documents.sentence_counts[chosen] > 0])
        seen = self.lens.look(vectors[documents.sentences_of(chosen)], some)
        likeness = self._likeness(seen, self._nearest(self.lens.reduce(seen)))
        both = likeness, _by_document(likeness, some)
        usual = [min(np.quantile(values, _RAREST), np.median(values) - _MARGIN) for values in both]
        return dataclasses.replace(self, usual=np.array(usual, np.float32))


def _neighbours(anchors: int) -> int:
    return min(int(np.clip(anchors // _ANCHORS_A_NEIGHBOUR, 4, _NEIGHBOURS)), -(-anchors // 8))


def _by_document(values: Float[np.ndarray, " sentences"], documents: Documents) -> Float[np.ndarray, " documents"]:
    """The mean over words."""
    sums = np.bincount(owners(documents.sentence_counts), values * documents.sentence_lengths, len(documents))
    return sums / np.maximum(documents.word_counts, 1)


def _are_verdicts(
    vectors: Float[np.ndarray, "n width"],
    cluster: Int[np.ndarray, " n"],
    verdicts: Float[np.ndarray, "verdicts width"],
    tones: Float[np.ndarray, "tones 3 width"],
) -> Bool[np.ndarray, " clusters"]:
    """Whether each cluster is like the bare verdicts, and more so than like verdicts on a subject."""
    common = unit(vectors.mean(0))

    def distinctive(some: np.ndarray) -> np.ndarray:
        return unit(some - np.outer(some @ common, common))

    centres = unit(sums_by(cluster, distinctive(vectors), cluster.max() + 1))
    on_subjects = nearest_mean(centres, distinctive(tones[:, :2].reshape(-1, len(common))))
    return nearest_mean(centres, distinctive(verdicts)) > np.maximum(on_subjects, _VERDICT)
