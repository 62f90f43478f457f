"""Chooses the documents of each batch, and its shape from a short ladder, so that few shapes are compiled."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Int

from hintjax.data.packing import Batch, Layout, Shape, distinct_words, fill, lay_out, needed_shape, stack
from hintjax.text.documents import Documents
from hintjax.text.segment import ROW_LENGTH

_RUNG = 1.25
_INFERENCE_ROWS = 128
_SENTENCES_A_ROW = 6


class TrainingBatches:
    """The batch of any training step. Its documents depend on the seed and the step alone, not on the devices."""

    def __init__(
        self, documents: Documents, labels: Int[np.ndarray, " documents"], batch_size: int, seed: int, devices: int = 1
    ) -> None:
        self._documents, self._labels, self._lengths = documents, labels, documents.word_counts
        self._batch_size, self._seed, self._devices = min(batch_size, len(documents)), seed, devices
        self._epoch = functools.lru_cache(2)(self._deal_epoch)
        self.steps_per_epoch = math.ceil(len(documents) / self._batch_size)
        needs = [self._plan(step)[-1] for step in range(min(16, len(documents) // self._batch_size))]
        rows, sentences, _, words = np.median(needs, axis=0) * [1.01, 1.3, 1, 1.15]
        documents_each = math.ceil(self._batch_size / devices)
        self._lowest = Shape(math.ceil(rows), math.ceil(sentences), documents_each, math.ceil(words))

    def documents_of(self, step: int) -> Int[np.ndarray, " batch"]:
        """`batch_size` documents, or what is left of them in an epoch's last step."""
        epoch, index = divmod(step, self.steps_per_epoch)
        return self._epoch(epoch)[index * self._batch_size : (index + 1) * self._batch_size]

    def batch(self, step: int, devices: Sequence[int] | None = None) -> Batch:
        """The step's batch for the given devices (all by default). They share `words`, so their gradients line up."""
        shares, layouts, words, need = self._plan(step)
        low = self._lowest
        excess = max(need.rows / low.rows, need.sentences / low.sentences, need.words / low.words, 1)
        scale = _RUNG ** math.ceil(math.log(excess, _RUNG))
        rows, sentences, _, distinct = (math.ceil(size * scale) for size in low)
        shape = Shape(rows, sentences, low.documents, distinct)
        chosen = range(self._devices) if devices is None else devices
        return stack([fill(layouts[device], words, self._labels[shares[device]], shape) for device in chosen])

    def _deal_epoch(self, epoch: int) -> Int[np.ndarray, " documents"]:
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._lengths))
        full = len(order) - len(order) % self._batch_size
        groups = _even_out(order[:full].reshape(-1, self._batch_size), self._lengths)
        np.random.default_rng([self._seed, epoch, 1]).shuffle(groups)
        return np.concatenate([groups.ravel(), order[full:]])

    def _plan(self, step: int) -> tuple[list[np.ndarray], list[Layout], np.ndarray, Shape]:
        chosen = self.documents_of(step)
        seats = np.concatenate([chosen, np.full(-len(chosen) % self._devices, -1)])
        shares = [group[group >= 0] for group in _even_out(seats.reshape(-1, self._devices).T, self._lengths)]
        layouts = [lay_out(self._documents.select(share)) for share in shares]
        words = distinct_words(*layouts)
        return shares, layouts, words, needed_shape(layouts, len(words))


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
    least_rows = _INFERENCE_ROWS if len(groups) > 1 else 2
    groups += [np.arange(0)] * (-len(groups) % devices)
    for first in range(0, len(groups), devices):
        layouts = [lay_out(documents.select(group)) for group in groups[first : first + devices]]
        words = [distinct_words(layout) for layout in layouts]
        shape = _inference_shape(needed_shape(layouts, max(map(len, words))), least_rows)
        parts = zip(layouts, words, strict=True)
        yield stack([fill(layout, ids, np.zeros(len(layout.documents)), shape) for layout, ids in parts]), layouts


def _cut_by_budget(documents: Documents) -> Iterator[Int[np.ndarray, " group"]]:
    first = words = sentences = 0
    sizes = zip(documents.word_counts.tolist(), np.maximum(documents.sentence_counts, 1).tolist(), strict=True)
    for index, (more_words, more_sentences) in enumerate(sizes):
        full = words + more_words > 0.98 * _INFERENCE_ROWS * ROW_LENGTH
        if index > first and (full or sentences + more_sentences > _INFERENCE_ROWS * _SENTENCES_A_ROW):
            yield np.arange(first, index)
            first, words, sentences = index, 0, 0
        words, sentences = words + more_words, sentences + more_sentences
    if len(documents):
        yield np.arange(first, len(documents))


def _inference_shape(need: Shape, least_rows: int) -> Shape:
    rows = max(need.rows, least_rows)
    rows = next((rung for rung in (2, 16, _INFERENCE_ROWS) if rung >= rows), _power_of_two(rows))
    sentences = max(need.sentences, need.documents)
    usual = min(rows, _INFERENCE_ROWS) * _SENTENCES_A_ROW
    sentences = usual if sentences <= usual else _power_of_two(sentences)
    # In running text about a third of the words of a full batch are distinct.
    few = rows * ROW_LENGTH * 3 // 8
    words = few if rows >= _INFERENCE_ROWS and need.words <= few else rows * ROW_LENGTH + 2
    return Shape(rows, sentences, sentences, words)


def _power_of_two(size: int) -> int:
    return 1 << (size - 1).bit_length()
