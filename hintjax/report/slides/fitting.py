"""Makes any text safe for a slide, and reckons how much room it takes in Arial, a little on the generous side."""

import bisect
import functools
from collections.abc import Sequence

import regex
from wcwidth import wcswidth

from hintjax.text.masking import masked

LEADING = 1.2  # the height of a line, in units of the font's size
_UNSHOWABLE = regex.compile(r"[\s\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\u202a-\u202e\u2066-\u2069]+")
_RIGHT_TO_LEFT_NAME = regex.compile(r"“[^“”]*[\p{bc=R}\p{bc=AL}][^“”]*”")
_LETTER = regex.compile(r"\X")
_UNBROKEN = regex.compile(r"[^\s\p{ea=W}]+\s*|.\s*")
_WIDTHS = dict.fromkeys(" ijlftI.,:;'’!|/", 0.29) | dict.fromkeys("r-()“”•", 0.35) | dict.fromkeys("mwMW%@…—", 0.92)
_END = 10  # letters
_CAPITAL, _OTHER, _WIDE, _BOLD = 0.72, 0.56, 1.02, 1.08


def plain(text: str) -> str:
    """Masked, on one line, and without the characters that XML forbids or that would turn the rest around."""
    return masked(_UNSHOWABLE.sub(" ", masked(text)).strip())


def fenced(sentence: str) -> str:
    """Marks the end of each Arabic or Hebrew name in an English sentence, or the figures after it would join it."""
    return _RIGHT_TO_LEFT_NAME.sub("\\g<0>\u200e", sentence)


def width(text: str, size: float, bold: bool = False) -> float:
    """In points, on one line."""
    return sum(map(_ems, _LETTER.findall(text))) * size * (_BOLD if bold else 1)


def wrapped(text: str, room: float, size: float, bold: bool = False) -> list[str]:
    """Its lines, where each has `room` points. A word that is longer than a line is broken."""
    found, used = [""], 0.0
    for word in _UNBROKEN.findall(text):
        for piece in [word] if width(word.rstrip(), size, bold) <= room else _LETTER.findall(word):
            if used and piece.strip() and used + width(piece.rstrip(), size, bold) > room:
                found, used = [*found, ""], 0.0
            found[-1], used = found[-1] + piece, used + width(piece, size, bold)
    return [line.rstrip() for line in found]


def lines(text: str, room: float, size: float, bold: bool = False) -> int:
    return len(wrapped(text, room, size, bold))


def shortened(text: str, room: float, size: float, most: int = 1, bold: bool = False) -> str:
    """As much as fits in `most` lines. What is cut ends in "…", after a whole word where that loses little."""
    if lines(text, room, size, bold) <= most:
        return text
    letters = _LETTER.findall(text)[: int(most * room / size / _WIDTHS[" "])]
    kept = bisect.bisect(
        range(1, len(letters) + 1), most, key=lambda count: lines("".join(letters[:count]) + "…", room, size, bold)
    )
    return regex.sub(r"(?<=.{12})\s+\S{0,10}$", "", "".join(letters[:kept])).rstrip(" ,;:") + "…"


def told_apart(names: Sequence[str], room: float, size: float, most: int = 1) -> list[str]:
    """Names for a chart, broken into lines. Those that would be cut alike keep their ends, or else get a number."""
    cut = [shortened(name, room, size, most) for name in names]
    for place in [place for place, one in enumerate(cut) if cut.count(one) > 1 and one != names[place]]:
        ends = [name[-_END:].split(" ", 1)[-1] for name in names]
        end = f" {ends[place]}" if ends.count(ends[place]) == 1 else f" ({place + 1})"
        cut[place] = shortened(names[place], room - width(end, size), size, most) + end
    return ["\n".join(wrapped(one, room, size)) for one in cut]


@functools.lru_cache(10_000)
def _ems(letter: str) -> float:
    if wcswidth(letter) > 1:
        return _WIDE
    return _WIDTHS.get(letter, _CAPITAL if letter.isupper() else _OTHER)
