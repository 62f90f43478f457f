"""Runs a function of the model over documents, on all local devices, and returns its results in document order."""

import collections
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np

from hintjax.model.batching.batches import inference_batches
from hintjax.model.batching.packing import Batch, Layout, lay_out, pack
from hintjax.progress import Bar
from hintjax.text.documents import Documents
from hintjax.training.compute.compilation import exact, tuned
from hintjax.training.compute.devices import AXIS, to_host
from hintjax.training.compute.process import share_of_mappings


class Levels(NamedTuple):
    """Named arrays with one entry for each document, each sentence and each word (in a batch: each slot)."""

    documents: dict[str, Any]
    sentences: dict[str, Any]
    words: dict[str, Any]


BatchFunction = Callable[[Any, Any, Batch], Levels]
"""Of a Flax module, its variables and one device's batch."""


def run(function: BatchFunction, network: Any, variables: Any, documents: Documents) -> Levels:
    """`variables` should be on the devices already (`on_local_devices`), or each batch copies them there."""
    parts: list[Levels] = []
    # A transformer takes seconds a batch, so the caller's own bar, if it has one, stands still for minutes.
    with Bar("Running the encoder", len(documents), "documents", shown=bool(network.settings.transformer)) as bar:
        for results, layouts in _started(_compiled(function, network), variables, documents):
            parts += _unpack(results, layouts)
            bar.advance(sum(len(layout.documents) for layout in layouts))
    if not parts:
        shapes = jax.eval_shape(functools.partial(function, network), variables, pack(documents))
        parts += _unpack(
            jax.tree.map(lambda leaf: np.zeros((1, *leaf.shape), leaf.dtype), shapes), lay_out([documents])
        )
    return jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)


def _started(
    compiled: Callable[[Any, Batch], Levels], variables: Any, documents: Documents
) -> Iterator[tuple[Levels, list[Layout]]]:
    running: collections.deque[tuple[Levels, list[Layout]]] = collections.deque()
    for batch, layouts in inference_batches(documents, jax.local_device_count()):
        running.append((compiled(variables, batch), layouts))
        if len(running) > 1:  # the next batch is packed while this one computes
            yield running.popleft()
    yield from running


def mapped(function: BatchFunction, network: Any) -> Callable[[Any, Batch], Levels]:
    on_one_device = exact(functools.partial(function, network))
    return jax.pmap(on_one_device, AXIS, in_axes=(None, 0), devices=jax.local_devices())


def make_room_for_code() -> None:
    """Drops all compiled code once the process has used half of its memory mappings. What is needed is compiled again.

    A model's code takes thousands of them on a CPU, and JAX keeps it. At the limit, some twenty models on, XLA crashes.
    """
    if share_of_mappings() > 0.5:
        _compiled.cache_clear()
        jax.clear_caches()


@functools.lru_cache(maxsize=16)
def _compiled(function: BatchFunction, network: Any) -> Callable[[Any, Batch], Levels]:
    make_room_for_code()
    return tuned(mapped(function, network), recurrent=not network.settings.transformer)


def _unpack(results: Levels, layouts: list[Layout]) -> list[Levels]:
    documents, sentences, words = to_host(results)
    return [
        Levels(
            {name: values[device, : len(layout.documents)].copy() for name, values in documents.items()},
            {name: values[device, : layout.documents.document_starts[-1]].copy() for name, values in sentences.items()},
            {name: values[device, layout.words.position, layout.words.row] for name, values in words.items()},
        )
        for device, layout in enumerate(layouts)
    ]
