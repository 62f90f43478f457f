"""Where topics start: at the library's subjects that the clauses bear out, and at dense places that those leave.

Nothing here is random, and a centre stays half at its start, so a few more rows move the topics very little.
"""

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.topics.find.library import IS_SUBJECT, PARENT_OF, SUBJECT_OF
from hintjax.analysis.topics.find.space import FLOOR, draw
from hintjax.text.vectors import means_of, nearest, unit

_START_WORTH = 5.0  # in clauses, so that a centre that draws hardly any stays where it is
_HOLD, _SIZE = 1.0, 0.0
_ECHO_SHARE = 0.001
_PARENTS_SAY = 0.35
_LEAST_EVIDENCE = 0.82
_LEAST_SHARE, _LEAST_CLAUSES = 0.003, 3.0
_SAME = 0.8  # the cosine at which two subjects have drawn the same kind of clause
_SEARCHED, _CANDIDATES = 12_000, 1_500
_NEIGHBOUR_SHARE, _SHIFTS = 0.01, 3
_LEAST_GAIN, _LEAST_GAINED = 0.0015, 1.5  # in cosine: for each clause of the table, and in all
_MOST_OWN = 60


def settled(
    seen: Float[np.ndarray, "clauses width"], starts: Float[np.ndarray, "points width"], steps: int = 1
) -> Float[np.ndarray, "points width"]:
    """Returns unit centres, half way from each start to the clauses that it draws."""
    points = starts
    for _ in range(steps):
        points = unit(_HOLD * starts + unit(draw(seen, points).T @ seen + _START_WORTH * starts))
    return points


def borne_out(
    seen: Float[np.ndarray, "clauses width"],
    examples: Float[np.ndarray, "examples width"],
    starts: Float[np.ndarray, "subjects width"],
) -> Int[np.ndarray, " accepted"]:
    """Returns the numbers of the library's subjects that the clauses are about, and of all that are no subject.

    Any start draws the clauses that happen to be nearest. So the evidence goes both ways: those clauses must centre on
    the subject, and the subject's own examples must be echoed among them. Its siblings have a say too.
    """
    drawn = draw(seen, settled(seen, starts)).astype(np.float64)
    sums, sizes, squares = drawn.T @ seen, drawn.sum(0), np.square(drawn).sum(0)
    # The length of a sum, without each clause's product with itself, which would count against a small table
    lengths = np.sqrt(np.maximum(np.square(sums).sum(1) - squares, 1e-9) / np.maximum(sizes**2 - squares, 1e-9)) * sizes
    centred = np.minimum(np.sum(sums * starts, 1) / np.maximum(lengths, 1e-9), 1)
    centred = np.where(sizes < _LEAST_CLAUSES, np.sum(unit(sums) * starts, 1), centred)
    searched = seen[:_SEARCHED]
    echoes = means_of(nearest(examples, searched, 1 + int(_ECHO_SHARE * len(searched))), searched)
    echo = _means_by(SUBJECT_OF, np.sum(echoes * examples, 1))
    own, parent = centred + echo - np.median(echo), np.unique(PARENT_OF, return_inverse=True)[1]
    evidence = (1 - _PARENTS_SAY) * own + _PARENTS_SAY * _means_by(parent, own)[parent]
    evidence += _SIZE * np.log(sizes / len(seen) / 0.01 + 1e-9)
    passes = IS_SUBJECT & (evidence > _LEAST_EVIDENCE) & (sizes > max(_LEAST_SHARE * len(seen), _LEAST_CLAUSES))
    alike, accepted = unit(sums) @ unit(sums).T > _SAME, []
    for subject in np.argsort(-evidence, kind="stable"):
        if passes[subject] and not alike[subject, accepted].any():
            accepted.append(subject)
    return np.union1d(accepted, np.flatnonzero(~IS_SUBJECT)).astype(int)


def own_starts(
    seen: Float[np.ndarray, "clauses width"], points: Float[np.ndarray, "points width"], fewest: int
) -> Float[np.ndarray, "own width"]:
    """Returns the dense places that bring the clauses nearest to a centre, beside `points`, the best first.

    Mean shift gives the candidates, and they are taken greedily while they gain enough, or until there are `fewest`.
    """
    seen = seen[:_SEARCHED]
    neighbours = max(int(_NEIGHBOUR_SHARE * len(seen)), min(len(seen) // 8, 8), 1)
    best = np.max(seen @ points.T, axis=1, initial=FLOOR)
    candidates = seen[:_CANDIDATES]
    for _ in range(_SHIFTS):
        candidates = unit(means_of(nearest(candidates, seen, neighbours), seen))
    gains = np.maximum(candidates @ seen.T - best, 0)
    chosen: list[int] = []
    while len(chosen) < max(_MOST_OWN, fewest):
        totals = gains.sum(1)
        enough = max(_LEAST_GAIN * len(seen), _LEAST_GAINED) if len(chosen) >= fewest else 0
        if totals.max() <= enough:
            break
        chosen.append(int(totals.argmax()))
        helped = np.flatnonzero(gains[chosen[-1]])
        gains[:, helped] = np.maximum(gains[:, helped] - gains[chosen[-1], helped], 0)
    return candidates[chosen]


def _means_by(group: Int[np.ndarray, " n"], values: Float[np.ndarray, " n"]) -> Float[np.ndarray, " groups"]:
    return np.bincount(group, values) / np.bincount(group)
