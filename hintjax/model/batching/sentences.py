"""Batches of sentences that a frozen encoder has already read."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.model.batching.packing import pad, power_of_two, stack
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_LEAST_SENTENCES = 64
_INFERENCE_SENTENCES = 512  # the edges are a dense matrix over a batch's sentences


class SentenceBatch(NamedTuple):
    """Documents for one device.

    Attributes:
        states: Each sentence's vector from the encoders, s.
        attended: Its vector among the topics, r.
        weights: Its share of its document.
        sentence_document: Its document; the number of documents for padding.
        start: Each document's raw scores from the closed form.
        labels: Its class, or 0 where it has none; -1 for padding.
        targets: What its scores should be; NaN where it has no label.
    """

    states: Float[np.ndarray, "*devices sentences width"]
    attended: Float[np.ndarray, "*devices sentences topic_width"]
    has_topic: Bool[np.ndarray, "*devices sentences"]
    weights: Float[np.ndarray, "*devices sentences"]
    sentence_document: Int[np.ndarray, "*devices sentences"]
    start: Float[np.ndarray, "*devices documents outputs"]
    labels: Int[np.ndarray, "*devices documents"]
    targets: Float[np.ndarray, "*devices documents outputs"]


class ReadDocuments(NamedTuple):
    """Any number of documents, with the fields of a `SentenceBatch`."""

    documents: Documents
    states: Float[np.ndarray, "sentences width"]
    attended: Float[np.ndarray, "sentences topic_width"]
    has_topic: Bool[np.ndarray, " sentences"]
    weights: Float[np.ndarray, " sentences"]
    start: Float[np.ndarray, "documents outputs"]
    labels: Int[np.ndarray, " documents"]
    targets: Float[np.ndarray, "documents outputs"]

    def batch(self, chosen: Int[np.ndarray, " chosen"], sentences: int, documents: int) -> SentenceBatch:
        own, starts = self.documents.sentences_of(chosen), self.documents.document_starts
        return SentenceBatch(
            pad(self.states[own], sentences),
            pad(self.attended[own], sentences),
            pad(self.has_topic[own], sentences),
            pad(self.weights[own], sentences),
            pad(owners(starts[chosen + 1] - starts[chosen]), sentences, documents),
            pad(self.start[chosen].astype(np.float32), documents),
            pad(self.labels[chosen], documents, -1),
            pad(self.targets[chosen], documents),
        )

    def in_order(self, chosen: Int[np.ndarray, " chosen"]) -> Iterator[tuple[SentenceBatch, int, int]]:
        """Batches of few shapes, each with its numbers of real sentences and documents. There is at least one."""
        counts = self.documents.sentence_counts[chosen]
        cuts, size = [0], 0
        for index, count in enumerate(np.maximum(counts, 1).tolist()):
            if size and size + count > _INFERENCE_SENTENCES:
                cuts.append(index)
                size = 0
            size += count
        for first, last in itertools.pairwise([*cuts, len(chosen)]):
            size = int(np.maximum(counts[first:last], 1).sum())
            room = _LEAST_SENTENCES if size <= _LEAST_SENTENCES else max(power_of_two(size), _INFERENCE_SENTENCES)
            yield self.batch(chosen[first:last], room, room), int(counts[first:last].sum()), last - first


class SentenceBatches:
    """The batch of any training step. Its documents depend on the seed and the step alone, not on the devices."""

    def __init__(
        self, read: ReadDocuments, chosen: Int[np.ndarray, " chosen"], batch_size: int, seed: int, devices: int
    ) -> None:
        self._read, self._batch_size, self._devices = read, min(batch_size, len(chosen)), devices
        self._counts = read.documents.sentence_counts
        self._epoch = functools.lru_cache(1)(lambda epoch: np.random.default_rng([seed, epoch]).permutation(chosen))
        self._seats = math.ceil(self._batch_size / devices)
        self._usual = math.ceil(1.5 * self._seats * max(self._counts[chosen].mean(), 1))
        self.steps_per_epoch = math.ceil(len(chosen) / self._batch_size)

    def batch(self, step: int, devices: Sequence[int] | None = None) -> SentenceBatch:
        epoch, index = divmod(step, self.steps_per_epoch)
        chosen = self._epoch(epoch)[index * self._batch_size : (index + 1) * self._batch_size]
        shares = [chosen[device :: self._devices] for device in range(self._devices)]
        need = max(int(self._counts[share].sum()) for share in shares)
        room = self._usual * power_of_two(max(math.ceil(need / self._usual), 1))
        own = range(self._devices) if devices is None else devices
        return stack([self._read.batch(shares[device], room, self._seats) for device in own])
