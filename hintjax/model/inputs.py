"""A `Batch` from word ids, for a loop that has its own tokenizer."""

from collections.abc import Sequence

import numpy as np

from hintjax.errors import InputError
from hintjax.model.batching.packing import Batch, pack
from hintjax.text.documents import Documents
from hintjax.text.vocabulary import UNKNOWN


def make_batch(documents: Sequence[Sequence[Sequence[int]]], labels: Sequence[int] | None = None) -> Batch:
    """Packs documents, each a list of sentences, each a list of word ids. Id 0 is padding, and 1 the unknown word.

    Sizes other than the number of documents are rounded up to powers of two, so that `jit` compiles few shapes.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> batch.labels.tolist(), batch.slot_word.shape
    ([1, 0], (64, 1))
    """
    if labels is not None and len(labels) != len(documents):
        raise InputError(f"There are {len(documents)} documents and {len(labels)} labels.")
    for number, document in enumerate(documents):
        if any(min(sentence, default=0) < UNKNOWN for sentence in document):
            raise InputError(f"Document {number} has an empty sentence or an id below 1. Leave padding out.")
    return pack(Documents.of_ids(documents), None if labels is None else np.asarray(labels, np.int32), round_up=True)
