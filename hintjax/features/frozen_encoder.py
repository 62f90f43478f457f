"""Runs one frozen checkpoint over sentences, on all local devices, and pools its states."""

import concurrent.futures
import functools
import math
import os
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

import jax
import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from hintjax.compute.devices import AXIS, on_local_devices
from hintjax.errors import InputError
from hintjax.features.encoder_rows import Placed, batches
from hintjax.features.pretrained import Weights, read_settings
from hintjax.files import Blob
from hintjax.model.frozen import FrozenLayer, LayerParams, freeze
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners, ranges, starts_of

_CPU_SLOTS, _ACCELERATOR_SLOTS = 512, 8192  # in a device's batch; on a CPU, more would fall out of the caches
_CPU_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}  # halves GELU's time where there is AVX-512
_THREADS = min(max(os.cpu_count() or 2, 2), 8)  # batches in flight: one alone leaves cores idle between its products
_programs: dict[Hashable, Callable[..., jax.Array]] = {}
_compiling = threading.Lock()


class EncoderRecord(TypedDict):
    """One encoder, as encoders.json describes it.

    Attributes:
        name: The hub's name for it, or the last part of its folder's path.
        revision: The hub's commit, or a digest of the folder's files.
        folder: Where its files lie among the model's.
        layers: The tapped layers, from 1, in rising order. None is run beyond the last.
        prefix: The text that it reads before each sentence.
        prefix_ids: That text's pieces.
    """

    name: str
    revision: str
    folder: str
    layers: list[int]
    prefix: str
    prefix_ids: list[int]


class Pooled(NamedTuple):
    """Some rows of a result, with the states of each tapped layer side by side, and how many pieces they took."""

    rows: Int[np.ndarray, " rows"]
    vectors: Float[np.ndarray, "rows width"]
    pieces: int


class FrozenEncoder:
    """Reads no weights until it first runs, and then only the layers that it needs."""

    def __init__(self, record: EncoderRecord, files: Mapping[str, Blob], precision: str) -> None:
        self.record, self._precision = record, precision
        self.settings = read_settings(record["name"], files[f"{record['folder']}/config.json"])
        self._weights = Weights(record["name"], files[f"{record['folder']}/model.safetensors"], self.settings)
        self._embedding = self._weights.embedding()
        self.added_pieces = len(record["prefix_ids"]) + 2
        self.width = self.settings.width * len(record["layers"])

    def pool(self, documents: Documents, by_word: bool) -> Iterator[Pooled]:
        """Each sentence's mean state, or each word's share of it, in batches of no particular order."""
        assert documents.pieces is not None
        lengths = np.diff(documents.pieces.starts[documents.sentence_starts]) + self.added_pieces
        if lengths.max(initial=0) > self.settings.positions:
            raise InputError(f"{self.record['name']} reads {self.settings.positions} pieces, not {lengths.max()}.")
        slots = _CPU_SLOTS if jax.default_backend() == "cpu" else _ACCELERATOR_SLOTS
        placed = batches(lengths, jax.local_device_count(), slots)
        threads = concurrent.futures.ThreadPoolExecutor(_THREADS)
        try:
            yield from threads.map(functools.partial(self._pool_batch, self._layers, documents, by_word), placed)
        finally:
            threads.shutdown(cancel_futures=True)

    @functools.cached_property
    def _layers(self) -> list[LayerParams]:
        numbers = range(self.record["layers"][-1])
        return [on_local_devices(freeze(self._weights.layer(number), self._precision)) for number in numbers]

    def _pool_batch(self, layers: list[LayerParams], documents: Documents, by_word: bool, placed: Placed) -> Pooled:
        assert documents.pieces is not None
        first, last = documents.sentence_starts[placed.sequences], documents.sentence_starts[placed.sequences + 1]
        own = documents.pieces.starts[last] - documents.pieces.starts[first]
        lengths = own + self.added_pieces
        is_own = np.zeros(len(placed.slots), bool)
        is_own[ranges(starts_of(lengths)[:-1] + self.added_pieces - 1, own)] = True
        ids = np.empty(len(is_own), np.int64)
        ids[is_own] = documents.pieces.ids[ranges(documents.pieces.starts[first], own)]
        opening, closing = documents.pieces.marks
        ids[~is_own] = np.tile([opening, *self.record["prefix_ids"], closing], len(own))
        states = self._states(layers, ids, lengths, placed)
        if not by_word:
            means = _sums(states, placed.slots, lengths) / lengths[:, None].astype(np.float32)
            return Pooled(placed.sequences, means, int(own.sum()))
        word_counts = last - first
        words, sentence = ranges(first, word_counts), owners(word_counts)
        added = _sums(states, placed.slots[~is_own], lengths - own)
        shares = _sums(states, placed.slots[is_own], documents.pieces.counts[words])
        shares += added[sentence] / word_counts[sentence, None].astype(np.float32)
        return Pooled(words, shares / lengths[sentence, None].astype(np.float32), int(own.sum()))

    def _states(
        self,
        layers: list[LayerParams],
        ids: Int[np.ndarray, " elements"],
        lengths: Int[np.ndarray, " sequences"],
        placed: Placed,
    ) -> Float[np.ndarray, "slots width"]:
        """Each slot's states in the tapped layers, side by side."""
        size = math.prod(placed.shape)
        vectors, sequence = np.zeros((size, self.settings.width), np.float32), np.full(size, -1, np.int32)
        vectors[placed.slots], sequence[placed.slots] = self._embed(ids, lengths), owners(lengths)
        module = FrozenLayer(self.settings.heads, self.settings.epsilon)
        states: Any = vectors.reshape(*placed.shape, -1)
        tapped = []
        for number, params in enumerate(layers, 1):
            states = _layer(module, params, states, sequence.reshape(placed.shape))
            if number in self.record["layers"]:
                tapped.append(states)
        return np.concatenate([np.asarray(states).reshape(size, -1) for states in tapped], axis=1)

    def _embed(
        self, ids: Int[np.ndarray, " elements"], lengths: Int[np.ndarray, " sequences"]
    ) -> Float[np.ndarray, "elements width"]:
        """On the host, so that only the rows in use are ever read from the table."""
        params, position = self._embedding, ranges(np.zeros_like(lengths), lengths)
        vectors = self._weights.pieces[ids].astype(np.float32, copy=False)
        vectors += params["positions"][position]
        vectors += params["segment"]
        vectors -= vectors.mean(1, keepdims=True)
        vectors /= np.sqrt(np.square(vectors).mean(1, keepdims=True) + np.float32(self.settings.epsilon))
        return vectors * params["input_norm"]["scale"] + params["input_norm"]["bias"]


def _sums(
    states: Float[np.ndarray, "slots width"], slots: Int[np.ndarray, " chosen"], counts: Int[np.ndarray, " groups"]
) -> Float[np.ndarray, "groups width"]:
    """The sum of the states in each run of `slots`, added in order."""
    parts = (np.ones(len(slots), np.float32), slots, starts_of(counts))
    return scipy.sparse.csr_array(parts, shape=(len(counts), len(states))) @ states


def _layer(module: FrozenLayer, params: LayerParams, states: Any, sequence: np.ndarray) -> jax.Array:
    """Every layer of every encoder of one architecture runs one program for each shape of batch."""
    kernel, arguments = params["hidden"]["kernel"], ({"params": params}, states, sequence)
    key = module.heads, module.epsilon, kernel.shape, kernel.dtype, sequence.shape
    with _compiling:
        if key not in _programs:
            lowered = jax.pmap(module.apply, AXIS, in_axes=(None, 0, 0), devices=jax.local_devices()).lower(*arguments)
            try:
                _programs[key] = lowered.compile(_CPU_OPTIONS if jax.default_backend() == "cpu" else None)
            except jax.errors.JaxRuntimeError:  # a release without the option
                _programs[key] = lowered.compile()
    return _programs[key](*arguments)
