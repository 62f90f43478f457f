"""The record of a gradient check, and how near two gradients must be."""

import dataclasses
import math

import numpy as np
from jaxtyping import Float

TOLERANCE, WIDEST_TOLERANCE = 1e-5, 1e-2


@dataclasses.dataclass(frozen=True)
class Check:
    """One gradient beside another way of finding it.

    Attributes:
        equation: The paper's. A term that the paper lacks is part of Eq. 21, the whole objective.
        matrix: The weights that the gradient is with respect to.
        relative_error: The length of the difference over that of the larger gradient. None where one is not finite.
        tolerance: Above `TOLERANCE` only where a term is so much larger than its slope that float64 cannot do better.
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


def rounding(value: float, step: float, directions: int) -> float:
    """The length of the error that float64 leaves in the slopes of a function of this size."""
    return float(4 * np.finfo(np.float64).eps * abs(value) / step * directions**0.5)


def tolerance_for(value: float, slopes: Float[np.ndarray, " directions"]) -> float:
    unavoidable = rounding(value, 1e-3, len(slopes)) / max(float(np.linalg.norm(slopes)), 1e-30)
    return float(np.clip(np.nan_to_num(unavoidable), TOLERANCE, WIDEST_TOLERANCE))
