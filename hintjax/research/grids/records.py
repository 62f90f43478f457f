"""The records of a grid's result files. docs/research.md describes their fields."""

from typing import NotRequired, TypedDict

from hintjax.config.recipes import Value
from hintjax.data.targets.metrics import Metrics


class Hardware(TypedDict):
    cores: int | None
    devices: list[str]


class MethodFaithfulness(TypedDict):
    comprehensiveness: float
    sufficiency: float


class Faithfulness(TypedDict):
    methods: dict[str, MethodFaithfulness]


class CellResult(TypedDict):
    """One run.

    Attributes:
        config: Every key. The files of release 0.1.0 lack it.
        settings: The keys that differ from the `lstm` recipe's.
        seconds: From reading the data to the finished workdir; of a resumed run, its last part. Not in 0.1.0's files.
        right: One bit for each test row, in base 64.
    """

    data: str
    variant: str
    seed: int
    config: NotRequired[dict[str, Value]]
    settings: dict[str, Value]
    hardware: Hardware
    seconds: NotRequired[float]
    dev_accuracy: float | None
    test: Metrics
    test_rows: str
    right: str
    faithfulness: NotRequired[Faithfulness]


class Spread(TypedDict):
    mean: float
    deviation: float | None


class Entry(TypedDict):
    """One variant on one data set, over its seeds."""

    seeds: list[int]
    accuracy: Spread
    macro_f1: Spread
    p: float | None
    per_class: dict[str, dict[str, float]]
    comprehensiveness: NotRequired[Spread]
    sufficiency: NotRequired[Spread]


Results = dict[str, dict[str, Entry | None]]
"""By data set and variant. An entry is None until one of its seeds has run."""


class Summary(TypedDict):
    reference: str
    results: Results
