"""What a page hands to its script, and how it is written so that no text in it can end the script's element."""

import json
from typing import NamedTuple, TypedDict

from markupsafe import Markup

from hintjax.analysis.records import Correction


class Measure(TypedDict):
    """A figure that every topic has. A share has Wilson's interval; an amount is in the analyst's units."""

    key: str
    name: str
    share: bool


class Facet(TypedDict):
    """A column to filter and group by. `dated` is how many of its values are periods of time, which come first."""

    name: str
    period: str | None
    values: list[str]
    dated: int


class TopicData(TypedDict, total=False):
    """One topic or sub-topic. The page of explanations has only its first four fields.

    Attributes:
        quotes: Its quotations of each tone, and of "any".
        enough: Whether so many criticise it that its "cost_each" is shown, and the same for "gain_each".
        exact: For everyone ("") and each group ("facet:value"), each impact with its bootstrap interval.
        differs: The groups, as "facet:value", whose reach differs from the rest's.
    """

    id: int
    name: str
    general: bool
    parent: int | None
    mixed: bool
    words: list[str]
    quotes: dict[str, list[str]]
    enough: dict[str, bool]
    corrections: dict[str, Correction]
    exact: dict[str, dict[str, list[float]]]
    differs: list[str]


class Regression(TypedDict):
    """`analysis.costs.Costs` in the analyst's units. Lists run over `topics`, and `covariance` is that of the costs."""

    topics: list[int]
    each: dict[str, list[float]]
    variances: dict[str, list[float]]
    covariance: list[list[float]]
    beyond_chance: list[bool]
    coding_error: float
    misfiling_error: float
    ranking_error: float
    z: float


class Slice(TypedDict):
    """For each of the page's rows, a column and its sum in turn; for each pool, two columns and their products' sum."""

    rows: list[list[int]]
    products: dict[str, list[int]]


class Column(NamedTuple):
    """One of the sums' columns, which holds whole `step`s. Those of the whole document have no topic."""

    topic: int | None
    measure: str
    step: float


class Notable(TypedDict):
    """A change, and the filters that show it."""

    topic: int
    facet: int
    sentence: str
    among: bool


class PageUnits(TypedDict):
    name: str
    decimals: int
    outcome: str


class PageData(TypedDict, total=False):
    """The rows and their sums come apart from this.

    Attributes:
        classes: The outputs' names, where there are just two and one score mirrors the other.
        score: What a document's parts add up to: "score", "rating" or "NPS". It has `decimals`.
        small: A group of fewer documents is marked, and not ranked.
        least: No filter shows a group of fewer documents.
        totals: Whether the rows are only totals: everyone's first, then each group's. The page then has no filters.
        id_name: What a document's `id` is: "id", or "row" where the ids were people's.
        regressions: That of the topics, and then that of the finest topics, if there are sub-topics.
        examples: The rows that are explained word by word, from 1.
    """

    labels: list[str]
    label: str
    classes: list[str]
    unhappy: str | None
    predicts: bool
    score: str
    decimals: int
    small: int
    least: int
    totals: bool
    id_name: str
    facets: list[Facet]
    questions: list[str]
    columns: list[Column]
    regressions: list[Regression]
    units: PageUnits
    measures: list[Measure]
    topics: list[TopicData]
    changes: list[Notable]
    examples: list[int]
    workdir: str | None


def packed(value: object) -> Markup:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c").encode(errors="backslashreplace").decode())
