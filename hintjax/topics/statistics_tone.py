"""Which sentences praise and which criticise, where outcomes have an order."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.targets import Target
from hintjax.topics.mentions import Mentions

_NEUTRAL = 0.1  # of the scale, on each side of its middle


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
    push = pushes(mentions)
    praise = (push > 0) & (alone > 0.5 + _NEUTRAL)
    criticism = (push < 0) & (alone < 0.5 - _NEUTRAL)
    return praise.astype(np.int64) - criticism
