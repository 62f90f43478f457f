"""Files the leaves under a few topics."""

import collections
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.topics.find.library import GENERAL
from hintjax.text.vectors import unit

OTHER = "Other subjects"
_FEWEST, _MOST = 6, 15
_LEAST_SHARE = 0.015
_PART_OF = 0.45  # the cosine at which a subject of the table's own is a part of another
_KIN = 0.3  # and that under which a small topic would be misfiled under its nearest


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
        count: How many are wanted, or None to follow the data.
    """
    by_home = collections.defaultdict(list)
    for leaf, home in enumerate(homes):
        by_home[home or leaf].append(leaf)
    parents = [Parent(homes[leaves[0]], leaves) for leaves in by_home.values()]
    while len(parents) > (count or _FEWEST) and (pair := _part_and_whole(parents, sums)):
        parents = _joined(parents, *pair)
    while len(parents) > (count or _FEWEST):
        sizes = [np.inf if name in (GENERAL, OTHER) else shares[leaves].sum() for name, leaves in parents]
        small = int(np.argmin(sizes))
        if len(parents) <= (count or _MOST) and sizes[small] >= _LEAST_SHARE:
            break
        parents = _filed(parents, small, _cosines(parents, sums)[small])
    while len(parents) < min(count or 0, len(homes)):
        parents = _with_one_more(parents, sums, shares)
    ordered = [Parent(name, sorted(leaves, key=lambda leaf: -shares[leaf])) for name, leaves in parents]
    return sorted(ordered, key=lambda parent: -shares[parent.leaves].sum())


def _cosines(parents: list[Parent], sums: Float[np.ndarray, "leaves width"]) -> Float[np.ndarray, "parents parents"]:
    """-1 from a topic to itself, and to one that is no subject."""
    centres = unit(np.array([sums[leaves].sum(0) for _, leaves in parents]))
    closed = np.eye(len(parents), dtype=bool) | [name in (GENERAL, OTHER) for name, _ in parents]
    return np.where(closed, -1, centres @ centres.T)


def _part_and_whole(parents: list[Parent], sums: Float[np.ndarray, "leaves width"]) -> tuple[int, int] | None:
    cosines = np.where([[name is None] for name, _ in parents], _cosines(parents, sums), -1)
    return divmod(int(cosines.argmax()), len(parents)) if cosines.max() > _PART_OF else None


def _joined(parents: list[Parent], part: int, whole: int) -> list[Parent]:
    others = [parent for number, parent in enumerate(parents) if number not in (part, whole)]
    return [*others, Parent(parents[whole].name, parents[whole].leaves + parents[part].leaves)]


def _filed(parents: list[Parent], small: int, cosines: Float[np.ndarray, " parents"]) -> list[Parent]:
    """A small topic goes under its nearest, or under "Other subjects" where that name would be untrue of it."""
    names = [name for name, _ in parents]
    if cosines.max() > _KIN:
        return _joined(parents, small, int(cosines.argmax()))
    if OTHER in names:
        return _joined(parents, small, names.index(OTHER))
    return _joined([*parents, Parent(OTHER, [])], small, len(parents))


def _with_one_more(
    parents: list[Parent], sums: Float[np.ndarray, "leaves width"], shares: Float[np.ndarray, " leaves"]
) -> list[Parent]:
    """The leaf that its topic stands for worst, by size and distance, becomes a topic."""
    losses = {
        leaf: shares[leaf] * (1 - unit(sums[leaf]) @ unit(sums[leaves].sum(0)))
        for _, leaves in parents
        for leaf in leaves
        if len(leaves) > 1
    }
    freed = max(losses, key=losses.__getitem__)
    rest = [Parent(name, [leaf for leaf in leaves if leaf != freed]) for name, leaves in parents]
    return [*rest, Parent(None, [freed])]
