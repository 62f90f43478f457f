"""The copies of the topic nodes that one run trains side by side, so that no row is judged by a copy that saw it.

The first sees every row, and is the model. Each of the others lacks one fold or two, as `Folds` needs.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int
from ml_collections import ConfigDict

from hintjax.data.targets import Labels, Target
from hintjax.families.pretrained.nodes import Nodes
from hintjax.model.batching.clauses import Lessons, ReadClauses
from hintjax.model.batching.packing import pad
from hintjax.training.folds import Folds
from hintjax.training.labels import class_weights, for_batches


def lacking_folds(folds: int) -> Bool[np.ndarray, "copies folds"]:
    """For each copy, the folds that it must not see. Copy `k + 1` lacks fold `k` alone."""
    chosen = [some for size in range(3) for some in itertools.combinations(range(folds), size)]
    return np.array([[fold in some for fold in range(folds)] for some in chosen])


class Copies:
    """`read`, `labels` and `fold` are those of the labelled rows.

    Even a rating's mean and spread, and the weights of classes, come from the rows that a copy sees.
    """

    def __init__(
        self,
        read: ReadClauses,
        labels: Labels,
        fold: Int[np.ndarray, " rows"],
        lacking: Bool[np.ndarray, "copies folds"],
        target: Target,
        config: ConfigDict,
    ) -> None:
        self.read, self._labels, self._fold, self._lacking, self._target = read, labels, fold, lacking, target
        self._sees = ~lacking[:, fold]
        self._targets = [
            target.fit(target.names, target.decode(labels[own]), "none") if own.any() else target for own in self._sees
        ]
        self._weights = np.stack([class_weights(target, labels[own], config.train.class_weights) for own in self._sees])
        self._taught = np.maximum(self._sees.sum(1), 1).astype(np.float32)

    def lessons(self, chosen: Int[np.ndarray, " chosen"], seats: int) -> Lessons:
        """Nothing is left in them of a label that a copy must not see."""
        sees, labels, targets = self._sees[:, chosen].T, self._labels[chosen], None
        if not self._target.has_one_class:
            wanted = np.stack([np.asarray(for_batches(target, labels)[1]) for target in self._targets], 1)
            targets = pad(wanted * sees[..., None], seats).swapaxes(0, 1)
        classes = np.where(sees, for_batches(self._target, labels)[0][:, None], -1)
        return Lessons(pad(classes, seats, -1).T, targets, self._taught, self._weights)

    def folds(self, scores: Callable[[int, np.ndarray], np.ndarray]) -> Folds:
        """The rows' scores by the copies that have not seen them. `scores` takes a copy's number and some rows'."""

        def scorer(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
            copy = int(np.flatnonzero((self._sees == inside).all(1))[0])
            return scores(copy, np.flatnonzero(outside))

        return Folds(self._fold, len(self._target.names), scorer)


def unseen_scores(
    params: Any, read: ReadClauses, fold: Int[np.ndarray, " documents"]
) -> Float[np.ndarray, "documents outputs"]:
    """Each document's, by the copy that lacks its fold alone. One that no copy learns from has the fold -1."""
    found = np.zeros((len(fold), params["bias"].shape[-1]))
    for number in np.unique(fold).tolist():
        found[fold == number] = Nodes.of(params, number + 1).scores(read.only(np.flatnonzero(fold == number)))
    return found
