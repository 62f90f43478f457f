"""The record of a gradient check, and how near two gradients must be."""

import dataclasses
import itertools
import math
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float

TOLERANCE = 1e-5
_Slopes = Float[np.ndarray, " directions"]


@dataclasses.dataclass(frozen=True)
class Check:
    """One gradient beside another way of finding it.

    Attributes:
        equation: The paper's. A term that the paper lacks is part of Eq. 21, the whole objective.
        matrix: The weights that the gradient is with respect to.
        relative_error: The length of the difference over that of the larger gradient. None where one is not finite.
        tolerance: Above `TOLERANCE` only where the slope is so slight that differences in float64 cannot do better.
    """

    equation: int
    term: str
    matrix: str
    against: str
    gradient_norm: float | None
    relative_error: float | None
    tolerance: float
    passed: bool

    @classmethod
    def of(
        cls,
        equation: int,
        term: str,
        matrix: str,
        against: str,
        norm: float,
        error: float,
        tolerance: float = TOLERANCE,
    ) -> "Check":
        finite = (float(value) if math.isfinite(value) else None for value in (norm, error))
        return cls(equation, term, matrix, against, next(finite), next(finite), tolerance, bool(error <= tolerance))


def relative(first: Float[np.ndarray, "*shape"], second: Float[np.ndarray, "*shape"]) -> float:
    return float(np.linalg.norm(first - second) / np.max([np.linalg.norm(first), np.linalg.norm(second), 1e-300]))


def agreement(claimed: _Slopes, measured: Mapping[float, _Slopes], value: float) -> tuple[float, float]:
    """The relative error of `claimed` beside the differences at each step size, and the tolerance for it.

    No one step suits all terms: a small one is lost in rounding, and a large one misses the curvature. A wrong
    gradient agrees at none, so the best counts. It need be no nearer than the two most alike are to each other.
    """
    size = min(measured, key=lambda size: np.nan_to_num(np.linalg.norm(claimed - measured[size]), nan=np.inf))
    error, doubts = relative(claimed, measured[size]), []
    for small, large in itertools.pairwise(sorted(measured)):
        rounding = np.finfo(np.float64).eps * abs(value) / small * len(claimed) ** 0.5
        doubts.append(np.linalg.norm(measured[small] - measured[large]) + rounding)
    if not error > TOLERANCE or not doubts or not np.isfinite(doubts).any():
        return error, TOLERANCE
    length = max(np.linalg.norm(claimed), np.linalg.norm(measured[size]))
    return error, float(np.clip(3 * np.nanmin(doubts) / length, TOLERANCE, 2))
