"""What the readers tell the user, and short phrases for many rows or long values."""

import contextlib
import contextvars
import dataclasses
import logging
from collections.abc import Iterable, Iterator

_log = logging.getLogger(__name__)

_SHOWN = 10
_decisions = contextvars.ContextVar[list[str]]("decisions")


@contextlib.contextmanager
def decisions() -> Iterator[list[str]]:
    """Gives a list that collects every sentence that `say` is given meanwhile."""
    token = _decisions.set([])
    try:
        yield _decisions.get()
    finally:
        _decisions.reset(token)


def say(sentence: str, level: int = logging.INFO) -> None:
    """Tells the user how their data was read."""
    _decisions.get([]).append(sentence)
    _log.log(level, "%s", sentence)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: str) -> str:
    return repr(value if len(value) <= 60 else value[:57] + "...")


def abridged(phrases: Iterable[str], shown: int, between: str = ", ") -> str:
    """The first `shown` phrases, and how many more there are."""
    phrases = list(phrases)
    more = f" and {len(phrases) - shown:,} more" if len(phrases) > shown else ""
    return between.join(phrases[:shown]) + more


def listed(values: Iterable[str], shown: int = 12) -> str:
    return abridged(map(quoted, values), shown)


@dataclasses.dataclass
class Tally:
    """Counts rows of one kind, and remembers where the first few are."""

    count: int = 0
    places: list[str] = dataclasses.field(default_factory=list)

    def add(self, place: str) -> None:
        self.count += 1
        if len(self.places) < _SHOWN:
            self.places.append(place)

    def where(self) -> str:
        """The places, with the file named once: "a.csv, row 3, 8, 21"."""
        parts, previous = [], None
        for place in self.places:
            prefix, _, number = place.rpartition(" ")
            parts.append(number if prefix == previous and number.isdigit() else place)
            previous = prefix
        more = self.count - len(self.places)
        return ", ".join(parts) + (f" and {more:,} more" if more else "")

    def announce(self, message: str, noun: str = "row", level: int = logging.WARNING) -> None:
        """Logs `message` if anything was counted, with "3 rows" for its {count} and the places for its {where}."""
        if self.count:
            say(message.format(count=counted(self.count, noun), where=self.where()), level)
