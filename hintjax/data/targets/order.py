"""Which labels are the better outcomes: as the user says, or as their names show."""

import re

import numpy as np

from hintjax.data.columns.scales import is_best_first, is_off_the_scale, rank_of
from hintjax.errors import InputError

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def better_classes(names: tuple[str, ...], order: str | None) -> tuple[float, ...] | None:
    """Each class's place from 0 for the worst to 1 for the best, or None if the classes have no order."""
    if order == "none":
        return None
    ranks = _as_ordered(names, order) if order else [_rank(name) for name in names]
    if not order and is_best_first({name: rank for name, rank in zip(names, ranks, strict=True) if rank is not None}):
        ranks = [rank and -rank for rank in ranks]
    levels = sorted({rank for rank in ranks if rank is not None})
    if None in ranks or len(levels) < 2 or (not order and len(levels) > 11):  # many numbers are codes, not a scale
        return None
    return tuple(levels.index(rank) / (len(levels) - 1) for rank in ranks if rank is not None)


def _as_ordered(names: tuple[str, ...], order: str) -> list[float | None]:
    given = [name.strip().casefold() for name in order.split(",")]
    if sorted(given) != sorted(name.casefold() for name in names):
        raise InputError(
            f"--order={order} must name every class once, from worst to best, with commas. "
            f"The classes are {', '.join(names[:20])}."
        )
    return [given.index(name.casefold()) for name in names]


def _rank(name: str) -> float | None:
    if is_off_the_scale(name):  # "6 - Don't know" is not the best
        return None
    return float(number[0]) if (number := _NUMBER.match(name)) else rank_of(name)


def better_rating(order: str | None) -> tuple[float] | None:
    """The sign that makes a higher rating better. `order` is "none", or ratings from worst to best: "5,1"."""
    if order == "none":
        return None
    given = [part.strip() for part in (order or "0,1").split(",")]
    steps = np.sign(np.diff([float(part) for part in given])) if all(map(_NUMBER.fullmatch, given)) else np.zeros(1)
    if len(set(steps)) != 1 or not steps[0]:
        raise InputError(f"--order={order}: give the worst rating and then the best, as in --order=5,1, or none.")
    return (float(steps[0]),)
