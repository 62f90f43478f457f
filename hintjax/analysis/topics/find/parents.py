"""Files the leaves under a few topics."""

import collections
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.topics.find.library import GENERAL
from hintjax.text.vectors import unit

OTHER = "Other subjects"
PART_OF = 0.45
"""The cosine at which one subject can be filed under another without making that one's name untrue."""

_FEWEST, _MOST = 6, 15
_LEAST_SHARE = 0.012
_SIBLINGS = 0.8  # what it costs to join leaves that the library has together, beside others that are as far apart


class Parent(NamedTuple):
    """`name` is None for one that the library does not have."""

    name: str | None
    leaves: list[int]


def group(
    homes: list[str | None],
    sums: Float[np.ndarray, "leaves width"],
    shares: Float[np.ndarray, " leaves"],
    count: int | None,
) -> list[Parent]:
    """Returns the topics, and their leaves, the largest first.

    Args:
        homes: Each leaf's parent in the library, if it has one.
        sums: Of each leaf's clauses, measured from the mean of all.
        count: How many are wanted, or None to follow the library and the data.
    """
    parents = _as_many_as(count, homes, sums, shares) if count else _by_home(homes, sums, shares)
    ordered = [Parent(name, sorted(leaves, key=lambda leaf: -shares[leaf])) for name, leaves in parents]
    return sorted(ordered, key=lambda parent: -shares[parent.leaves].sum())


def _by_home(
    homes: list[str | None], sums: Float[np.ndarray, "leaves width"], shares: Float[np.ndarray, " leaves"]
) -> list[Parent]:
    by_home = collections.defaultdict(list)
    for leaf, home in enumerate(homes):
        by_home[home or leaf].append(leaf)
    parents = [Parent(homes[leaves[0]], leaves) for leaves in by_home.values()]
    while len(parents) > _FEWEST:
        cosines = np.where([[name is None] for name, _ in parents], _cosines(parents, sums), -1)
        if cosines.max() <= PART_OF:
            break
        parents = _joined(parents, *divmod(int(cosines.argmax()), len(parents)))
    while len(parents) > _FEWEST:
        sizes = [np.inf if name in (GENERAL, OTHER) else shares[leaves].sum() for name, leaves in parents]
        small = int(np.argmin(sizes))
        if len(parents) <= _MOST and sizes[small] >= _LEAST_SHARE:
            break
        parents = _filed(parents, small, _cosines(parents, sums)[small])
    return parents


def _as_many_as(
    count: int, homes: list[str | None], sums: Float[np.ndarray, "leaves width"], shares: Float[np.ndarray, " leaves"]
) -> list[Parent]:
    """By Ward's criterion. A topic has the library's name if most of it is that subject, and no larger topic is."""
    parents = [Parent(home, [leaf]) for leaf, home in enumerate(homes)]
    while len(parents) > count:
        sizes, names = np.array([shares[leaves].sum() for _, leaves in parents]), [name for name, _ in parents]
        costs = np.outer(sizes, sizes) / np.add.outer(sizes, sizes) * (1 - _cosines(parents, sums))
        costs *= np.where([[bool(name) and name == other for other in names] for name in names], _SIBLINGS, 1)
        is_general = np.array([name == GENERAL for name in names])
        costs += np.add.outer(is_general, is_general) + np.diag(np.full(len(parents), np.inf))
        pair = divmod(int(costs.argmin()), len(parents))
        parents = _joined(parents, *sorted(pair, key=lambda one: (not is_general[one], sizes[one])))
    named: list[Parent] = []
    for name, leaves in sorted(parents, key=lambda parent: -shares[parent.leaves].sum()):
        is_mostly = shares[[leaf for leaf in leaves if homes[leaf] == name]].sum() > shares[leaves].sum() / 2
        named.append(Parent(name if is_mostly and name not in [one.name for one in named] else None, leaves))
    return named


def _cosines(parents: list[Parent], sums: Float[np.ndarray, "leaves width"]) -> Float[np.ndarray, "parents parents"]:
    """-1 from a topic to itself, and to one that is no subject."""
    centres = unit(np.array([sums[leaves].sum(0) for _, leaves in parents]))
    closed = np.eye(len(parents), dtype=bool) | [name in (GENERAL, OTHER) for name, _ in parents]
    return np.where(closed, -1, centres @ centres.T)


def _joined(parents: list[Parent], part: int, whole: int) -> list[Parent]:
    others = [parent for number, parent in enumerate(parents) if number not in (part, whole)]
    return [*others, Parent(parents[whole].name, parents[whole].leaves + parents[part].leaves)]


def _filed(parents: list[Parent], small: int, cosines: Float[np.ndarray, " parents"]) -> list[Parent]:
    """A small topic goes under its nearest, or under "Other subjects" where that name would be untrue of it."""
    names = [name for name, _ in parents]
    if cosines.max() > PART_OF:
        return _joined(parents, small, int(cosines.argmax()))
    if OTHER in names:
        return _joined(parents, small, names.index(OTHER))
    return _joined([*parents, Parent(OTHER, [])], small, len(parents))
