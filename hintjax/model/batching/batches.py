"""Chooses the documents of each batch, and its shape from a short ladder, so that few shapes are compiled."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Float, Int

from hintjax.model.batching.packing import (
    Batch,
    Distinct,
    Layout,
    Shape,
    distinct_ids,
    fill,
    lay_out,
    needed_shape,
    pad,
    power_of_two,
    stack,
)
from hintjax.text.documents import Documents
from hintjax.text.segment import ROW_LENGTH

_RUNG = 1.25
_HEADROOM = (1.01, 1.3, 1, 1.15, 1.08, 1.15)  # over the median batch, for each field of Shape
_INFERENCE_SLOTS = 128 * ROW_LENGTH
_SENTENCES_A_ROW = 6


class TrainingBatches:
    """The batch of any training step. Its documents depend on the seed and the step alone, not on the devices."""

    def __init__(
        self,
        documents: Documents,
        labels: Int[np.ndarray, " documents"],
        batch_size: int,
        seed: int,
        devices: int = 1,
        targets: Float[np.ndarray, "documents outputs"] | None = None,
        balance_lengths: bool = True,
    ) -> None:
        self._documents, self._labels, self._lengths = documents, labels, documents.word_counts
        self._batch_size, self._seed, self._devices = min(batch_size, len(documents)), seed, devices
        self._targets, self._balance_lengths = targets, balance_lengths
        self._epoch = functools.lru_cache(2)(self._deal_epoch)
        self.steps_per_epoch = math.ceil(len(documents) / self._batch_size)
        needs = [self._plan(step)[-1] for step in range(min(16, len(documents) // self._batch_size))]
        self._lowest = np.ceil(np.median(needs, axis=0) * _HEADROOM)

    def documents_of(self, step: int) -> Int[np.ndarray, " batch"]:
        """`batch_size` documents, or what is left of them in an epoch's last step."""
        epoch, index = divmod(step, self.steps_per_epoch)
        return self._epoch(epoch)[index * self._batch_size : (index + 1) * self._batch_size]

    def batch(self, step: int, devices: Sequence[int] | None = None) -> Batch:
        """The step's batch for the given devices (all by default). They share `words`, so their gradients line up."""
        shares, layouts, distinct, need = self._plan(step)
        scale = _RUNG ** math.ceil(math.log(max(*(need / self._lowest), 1), _RUNG))
        shape = Shape(*np.ceil(self._lowest * scale).astype(int).tolist())
        shape = shape._replace(documents=math.ceil(self._batch_size / self._devices))
        chosen = range(self._devices) if devices is None else devices
        return stack([self._fill(shares[device], layouts[device], distinct, shape) for device in chosen])

    def _fill(self, share: Int[np.ndarray, " share"], layout: Layout, distinct: Distinct, shape: Shape) -> Batch:
        batch = fill(layout, distinct, self._labels[share], shape)
        if self._targets is None:
            return batch
        return batch._replace(targets=pad(self._targets[share], shape.documents))

    def _deal_epoch(self, epoch: int) -> Int[np.ndarray, " documents"]:
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._lengths))
        if not self._balance_lengths:
            return order
        full = len(order) - len(order) % self._batch_size
        groups = _even_out(order[:full].reshape(-1, self._batch_size), self._lengths)
        np.random.default_rng([self._seed, epoch, 1]).shuffle(groups)
        return np.concatenate([groups.ravel(), order[full:]])

    def _plan(self, step: int) -> tuple[list[np.ndarray], list[Layout], Distinct, Shape]:
        chosen = self.documents_of(step)
        seats = np.concatenate([chosen, np.full(-len(chosen) % self._devices, -1)])
        shares = [group[group >= 0] for group in _even_out(seats.reshape(-1, self._devices).T, self._lengths)]
        layouts = lay_out([self._documents.select(share) for share in shares])
        distinct = distinct_ids(layouts)
        return shares, layouts, distinct, needed_shape(layouts, distinct)


def _even_out(groups: Int[np.ndarray, "groups size"], lengths: np.ndarray) -> Int[np.ndarray, "groups size"]:
    """Swaps documents between the longest and shortest groups until all hold about as many words. -1 is no document."""
    groups = groups.copy()
    pairs = np.arange(len(groups) // 2)
    candidates = min(groups.shape[1], 32)
    for _ in range(8 if len(pairs) else 0):
        groups = np.roll(groups, candidates, axis=1)
        sizes = np.where(groups >= 0, lengths[groups], 0).astype(np.int32)
        totals = sizes.sum(1, dtype=np.int32)
        order = np.argsort(totals, kind="stable")
        light, heavy = order[pairs], order[-1 - pairs]
        gap = totals[heavy] - totals[light]
        moved = sizes[heavy, :candidates, None] - sizes[light, None, :candidates]
        gap_after = np.abs(gap[:, None, None] - 2 * moved).reshape(len(pairs), -1)
        helps = gap_after.min(1) < gap
        give, take = np.divmod(gap_after.argmin(1)[helps], candidates)
        heavy, light = heavy[helps], light[helps]
        groups[heavy, give], groups[light, take] = groups[light, take], groups[heavy, give]
    return groups


def inference_batches(documents: Documents, devices: int) -> Iterator[tuple[Batch, list[Layout]]]:
    """Every document once, in order, packed by a budget of words. A spare device gets an empty layout."""
    groups = list(_cut_by_budget(documents))
    least_slots = _INFERENCE_SLOTS if len(groups) > 1 else 1
    groups += [np.arange(0)] * (-len(groups) % devices)
    for first in range(0, len(groups), devices):
        layouts = lay_out([documents.select(group) for group in groups[first : first + devices]])
        parts = [(layout, distinct_ids([layout])) for layout in layouts]
        need = Shape(*np.max([needed_shape([layout], ids) for layout, ids in parts], axis=0).tolist())
        shape = _inference_shape(need, least_slots)
        yield (
            stack([fill(layout, ids, np.zeros(len(layout.documents), np.int32), shape) for layout, ids in parts]),
            layouts,
        )


def _cut_by_budget(documents: Documents) -> Iterator[Int[np.ndarray, " group"]]:
    first = words = sentences = 0
    sizes = zip(documents.word_counts.tolist(), np.maximum(documents.sentence_counts, 1).tolist(), strict=True)
    for index, (more_words, more_sentences) in enumerate(sizes):
        full = words + more_words > 0.98 * _INFERENCE_SLOTS
        if index > first and (full or sentences + more_sentences > _usual_sentences(_INFERENCE_SLOTS)):
            yield np.arange(first, index)
            first, words, sentences = index, 0, 0
        words, sentences = words + more_words, sentences + more_sentences
    if len(documents):
        yield np.arange(first, len(documents))


def _usual_sentences(slots: int) -> int:
    return min(slots, _INFERENCE_SLOTS) // ROW_LENGTH * _SENTENCES_A_ROW


def _inference_shape(need: Shape, least_slots: int) -> Shape:
    slots = _rung(max(need.slots, least_slots), _INFERENCE_SLOTS)
    sentences, usual = max(need.sentences, need.documents), _usual_sentences(slots)
    sentences = usual if sentences <= usual else power_of_two(sentences)
    few = slots * 3 // 8  # in running text about a third of the words of a full batch are distinct
    words = few if slots >= _INFERENCE_SLOTS and need.words <= few else slots + 2
    piece_slots = _rung(need.piece_slots, _INFERENCE_SLOTS // 2)
    return Shape(slots, sentences, sentences, words, piece_slots, piece_slots)


def _rung(slots: int, full: int) -> int:
    """Two sizes for a text or a few, then `full`, and from there up by a quarter at a time."""
    for rung in (2 * ROW_LENGTH, 16 * ROW_LENGTH):
        if slots <= rung:
            return rung
    return math.ceil(full * _RUNG ** math.ceil(math.log(max(slots / full, 1), _RUNG)))
