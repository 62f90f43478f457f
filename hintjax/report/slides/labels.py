"""Finds room for the names of a scatter's points, which PowerPoint would draw over one another."""

from collections.abc import Sequence
from typing import NamedTuple

from hintjax.report.slides.fitting import LEADING, width
from hintjax.report.slides.master import Box

_RADIUS, _PADDING = 6, 6
_TRIES = (("r", 0), ("l", 0), ("t", 0), ("b", 0), ("r", -0.6), ("r", 0.6), ("l", -0.6), ("l", 0.6))
"""A side of the point, and how many lines further down."""

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


class Spot(NamedTuple):
    """Where a label stands: on this side of its mark, and then moved by these fractions of the chart."""

    side: str
    x: float = 0
    y: float = 0


def label_spots(
    names: Sequence[str], points: Sequence[tuple[float, float]], frame: Rectangle, box: Box
) -> list[Spot | None]:
    """A spot in the frame for as many names as can have one that covers no point and no other name."""
    order, tried = list(range(len(names))), []
    for _ in names:  # those that found no room go first the next time
        tried.append(spots := _in_turn(order, names, points, frame, box))
        order.sort(key=[spot is not None for spot in spots].__getitem__)
    return min(tried, key=lambda spots: (spots.count(None), [spot is None for spot in spots]))


def _in_turn(
    order: list[int], names: Sequence[str], points: Sequence[tuple[float, float]], frame: Rectangle, box: Box
) -> list[Spot | None]:
    taken: list[Rectangle] = [(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for x, y in points]
    spots: list[Spot | None] = [None] * len(names)
    for number in order:
        name, (x, y) = names[number], points[number]
        wide, tall, off = width(name, box.size) + _PADDING, LEADING * box.size + 1, _RADIUS + 1
        corners = {"r": (x + off, y - tall / 2), "l": (x - off - wide, y - tall / 2)}
        corners |= {"t": (x - wide / 2, y - off - tall), "b": (x - wide / 2, y + off)}
        for side, down in _TRIES:
            left, top = corners[side][0], corners[side][1] + down * tall
            if _is_free(place := (left, top, left + wide, top + tall), frame, taken):
                spots[number] = Spot(side, y=down * tall / box.height)
                taken.append(place)
                break
    return spots


def _is_free(place: Rectangle, frame: Rectangle, taken: list[Rectangle]) -> bool:
    left, top, right, bottom = place
    inside = frame[0] <= left and frame[1] <= top and right <= frame[2] and bottom <= frame[3]
    return inside and not any(left < one[2] and one[0] < right and top < one[3] and one[1] < bottom for one in taken)
