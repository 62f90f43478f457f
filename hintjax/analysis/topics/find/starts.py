"""Where topics start: at the library's subjects that the clauses bear out, and at dense places that those leave.

A start is taken for what it gains: how much nearer it brings the clauses to a centre, in cosine for each clause.
Nothing here is random, and a centre stays half at its start, so a few more rows move the topics very little.
"""

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.topics.find.library import IS_SUBJECT, IS_WHOLE, PARENT_OF
from hintjax.analysis.topics.find.space import FLOOR, draw
from hintjax.text.vectors import means_of, nearest, unit

_START_WORTH = 5.0  # in clauses, so that a centre that draws hardly any stays where it is
_STEPS = 2
_NEAR_SHARE, _NEAR_WEIGHT = 0.005, 0.5  # the clauses toward which a subject leans before it is judged
_TOPIC_GAIN, _SUBTOPIC_GAIN = 0.0022, 0.0005
_TOPIC_GAINED, _SUBTOPIC_GAINED, _OWN_GAINED = 0.7, 0.5, 2.0  # in all, so that two clauses do not make a subject
_WHOLE = 0.85  # of the best cosine between the table's mean and what it could be all about
_ABOUT, _DISCUSSED = 0.5, 0.015  # a cosine, and the share of clauses that reach it
_FITTING = 0.33  # names that were untrue of their clauses had 0.24 to 0.32, and most true ones over 0.36
_CANDIDATES, _NEIGHBOUR_SHARE, _SHIFTS = 500, 0.01, 3


def settled(
    seen: Float[np.ndarray, "clauses width"], starts: Float[np.ndarray, "points width"]
) -> Float[np.ndarray, "points width"]:
    """Returns unit centres, half way from each start to the clauses that it draws."""
    points = starts
    for _ in range(_STEPS):
        points = unit(starts + unit(draw(seen, points).T @ seen + _START_WORTH * starts))
    return points


def borne_out(
    seen: Float[np.ndarray, "clauses width"], starts: Float[np.ndarray, "subjects width"]
) -> Int[np.ndarray, " accepted"]:
    """Returns the numbers of the library's entries that are no subject, and of the subjects that gain enough.

    Topics are chosen first, and then sub-topics among theirs, so that a stray likeness brings in no topic.
    "The app" is a subject where many speak of one, unless the table is all about an app.
    """
    near = nearest(starts, seen, min(max(int(_NEAR_SHARE * len(seen)), 10), len(seen)))
    cosines = unit(starts + _NEAR_WEIGHT * unit(means_of(near, seen))) @ seen.T
    typical = starts @ unit(seen.mean(0))
    is_one_of_many = IS_WHOLE & (typical < _WHOLE * typical[IS_WHOLE].max())
    is_no_subject = ~IS_SUBJECT & ~(is_one_of_many & (np.mean(cosines > _ABOUT, 1) > _DISCUSSED))
    best, parents = cosines[is_no_subject].max(0, initial=FLOOR), np.unique(PARENT_OF[IS_SUBJECT])
    by_parent = np.array([cosines[parent == PARENT_OF].max(0) for parent in parents])
    topics = parents[_greedily(by_parent, best, max(_TOPIC_GAIN * len(seen), _TOPIC_GAINED))]
    candidates = np.flatnonzero(np.isin(PARENT_OF, topics))
    chosen = _greedily(cosines[candidates], best, max(_SUBTOPIC_GAIN * len(seen), _SUBTOPIC_GAINED))
    return np.concatenate([np.flatnonzero(is_no_subject), candidates[chosen]])


def far_fetched(
    seen: Float[np.ndarray, "clauses width"],
    starts: Float[np.ndarray, "points width"],
    accepted: Int[np.ndarray, " points"],
) -> Bool[np.ndarray, " points"]:
    """Returns which subjects drew their clauses only for want of a better, as "Fitness" draws reports of rugby.

    A topic's subjects are judged together, by their clauses' mean cosine with them.
    """
    drawn, topic = draw(seen, settled(seen, starts)), np.unique(PARENT_OF[accepted], return_inverse=True)[1]
    shortfall = np.bincount(topic, np.sum(drawn * (_FITTING - seen @ starts.T), 0))
    return IS_SUBJECT[accepted] & (shortfall[topic] > 0)


def own_starts(
    seen: Float[np.ndarray, "clauses width"], points: Float[np.ndarray, "points width"], least: float, fewest: int
) -> Float[np.ndarray, "own width"]:
    """Returns the dense places that gain `least` beside `points`, or else the `fewest` best."""
    neighbours = max(int(_NEIGHBOUR_SHARE * len(seen)), min(len(seen) // 8, 8), 1)
    candidates = seen[:_CANDIDATES]
    for _ in range(_SHIFTS):
        candidates = unit(means_of(nearest(candidates, seen, neighbours), seen))
    best = np.max(seen @ points.T, axis=1, initial=FLOOR)
    return candidates[_greedily(candidates @ seen.T, best, max(least * len(seen), _OWN_GAINED), fewest)]


def _greedily(
    cosines: Float[np.ndarray, "candidates clauses"],
    best: Float[np.ndarray, " clauses"],
    enough: float,
    fewest: int = 0,
) -> Int[np.ndarray, " chosen"]:
    """Takes the candidate that gains most over the `best` cosines so far, and again, while that is `enough`."""
    gains = np.maximum(cosines - best, 0)
    totals, chosen = gains.sum(1, dtype=np.float64), list[int]()
    while totals.max(initial=0) > (enough if len(chosen) >= fewest else 1e-3):
        chosen.append(int(totals.argmax()))
        helped = np.flatnonzero(gains[chosen[-1]])
        taken = np.minimum(gains[:, helped], gains[chosen[-1], helped])
        gains[:, helped] -= taken
        totals -= taken.sum(1)
    return np.array(chosen, int)
