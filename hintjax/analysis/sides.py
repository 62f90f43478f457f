"""Which sentences praise and which criticise, for a model that has no tone of its own and goes by its labels."""

import numpy as np
from jaxtyping import Float

from hintjax.analysis.mentions import CRITICISM, NEITHER, PRAISE
from hintjax.data.targets import Target

# How far from neutral toward an end of the scale a sentence must be. A model of two classes has no middle answer, and
# puts even "Rome to London." well to one side.
_CLEAR, _CLEAR_OF_TWO = 0.3, 0.6


def goodness(target: Target, predictions: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, " n"]:
    """From 0 for the worst outcome to 1 for the best."""
    assert target.better is not None
    worst, best = (0.0, 1.0) if target.in_shares else sorted(target.better[0] * target.values[end] for end in (0, -1))
    return (predictions @ np.array(target.better) - worst) / (best - worst or 1)


def tones_by_contribution(
    target: Target, contribution: Float[np.ndarray, "sentences outputs"], scores: Float[np.ndarray, "sentences outputs"]
) -> Float[np.ndarray, "sentences 3"]:
    """Each sentence's one tone, as probabilities. `scores` are the raw ones that it would get as a whole document.

    A contribution is measured from the average document, so among angry reviews a bare fact pushes upward. A sentence
    therefore praises only if it pushes upward and, read alone, is also clearly on the better side of the scale.
    """
    tone = np.full(len(scores), NEITHER)
    if target.better is not None:
        alone = goodness(target, target.link(target.calibrate(scores)))
        push, neutral = contribution @ np.array(target.better), _neutral(target)
        clear = _CLEAR_OF_TWO if len(target.names) == 2 else _CLEAR
        tone[(push > 0) & (alone > neutral + clear * (1 - neutral))] = PRAISE
        tone[(push < 0) & (alone < neutral - clear * neutral)] = CRITICISM
    return np.eye(3, dtype=np.float16)[tone]


def _neutral(target: Target) -> float:
    """The middle class. Without one, a model leans toward its average: where most give five stars, three complain."""
    if len(target.names) > 2:
        return 0.5
    return (0.5 + float(goodness(target, np.array([target.prior]))[0])) / 2
