"""Which clauses a person should check: some at random, and others where an answer would teach most.

The random ones come in an order that the clauses' own words fix. So nothing has to be remembered about a sheet: the
random sample is however much of that order has been checked.
"""

import collections
from collections.abc import Collection

import numpy as np
from jaxtyping import Int, UInt64

from hintjax.analysis.mentions import Mentions

RANDOM_SHARE = 0.6
_POOL = 3  # the doubtful clauses are drawn from this many times as many, or they would all be alike
_GAP = 3  # checks that must follow a skipped clause for the sample to go on past it


def to_check(mentions: Mentions, checked: Collection[int], count: int) -> Int[np.ndarray, " chosen"]:
    """Returns clauses that differ from the `checked` keys and from each other, the two kinds mixed evenly."""
    order, keys = _random_order(mentions), mentions.trained.key
    order = order[np.sort(np.unique(keys[order], return_index=True)[1])]
    order = order[~np.isin(keys[order], np.array(list(checked), np.uint64))]
    random, rest = np.split(order, [round(RANDOM_SHARE * count)])
    wanted = count - len(random)
    doubtful = rest[np.argsort(-_doubt(mentions)[rest], kind="stable")[: _POOL * wanted]]
    doubtful = np.random.default_rng(0).permutation(doubtful)[:wanted]
    places = [np.linspace(0, 1, len(part), endpoint=False) for part in (random, doubtful)]
    return np.concatenate([random, doubtful])[np.argsort(np.concatenate(places), kind="stable")]


def random_sample(mentions: Mentions, checked: Collection[int]) -> dict[int, int]:
    """Returns how often each checked key occurs in the checked start of the random order."""
    keys = mentions.trained.key[_random_order(mentions)]
    is_checked = np.isin(keys, np.array(list(checked), np.uint64))
    end = np.argmax(np.cumsum([0, *np.where(is_checked, 1, -_GAP)]))
    return dict(collections.Counter(keys[:end][is_checked[:end]].tolist()))


def _random_order(mentions: Mentions) -> Int[np.ndarray, " opinions"]:
    """Every clause that is somebody's opinion. Each copy of a repeated one has a place of its own."""
    own = np.flatnonzero(~mentions.trained.set_aside)
    own = own[np.argsort(mentions.trained.key[own], kind="stable")]
    keys = mentions.trained.key[own]
    copy = np.arange(len(keys)) - np.searchsorted(keys, keys)
    return own[np.argsort(_shuffled(keys, copy), kind="stable")]


def _shuffled(keys: UInt64[np.ndarray, " n"], copy: Int[np.ndarray, " n"]) -> UInt64[np.ndarray, " n"]:
    """A key is a hash already. Its later copies are hashed again."""
    places = keys.copy()
    for number in np.flatnonzero(copy):
        places[number] = np.random.SeedSequence([int(keys[number]), int(copy[number])]).generate_state(1, np.uint64)[0]
    return places


def _doubt(mentions: Mentions) -> np.ndarray:
    """The chance that a clause's topic is wrong, and a part of that for its tone."""
    tops = np.unique(mentions.topic[mentions.topic >= 0])
    chances = mentions.chances[:, tops].toarray()
    surest = np.maximum(chances.max(-1, initial=0), 1 - chances.sum(-1))
    return (1 - surest) + (1 - mentions.tones.max(-1)) / 4
