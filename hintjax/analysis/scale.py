"""Which end of a scale is the good one, as the tone of the texts shows it."""

import dataclasses
from typing import Literal

import numpy as np
from jaxtyping import Float, Int
from scipy import stats

from hintjax.analysis.mentions import CRITICISM, NEITHER, PRAISE
from hintjax.data.targets import Labels, Target
from hintjax.data.wording import quoted, say
from hintjax.text.vectors import sums_by

End = Literal["high", "low", "none", "unclear"]

_CHANCE = 0.001
_LEAST_CORRELATION = 0.2
_LEAST_OPINION = 0.45  # the share of praise and criticism, below which texts report and do not judge
_LEAST_GAP = 0.2  # between the best and the worst class, in the share of praise and in that of criticism
_MOST_CLASSES = 7


def document_tones(
    tones: Float[np.ndarray, "clauses 3"], document: Int[np.ndarray, " clauses"], documents: int
) -> Float[np.ndarray, "documents 3"]:
    """Returns the mean of each document's clauses' tones, or NaN where it has no clause."""
    counts = np.bincount(document, minlength=documents)
    return sums_by(document, tones, documents) / np.where(counts, counts, np.nan)[:, None]


def ordered_by_tone(target: Target, labels: Labels, tones: Float[np.ndarray, "documents 3"]) -> Target:
    """Returns the target with its good end where the texts put it, or with none if they show that it has none."""
    better = target.better
    if better is None and target.has_one_class:
        better = class_places(tones, labels, len(target.names))
    elif better is not None:
        scores = target.outcome(labels)
        turned = tuple((1 if target.in_shares else 0) - place for place in better)
        better = {"high": better, "unclear": better, "low": turned, "none": None}[good_end(tones, scores)]
    if better != target.better:
        say(f"The texts' tone shows that {_in_words(target, better)}. --order overrules that.")
    return dataclasses.replace(target, better=better)


def _in_words(target: Target, better: tuple[float, ...] | None) -> str:
    if better is None:
        return "no label is better than another, so no topic has a cost"
    if target.in_shares:
        return f"{quoted(target.names[np.argmax(better)])} is best and {quoted(target.names[np.argmin(better)])} worst"
    return f"the {'lowest' if better[0] < 0 else 'highest'} rating is best"


def good_end(tones: Float[np.ndarray, "documents 3"], scores: Float[np.ndarray, " documents"]) -> End:
    """Returns the good end of labels that have an order: ratings, or classes by their names. NaN is no label.

    "unclear" means that the texts cannot tell, so what the names say stands. "none" means that the texts hold few
    opinions and do not follow the labels, so the numbers are codes.
    """
    known = ~np.isnan(scores) & ~np.isnan(tones[:, 0])
    tones, scores = tones[known], scores[known]
    balance = tones[:, PRAISE] - tones[:, CRITICISM]
    if len(scores) < 3 or not np.ptp(scores) or not np.ptp(balance):
        return "unclear"
    correlation, chance = stats.pearsonr(balance, stats.rankdata(scores))
    if chance < _CHANCE and abs(correlation) >= _LEAST_CORRELATION:
        return "high" if correlation > 0 else "low"
    return "none" if 1 - tones[:, NEITHER].mean() < _LEAST_OPINION else "unclear"


def class_places(
    tones: Float[np.ndarray, "documents 3"], labels: Int[np.ndarray, " documents"], classes: int
) -> tuple[float, ...] | None:
    """Returns places from 0 for the worst to 1 for the best, for classes whose names show no order. -1 is no label.

    None means that they have no good end. One end must have more praise, and the other more criticism: intents such
    as "card not working" and "opening hours" differ in criticism alone.
    """
    known = (labels >= 0) & ~np.isnan(tones[:, 0])
    tones, labels = tones[known], labels[known]
    counts = np.bincount(labels, minlength=classes)
    if not 2 <= classes <= _MOST_CLASSES or not counts.all() or 1 - tones[:, NEITHER].mean() < _LEAST_OPINION:
        return None
    means = sums_by(labels, tones, classes) / counts[:, None]
    places = np.argsort(np.argsort(means[:, PRAISE] - means[:, CRITICISM])) / (classes - 1)
    gap = means[places.argmax()] - means[places.argmin()]
    is_ordered = min(gap[PRAISE], -gap[CRITICISM]) >= _LEAST_GAP and good_end(tones, places[labels]) == "high"
    return tuple(places.tolist()) if is_ordered else None
