"""Batches of clauses that a frozen encoder has already read, for copies of a network that train side by side."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.model.batching.packing import pad, power_of_two, stack
from hintjax.text.ragged import owners, ranges, starts_of
from hintjax.text.spool import Spool

_ROUND_TO = 64  # clauses, so that like tables share a compiled step


class Lessons(NamedTuple):
    """What each copy is taught of a batch. The first three fields replace the batch's own.

    Attributes:
        labels: -1, as for padding, where the copy must not see the document.
    """

    labels: Int[np.ndarray, "*devices copies documents"]
    targets: Float[np.ndarray, "*devices copies documents outputs"] | None
    taught: Float[np.ndarray, "*devices copies"]
    class_weights: Float[np.ndarray, "*devices copies outputs"]


class ClauseBatch(NamedTuple):
    """Documents for one device. Its first three fields are those of `ReadClauses`.

    Attributes:
        sentence_document: Each clause's document; the number of documents for padding.
        labels: A document's class, or 0 for other targets; -1 for padding.
        targets: What its scores should be, where labels are not classes.
        taught: How many documents the whole of training has.
    """

    states: Float[np.ndarray, "*devices clauses units"]
    tones: Float[np.ndarray, "*devices clauses 3"]
    log_mixture: Float[np.ndarray, "*devices clauses topics"]
    sentence_document: Int[np.ndarray, "*devices clauses"]
    labels: Int[np.ndarray, "*devices documents"]
    targets: Float[np.ndarray, "*devices documents outputs"] | None
    taught: Float[np.ndarray, "*devices"]
    copies: Lessons | None = None


class ReadClauses(NamedTuple):
    """What is known of some documents' clauses without a label.

    Attributes:
        states: A clause's vector, along the corpus's main directions.
        tones: The logits of praise, criticism and neither.
        log_mixture: The logarithm of z. The last topic stands for none.
        starts: Where each document's clauses start, and where the last one's end.
    """

    states: Float[np.ndarray, "clauses units"] | Spool
    tones: Float[np.ndarray, "clauses 3"]
    log_mixture: Float[np.ndarray, "clauses topics"]
    starts: Int[np.ndarray, " bounds"]

    @property
    def counts(self) -> Int[np.ndarray, " documents"]:
        return np.diff(self.starts)

    def only(self, chosen: Int[np.ndarray, " chosen"]) -> "ReadClauses":
        """Returns these documents. States that are on disk stay there."""
        counts = self.starts[chosen + 1] - self.starts[chosen]
        own = ranges(self.starts[chosen], counts)
        states = self.states.only(own) if isinstance(self.states, Spool) else self.states[own]
        return ReadClauses(states, self.tones[own], self.log_mixture[own], starts_of(counts))

    def batch(self, lessons: Lessons, room: int) -> ClauseBatch:
        """Padded to `room` clauses, and to the documents of `lessons`. Its own labels are the first copy's."""
        document = pad(owners(self.counts), room, lessons.labels.shape[1])
        states, tones, log_mixture = (pad(field[:], room) for field in self[:3])
        targets, taught = None if lessons.targets is None else lessons.targets[0], np.asarray(lessons.taught[0])
        return ClauseBatch(states, tones, log_mixture, document, lessons.labels[0], targets, taught, lessons)


class ClauseBatches:
    """The batch of any training step. Its documents depend on the seed and the step alone, not on the devices.

    `lessons` takes the numbers of some documents, and how many to pad them to.
    """

    def __init__(
        self, read: ReadClauses, lessons: Callable[[np.ndarray, int], Lessons], batch_size: int, seed: int, devices: int
    ) -> None:
        self._read, self._lessons, self._seed, self._devices = read, lessons, seed, devices
        self._counts = read.counts
        self._epoch = functools.lru_cache(1)(self._dealt)
        self._seats = math.ceil(min(batch_size, len(self._counts)) / devices)
        self._usual = _ROUND_TO * math.ceil(1.5 * self._seats * max(self._counts.mean(), 1) / _ROUND_TO)
        self.steps_per_epoch = math.ceil(len(self._counts) / batch_size)

    def _dealt(self, epoch: int) -> list[np.ndarray]:
        """Evenly, since Adam would step as far on a last batch of one document."""
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._counts))
        return np.array_split(order, self.steps_per_epoch)

    def batch(self, step: int, devices: Sequence[int] | None = None) -> ClauseBatch:
        epoch, index = divmod(step, self.steps_per_epoch)
        shares = [self._epoch(epoch)[index][device :: self._devices] for device in range(self._devices)]
        need = max(int(self._counts[share].sum()) for share in shares)
        room = self._usual * power_of_two(max(math.ceil(need / self._usual), 1))
        own = shares if devices is None else [shares[device] for device in devices]
        return stack([self._read.only(share).batch(self._lessons(share, self._seats), room) for share in own])
