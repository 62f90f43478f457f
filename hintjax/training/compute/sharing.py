"""Shares a stream of rows among the hosts, and gives the writing host all their results, in order."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NotRequired, TypedDict, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.model.batching.packing import power_of_two
from hintjax.training.compute.devices import host_count, is_writer, leave_hosts

_Record = TypeVar("_Record")
_Work = Callable[[Iterable[Row]], Iterable[tuple[Row, _Record]]]
_ROUND_CHARACTERS = 1_000_000  # for each host
_ROW_COST = 100  # in characters, so that a stream of empty rows is cut too


class _Message(TypedDict):
    records: list[Any]
    error: str | None
    rows: NotRequired[str]


@contextlib.contextmanager
def shared_among_hosts(work: _Work[_Record], rows: Iterable[Row]) -> Iterator[Iterator[tuple[Row, _Record]] | None]:
    """Yields `work(rows)` on the writing host, and None on the others once they have done their share.

    Every host must read the same rows. `work` gives each row with a record that JSON can hold. If one host fails,
    or the writer reads no further, all stop.
    """
    if host_count() == 1:
        yield iter(work(rows))
        return
    results = _gathered(work, iter(rows))
    try:
        if not is_writer():
            for _ in results:
                pass
        yield results if is_writer() else None
    finally:
        if host_count() > 1:
            _exchange({"records": [], "error": "Its output says why."})
            leave_hosts()


def _gathered(work: _Work[_Record], rows: Iterator[Row]) -> Iterator[tuple[Row, _Record]]:
    """The hosts take each round's rows in turn, so that all have about as much to do."""
    hosts = host_count()
    while True:
        try:
            chosen = list(_next_round(rows, hosts * _ROUND_CHARACTERS))
            own = [record for _, record in work(chosen[jax.process_index() :: hosts])]
        except InputError as error:
            _exchange({"records": [], "error": str(error)})
            leave_hosts()
            raise
        messages = _exchange({"records": own, "error": None, "rows": _digest(chosen)})
        if failure := _failure(messages):
            leave_hosts()
            raise InputError(failure)
        if not chosen:
            leave_hosts()
            return
        for number, row in enumerate(chosen):
            yield row, messages[number % hosts]["records"][number // hosts]


def _next_round(rows: Iterator[Row], characters: int) -> Iterator[Row]:
    for row in rows:
        yield row
        characters -= len(row.text) + _ROW_COST
        if characters <= 0:
            return


def _digest(rows: list[Row]) -> str:
    return hashlib.sha256(json.dumps([row.text for row in rows]).encode()).hexdigest()


def _failure(messages: list[_Message]) -> str | None:
    for host, message in enumerate(messages):
        if message["error"]:
            return f"Host {host} has stopped. {message['error']}"
    if len({message["rows"] for message in messages}) > 1:
        return "The hosts have different rows. Give all the same --data."
    return None


def _exchange(message: _Message) -> list[_Message]:
    """Every host's message. JSON and not pickle, since the link has no authentication."""
    own = np.frombuffer(json.dumps(message).encode(), np.uint8)
    sizes = multihost_utils.process_allgather(np.int32(len(own))).tolist()
    gathered = multihost_utils.process_allgather(np.pad(own, (0, power_of_two(max(sizes)) - len(own))))
    return [json.loads(line[:size].tobytes()) for line, size in zip(gathered, sizes, strict=True)]
