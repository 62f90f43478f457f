"""The head of the `pretrained` recipe: ridge regressions, weighed by how each does on rows left out.

The paths are the sentence vectors (together, and each encoder's alone), the n-grams, and the likeness of a text to
each class's own name, which knows something of a class before it has any rows. The result is linear in all of them.
Once the topic nodes are trained, their scores are one more path.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from ml_collections import ConfigDict

from hintjax.data.targets import Labels, Target
from hintjax.families.pretrained.blend import Blend, Blended
from hintjax.families.pretrained.ngrams import Terms
from hintjax.families.pretrained.ridge import dense_ridge, sparse_ridge
from hintjax.progress import Bar
from hintjax.text.spool import Spool
from hintjax.training.folds import Folds, deal
from hintjax.training.labels import class_weights, document_weights


class Head(NamedTuple):
    """Raw scores are `vectors @ weights + terms.scores(ngram_weights) + the nodes' scores @ node_map + bias`.

    Attributes:
        left_out: Each row's raw scores with its own label left out of the regressions. Their penalties and the blend
            were tuned on all labels, so these serve to calibrate the head, and never to judge it.
    """

    weights: Float[np.ndarray, "width outputs"]
    ngram_weights: Float[np.ndarray, "features outputs"]
    node_map: Float[np.ndarray, "outputs outputs"]
    bias: Float[np.ndarray, " outputs"]
    left_out: Float[np.ndarray, "rows outputs"]


class Rows(NamedTuple):
    """The labelled documents. Those with one number in `copies` have the same words, and are left out together."""

    vectors: Spool
    terms: Terms | None
    labels: Labels
    copies: Int[np.ndarray, " rows"]


class _Path(NamedTuple):
    weights: Float[np.ndarray, "width outputs"]
    bias: Float[np.ndarray, " outputs"]
    scores: Float[np.ndarray, "texts outputs"]


class ClosedForm:
    """`views` are the columns of each dense path. `priors` are paths whose weights need no labels.

    `nodes` are the topic nodes' scores by row, over the folds that `deal` gives the rows' `copies`.
    """

    def __init__(
        self,
        rows: Rows,
        target: Target,
        views: Sequence[slice],
        priors: Sequence[Float[np.ndarray, "width outputs"]],
        config: ConfigDict,
    ) -> None:
        self._rows, self._target, self._views, self._priors, self._config = rows, target, views, priors, config
        _, self._first, self._text = np.unique(rows.copies, return_index=True, return_inverse=True)
        self._vectors = rows.vectors.only(self._first)
        self._fold = deal(np.arange(len(self._first)), config.seed)
        self.folds = int(self._fold.max()) + 1
        self._by_ngrams = Folds(self._fold, len(target.names), self._ngram_scores)
        self._whole_dense: list[_Path] = []

    def head(self, nodes: Folds | None = None) -> Head:
        """The head that is fitted to every row."""
        dense, (maps, bias, scores) = self._fit(self._target, None, nodes)
        weights = np.sum([path.weights @ own for path, own in zip(dense, maps, strict=False)], 0)
        bias = bias + np.sum([path.bias @ own for path, own in zip(dense, maps, strict=False)], 0)
        ngram_weights = self._whole_ngram_weights @ maps[len(dense)] if self._rows.terms else np.zeros((1, len(bias)))
        parts = weights, ngram_weights, maps[-1] * bool(nodes), bias, scores[self._text]
        return Head(*(np.asarray(part, np.float32) for part in parts))

    def unseen_predictions(self, nodes: Folds | None = None) -> Float[np.ndarray, "rows outputs"]:
        """Each row's, from a head whose weights, penalties, blend and calibration were all made without its fold."""
        labels, fold = self._rows.labels, self._fold[self._text]
        found = np.tile(self._target.prior, (len(labels), 1))
        with Bar("Checking", len(np.unique(fold)), "folds") as bar:
            for number in np.unique(fold).tolist() if fold.any() else ():
                inside = fold != number
                target = self._target.fit(self._target.names, self._target.decode(labels[inside]), "none")
                scores = self._fit(target, number, nodes)[1].scores[self._text]
                if self._config.train.calibrate:
                    target = target.calibrated(target.fit_calibration(scores[inside], labels[inside]))
                found[~inside] = target.link(target.calibrate(scores[~inside]))
                bar.advance()
        return found

    def _fit(self, target: Target, outer: int | None, nodes: Folds | None) -> tuple[list[_Path], Blended]:
        """The dense paths and the blend of all paths, from the labels of every fold but `outer`."""
        wanted, importance = self._taught(target, self._fold != outer)
        blend = Blend(target, wanted, importance)
        dense = self._whole_dense if outer is None else []  # the head is blended before the steps, and again after
        if not dense:
            dense += [self._dense(view, wanted, importance, blend) for view in self._views]
            dense += [_Path(prior, np.zeros(wanted.shape[1]), self._vectors @ prior) for prior in self._priors]
        sparse = [self._by_ngrams.scores(outer)] if self._rows.terms else []
        by_nodes = [nodes.scores(outer)[self._first]] if nodes else []
        return dense, blend.fit([path.scores for path in dense] + sparse + by_nodes, self._fold)

    def _taught(
        self, target: Target, inside: Bool[np.ndarray, " texts"]
    ) -> tuple[Float[np.ndarray, "texts outputs"], Float[np.ndarray, " texts"]]:
        """The mean label and the importance of each text's copies. Both are zero for the texts that are not inside."""
        rows = inside[self._text]
        labels, text = self._rows.labels[rows], self._text[rows]
        weights = np.ones(len(labels))
        if self._config.train.class_weights == "balanced":
            weights = document_weights(target, labels, class_weights(target, labels, "balanced"))
        importance = np.bincount(text, weights, len(inside))
        wanted = np.zeros((len(inside), len(target.names)))
        np.add.at(wanted, text, target.raw_matrix(labels) * (weights / importance[text])[:, None])
        return wanted, importance

    def _dense(self, view: slice, wanted: np.ndarray, importance: np.ndarray, blend: Blend) -> _Path:
        inside, weights = importance > 0, np.zeros((self._vectors.width, wanted.shape[1]))
        if inside.sum() < 2:
            return _Path(weights, np.zeros(wanted.shape[1]), np.zeros_like(wanted))
        weights[view], bias, left_out = dense_ridge(
            self._vectors.only(np.flatnonzero(inside), view), wanted[inside], importance[inside], blend.loss_alone
        )
        scores = np.zeros_like(wanted)
        scores[inside], scores[~inside] = left_out, self._vectors.only(np.flatnonzero(~inside)) @ weights + bias
        return _Path(weights, bias, scores)

    @functools.cached_property
    def _whole_ngram_weights(self) -> Float[np.ndarray, "features outputs"]:
        return self._ngram_weights(np.ones(len(self._fold), bool))

    def _ngram_weights(self, inside: Bool[np.ndarray, " texts"]) -> Float[np.ndarray, "features outputs"]:
        assert self._rows.terms is not None
        terms, (wanted, importance) = self._rows.terms, self._taught(self._target, inside)
        return sparse_ridge(terms.by_document[self._first[inside]], terms.features, wanted[inside], importance[inside])

    def _ngram_scores(
        self, inside: Bool[np.ndarray, " texts"], outside: Bool[np.ndarray, " texts"]
    ) -> Float[np.ndarray, "scored outputs"]:
        assert self._rows.terms is not None
        return self._rows.terms.scores(self._ngram_weights(inside))[self._first[outside]]
