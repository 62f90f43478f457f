"""Index arithmetic for lists of different lengths that lie end to end in one array."""

import numpy as np
from jaxtyping import Bool, Int


def starts_of(lengths: Int[np.ndarray, " n"] | Bool[np.ndarray, " n"]) -> Int[np.ndarray, " n+1"]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Int[np.ndarray, " n"], lengths: Int[np.ndarray, " n"]) -> Int[np.ndarray, " total"]:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = starts_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def owners(lengths: Int[np.ndarray, " n"]) -> Int[np.ndarray, " total"]:
    """For each element, the number of its list."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranks(values: np.ndarray, lengths: Int[np.ndarray, " n"]) -> Int[np.ndarray, " total"]:
    """Each element's place in its own list, from 0 for the largest. Of equals, the earlier comes first."""
    found = np.empty(len(values), np.int64)
    found[np.lexsort((-values, owners(lengths)))] = ranges(np.zeros(len(lengths), np.int64), lengths)
    return found
