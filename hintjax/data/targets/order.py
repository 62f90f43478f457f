"""Which classes are the better outcomes: as the user says, or as their names show."""

import re

from hintjax.errors import InputError

_WORDS = {
    -2: "terrible, awful",
    -1: "neg, negative, no, n, false, bad, poor, unhappy, dissatisfied, unsatisfied, detractor, dislike, "
    "not recommended, disagree, unlikely, negativ, nein, négatif, non, negativo, negatief, olumsuz, hayır, 差评, 负面",
    0: "neutral, neu, mixed, passive, average, fair, ok, okay, maybe, "
    "neutre, neutro, neutraal, tarafsız, nötr, 中评, 中性",
    1: "pos, positive, yes, y, true, good, happy, satisfied, promoter, like, recommended, agree, likely, positiv, ja, "
    "positif, oui, positivo, sí, sim, positief, olumlu, evet, 好评, 正面",
    2: "excellent, great",
}
_RANKS = {word: rank for rank, words in _WORDS.items() for word in words.split(", ")}
_DEGREES = {"very": 1.5, "strongly": 1.5, "extremely": 1.75, "somewhat": 0.5, "slightly": 0.5}
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def better_classes(names: tuple[str, ...], order: str | None) -> tuple[float, ...] | None:
    """Each class's place from 0 for the worst to 1 for the best, or None if the classes have no order."""
    if order == "none":
        return None
    ranks = _as_ordered(names, order) if order else [_rank(name) for name in names]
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
    if number := _NUMBER.match(name):
        return float(number[0])
    words = re.sub(r"[\s_-]+", " ", name.lower()).strip()
    degree, _, rest = words.partition(" ")
    if degree in _DEGREES and rest in _RANKS:
        return _DEGREES[degree] * _RANKS[rest]
    return _RANKS.get(words)
