"""The Net Promoter Score: the share who answer 9 or 10, less the share who answer 0 to 6."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from hintjax.data.records import Label
from hintjax.data.targets.protocol import Labels, Outcome, Scores
from hintjax.data.targets.rating import Rating

COLUMN = "NPS group"
_GROUPS, _POINTS, _TOPS = ("detractor", "passive", "promoter"), (-100.0, 0.0, 100.0), (6.0, 8.0, 10.0)


def group_of(label: Label) -> str | None:
    return _GROUPS[np.searchsorted(_TOPS[:-1], label)] if isinstance(label, int | float) else None


@dataclasses.dataclass(frozen=True)
class Nps(Rating):
    """Labels are answers from 0 to 10. Predictions, contributions and errors are in NPS points, from -100 to 100."""

    kind = "nps"
    prior_in_words = "it gets the NPS of those who wrote in training"
    calibration_loss = "linear"  # the mean of the predictions is then an NPS

    @classmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        points: list[Label] = [_POINTS[_GROUPS.index(group)] for group in filter(None, map(group_of, labels))]
        return dataclasses.replace(super().fit(names, points, order), values=_POINTS)

    def matrix(self, labels: Labels) -> Scores:
        return np.where(np.isnan(labels), np.nan, np.take(_POINTS, np.searchsorted(_TOPS[:-1], labels)))

    def decide(self, predictions: Scores) -> Labels:
        """The highest answer of the nearest group: 6, 8 or 10."""
        return np.take(_TOPS, np.searchsorted((-50, 50), predictions))

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        return [one | {"label": str(group_of(one["label"]))} for one in super().outcomes(predictions)]
