"""Which sentences praise and which criticise, where outcomes have an order."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.mentions import Mentions
from hintjax.data.targets import Target

# How far from neutral toward an end of the scale a sentence must be. A model of two classes has no middle answer, and
# puts even "Rome to London." well to one side.
_CLEAR, _CLEAR_OF_TWO = 0.3, 0.6


def goodness(target: Target, predictions: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, " n"]:
    """From 0 for the worst outcome to 1 for the best."""
    assert target.better is not None
    worst, best = (0.0, 1.0) if target.in_shares else (target.values[0], target.values[-1])
    return (predictions @ np.array(target.better) - worst) / (best - worst or 1)


def pushes(mentions: Mentions) -> Float[np.ndarray, " sentences"]:
    """Each sentence's contribution toward the better outcome. It is in scores, which never saturate."""
    assert mentions.target.better is not None
    return mentions.contribution @ np.array(mentions.target.better)


def tones(mentions: Mentions) -> Int[np.ndarray, " sentences"]:
    """1 for praise, -1 for criticism, and 0 for neither, or where outcomes have no order.

    A contribution is measured from the average document, so among angry reviews a bare fact pushes upward. A sentence
    therefore praises only if it pushes upward and, read alone, is also clearly on the better side of the scale.
    """
    target = mentions.target
    if target.better is None:
        return np.zeros(len(mentions.topic), np.int64)
    alone = goodness(target, target.link(target.calibrate(mentions.trained.scores)))
    push, neutral = pushes(mentions), _neutral(target)
    clear = _CLEAR_OF_TWO if len(target.names) == 2 else _CLEAR
    praise = (push > 0) & (alone > neutral + clear * (1 - neutral))
    criticism = (push < 0) & (alone < neutral - clear * neutral)
    return praise.astype(np.int64) - criticism


def _neutral(target: Target) -> float:
    """The middle class. Without one, a model leans toward its average: where most give five stars, three complain."""
    if len(target.names) > 2:
        return 0.5
    return (0.5 + float(goodness(target, np.array([target.prior]))[0])) / 2
