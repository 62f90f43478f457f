"""Documents of random words, and random labels, for checks that need a batch and have no data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hintjax.data import Corpus, Label, Row
from hintjax.data.targets import target_of

WORDS = [
    "pizza",
    "pasta",
    "soup",
    "salad",
    "bread",
    "cheese",
    "waiter",
    "manager",
    "hostess",
    "bartender",
    "cashier",
    "porter",
    "sofa",
    "carpet",
    "window",
    "curtain",
    "ceiling",
    "lamp",
    "parking",
    "station",
    "taxi",
    "tram",
    "garage",
    "street",
    "awful",
    "dreadful",
    "poor",
    "wonderful",
    "lovely",
    "good",
]

_LABELS: dict[str, tuple[tuple[str, ...], list[Label]]] = {
    "class": (("a", "b", "c"), ["a", "b", "c"]),
    "rating": (("rating",), [1.0, 2.0, 5.0]),
    "tags": (("a", "b"), [("a",), ("a", "b"), ()]),
    "none": ((), [None]),
}


def made_up_rows(
    labels: Sequence[Any], words: Sequence[str], seed: int, sentences: int = 4, length: int = 10
) -> list[Row]:
    """Documents of up to so many sentences of up to that length. The second has no topic word."""
    rng, rows = np.random.default_rng(seed), []
    for number, label in enumerate(labels):
        lengths = rng.integers(2, length + 1, rng.integers(1, sentences + 1))
        text = " ".join(" ".join(rng.choice(words, count)).capitalize() + "." for count in lengths)
        rows.append(Row(number, "It is." if number == 1 else text, label, f"made-up row {number}"))
    return rows


def rows_of_sentences(labels: Sequence[Any], sentences: Sequence[str], seed: int) -> list[Row]:
    """Documents of up to four of these."""
    rng = np.random.default_rng(seed)
    drawn = [rng.integers(0, len(sentences), rng.integers(1, 5)) for _ in labels]
    texts = ["\n\n".join(sentences[number] for number in numbers) for numbers in drawn]
    return [Row(number, text, labels[number], f"made-up row {number}") for number, text in enumerate(texts)]


def made_up_corpus(target: str, documents: int, seed: int) -> Corpus:
    names, labels = _LABELS[target_of(target).read_as]
    return Corpus(
        made_up_rows([labels[number % len(labels)] for number in range(documents)], WORDS, seed), [], [], names
    )
