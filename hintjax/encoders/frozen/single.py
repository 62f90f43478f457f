"""Runs one frozen checkpoint over sentences, on all local devices, and pools its states."""

import concurrent.futures
import functools
import os
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict

import jax
import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Int

from hintjax.encoders.checkpoints import Weights, read_settings
from hintjax.encoders.frozen.rows import Elements, Placed, batches, piece_counts
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.model.frozen.layer import FrozenLayer, LayerParams, first_token_parts, freeze
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners, starts_of
from hintjax.training.compute.devices import AXIS, on_local_devices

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
        first_token: Whether a sentence's vector is its first state. If absent, it is the mean.
        skipped: How many states at the start the mean leaves out.
        normalised: Whether each tapped layer's vector is scaled to unit length.
        positions: The longest sequence that it reads, if that is shorter than its architecture allows.
        by_clause: Whether it reads each clause alone, or whole sentences. A model that cuts no clauses lacks it.
    """

    name: str
    revision: str
    folder: str
    layers: list[int]
    prefix: str
    prefix_ids: list[int]
    first_token: NotRequired[bool]
    skipped: NotRequired[int]
    normalised: NotRequired[bool]
    positions: NotRequired[int]
    by_clause: NotRequired[bool]


class Pooled(NamedTuple):
    """Some rows of a result, with the states of each tapped layer side by side, and how many pieces they took."""

    rows: Int[np.ndarray, " rows"]
    vectors: Float[np.ndarray, "rows width"]
    pieces: int


class _Grouping(NamedTuple):
    """The row of the result that each word's share of its sequence is added to, and what it is multiplied by."""

    rows: Int[np.ndarray, " words"]
    scales: Float[np.ndarray, " words"]


class FrozenEncoder:
    """Reads no weights until it first runs, and then only the layers that it needs."""

    def __init__(self, record: EncoderRecord, files: Mapping[str, Blob], precision: str) -> None:
        self.record, self._precision = record, precision
        self.settings = read_settings(record["name"], files[f"{record['folder']}/config.json"])
        self.weights = Weights(record["name"], files[f"{record['folder']}/model.safetensors"], self.settings)
        if self.weights.pieces.shape[1:] != (self.settings.width,):
            raise InputError(f"The config.json and model.safetensors of {record['name']} are of different models.")
        self.embedding = self.weights.embedding()
        self.module = FrozenLayer(self.settings.heads, self.settings.epsilon)
        self.depth, self.width = record["layers"][-1], self.settings.width * len(record["layers"])
        self.positions = record.get("positions", self.settings.positions)

    def sequences(self, documents: Documents) -> Documents:
        """Returns the documents with what this encoder reads at a time as their sentences."""
        return documents.by_clause() if self.record.get("by_clause") else documents

    def word_shares(self, documents: Documents) -> Float[np.ndarray, " words"]:
        """Returns each word's share of its sentence's pooled states, with an equal part of the marks and the prefix."""
        assert documents.pieces is not None
        lengths = self.sequences(documents).sentence_lengths
        extra = 2 + len(self.record["prefix_ids"]) - self.record.get("skipped", 0)
        sizes = documents.pieces.counts * (not self.record.get("first_token")) + np.repeat(extra / lengths, lengths)
        return sizes / _totals(sizes, documents.sentence_lengths)

    def batches(self, documents: Documents, devices: int) -> Iterator[tuple[Placed, Elements]]:
        documents, prefix = self.sequences(documents), self.record["prefix_ids"]
        lengths = piece_counts(documents) + len(prefix) + 2
        if lengths.max(initial=0) > self.positions:
            raise InputError(f"{self.record['name']} reads {self.positions} pieces, not {lengths.max()}.")
        for placed in batches(lengths, devices, _CPU_SLOTS if jax.default_backend() == "cpu" else _ACCELERATOR_SLOTS):
            elements = Elements.of(documents, placed.sequences, prefix)
            if elements.ids.max() >= len(self.weights.pieces):
                raise InputError(f"The tokenizer.json of {self.record['name']} has pieces that its weights lack.")
            yield placed, elements

    def pool(self, documents: Documents, by_word: bool) -> Iterator[Pooled]:
        """Each clause's vector, or each word's share of its sentence's, in batches of no particular order."""
        sequences, shares = self.sequences(documents), self.word_shares(documents)
        scales = _totals(shares, sequences.sentence_lengths)
        if by_word:
            grouping = _Grouping(np.arange(len(shares)), scales)
        elif len(documents.clause_lengths) > len(sequences.sentence_lengths):
            grouping = _Grouping(owners(documents.clause_lengths), scales / _totals(shares, documents.clause_lengths))
        else:
            grouping = None
        pool_batch = functools.partial(self._pool_batch, self._layers, grouping)
        threads = concurrent.futures.ThreadPoolExecutor(_THREADS)
        try:
            yield from threads.map(pool_batch, self.batches(documents, jax.local_device_count()))
        finally:
            threads.shutdown(cancel_futures=True)

    def is_pooled(self, elements: Elements) -> Bool[np.ndarray, " elements"]:
        """Whether each element's state counts in its sentence's vector."""
        if self.record.get("first_token"):
            return elements.position == 0
        return elements.position >= self.record.get("skipped", 0)

    @functools.cached_property
    def _layers(self) -> list[LayerParams]:
        return [on_local_devices(freeze(self.weights.layer(number), self._precision)) for number in range(self.depth)]

    def _pool_batch(
        self, layers: list[LayerParams], grouping: _Grouping | None, batch: tuple[Placed, Elements]
    ) -> Pooled:
        """With no `grouping`, the rows are the sequences."""
        placed, elements = batch
        is_own, is_pooled = elements.is_own, self.is_pooled(elements)
        if grouping and self.record.get("first_token"):
            states = self._first_token_parts(layers, placed, elements)
        else:
            states = self._states(layers, placed, elements)
            states[placed.slots[~is_pooled]] = 0
        sums = _sums(states, placed.slots, elements.lengths)
        divisors = np.bincount(elements.sequence, is_pooled)[:, None].astype(np.float32)
        if self.record.get("normalised"):
            by_layer = sums.reshape(len(sums), -1, self.settings.width)
            divisors = np.linalg.norm(by_layer, axis=-1).repeat(self.settings.width, axis=1)
        if not grouping:
            return Pooled(placed.sequences, sums / divisors, int(is_own.sum()))
        added = _sums(states, placed.slots[~is_own], np.full(len(sums), len(self.record["prefix_ids"]) + 2))
        added /= elements.word_counts[:, None].astype(np.float32)
        own, sentence = _sums(states, placed.slots[is_own], elements.piece_counts), owners(elements.word_counts)
        by_word = (
            (own + added[sentence]) / divisors[sentence] * grouping.scales[elements.words, None].astype(np.float32)
        )
        rows, counts = np.unique(grouping.rows[elements.words], return_counts=True)
        return Pooled(rows, _sums(by_word, np.argsort(elements.words), counts), int(is_own.sum()))

    def _first_token_parts(
        self, layers: list[LayerParams], placed: Placed, elements: Elements
    ) -> Float[np.ndarray, "slots width"]:
        """Each slot's part of its sequence's first state in the last layer. The first slot has what no other gave."""
        states: Any = placed.spread(self._embed(elements))
        sequence, parts = placed.spread(elements.sequence, -1), np.zeros_like(states)
        for params in layers:
            parts = _parts_program()(self.module, params, states, sequence, parts)
            states = _layer(self.module, params, states, sequence)
        found, first = np.array(parts).reshape(-1, self.width), placed.slots[elements.position == 0]
        found[first] += np.asarray(states).reshape(-1, self.width)[first] - _sums(found, placed.slots, elements.lengths)
        return found

    def _states(
        self, layers: list[LayerParams], placed: Placed, elements: Elements
    ) -> Float[np.ndarray, "slots width"]:
        """Each slot's states in the tapped layers, side by side."""
        states: Any = placed.spread(self._embed(elements))
        sequence, tapped = placed.spread(elements.sequence, -1), []
        for number, params in enumerate(layers, 1):
            states = _layer(self.module, params, states, sequence)
            if number in self.record["layers"]:
                tapped.append(states)
        return np.concatenate([np.asarray(states) for states in tapped], axis=-1).reshape(-1, self.width)

    def _embed(self, elements: Elements) -> Float[np.ndarray, "elements width"]:
        """On the host, so that only the rows in use are ever read from the table."""
        params = self.embedding
        vectors = self.weights.pieces[elements.ids].astype(np.float32, copy=False)
        vectors += params["positions"][elements.position]
        vectors += params["segment"]
        vectors -= vectors.mean(1, keepdims=True)
        vectors /= np.sqrt(np.square(vectors).mean(1, keepdims=True) + np.float32(self.settings.epsilon))
        return vectors * params["input_norm"]["scale"] + params["input_norm"]["bias"]


def _totals(values: Float[np.ndarray, " n"], lengths: Int[np.ndarray, " runs"]) -> Float[np.ndarray, " n"]:
    """For each value, the sum of its run."""
    return np.repeat(np.bincount(owners(lengths), values), lengths)


def _sums(
    states: Float[np.ndarray, "slots width"], slots: Int[np.ndarray, " chosen"], counts: Int[np.ndarray, " groups"]
) -> Float[np.ndarray, "groups width"]:
    """The sum of the states in each run of `slots`, added in order."""
    parts = (np.ones(len(slots), np.float32), slots, starts_of(counts))
    return scipy.sparse.csr_array(parts, shape=(len(counts), len(states))) @ states


@functools.cache
def _parts_program() -> Callable[..., Any]:
    axes = (None, None, 0, 0, 0)
    return jax.pmap(first_token_parts, AXIS, in_axes=axes, static_broadcasted_argnums=0, devices=jax.local_devices())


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
