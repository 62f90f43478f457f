"""Word pieces, as a pretrained transformer reads them, each tied to one of the user's words."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Int

from hintjax.text.ragged import ranges, starts_of


@dataclasses.dataclass(frozen=True)
class Pieces:
    """The pieces of a run of words. Punctuation travels with the word beside it, but is not `inside` it.

    Attributes:
        counts: How many pieces each word carries.
        marks: The ids that open and close a sequence: [CLS] and [SEP].
    """

    ids: Int[np.ndarray, " pieces"]
    inside: Bool[np.ndarray, " pieces"]
    counts: Int[np.ndarray, " words"]
    marks: Int[np.ndarray, " 2"]

    @classmethod
    def join(cls, parts: Sequence["Pieces"]) -> "Pieces":
        ids, inside, counts = map(np.concatenate, zip(*((p.ids, p.inside, p.counts) for p in parts), strict=True))
        return cls(ids, inside, counts, parts[0].marks)

    @functools.cached_property
    def starts(self) -> Int[np.ndarray, " word_edges"]:
        return starts_of(self.counts)

    def of_words(self, words: Int[np.ndarray, " chosen"]) -> "Pieces":
        own = ranges(self.starts[words], self.counts[words])
        return Pieces(self.ids[own], self.inside[own], self.counts[words], self.marks)
