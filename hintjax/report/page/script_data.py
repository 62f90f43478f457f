"""What a page hands to its script, and how it is written so that no text in it can end the script's element."""

import json
from typing import Literal, TypedDict

from markupsafe import Markup


class Measure(TypedDict):
    """A figure that every topic has. A share has Wilson's interval; an amount is in the analyst's units."""

    key: str
    name: str
    kind: Literal["share", "amount"]


class Facet(TypedDict):
    """A column to filter and group by. `dated` is how many of its values are periods of time, which come first."""

    name: str
    period: str | None
    values: list[str]
    dated: int


class TopicData(TypedDict, total=False):
    """One topic. The page of explanations has only its first three fields.

    Attributes:
        quotes: Its quotations, where the page has no documents to take them from.
        rows: The places, among the page's rows, of those that mention it.
        sums: For each measure, its sum over each of those rows' documents. Amounts are in the page's `step`.
        squares: For each amount, the sums of squares of the last of `rows`, which are pools.
        exact: For everyone ("") and for each group ("facet:value"), each measure's value, low and high.
        differs: The groups, as "facet:value", whose reach differs from the rest's.
    """

    id: int
    name: str
    general: bool
    words: list[str]
    quotes: list[str]
    rows: list[int]
    sums: dict[str, list[int]]
    squares: dict[str, list[int]]
    exact: dict[str, dict[str, list[float]]]
    differs: list[str]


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
    step: float


class PageData(TypedDict, total=False):
    """The rows come apart from this, so that they can be streamed.

    Attributes:
        classes: The outputs' names, where there are just two and one score mirrors the other.
        score: What a document's parts add up to: "score" or "rating". It has `decimals`.
        small: A group of fewer documents is marked, and not ranked.
        least: No filter shows a group of fewer documents.
        totals: Whether the rows are only totals: everyone's first, then each group's. The page then has no filters.
        id_name: What a document's `id` is: "id", or "row" where the ids were people's.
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
    units: PageUnits
    measures: list[Measure]
    topics: list[TopicData]
    changes: list[Notable]
    examples: list[int]
    workdir: str | None


def packed(value: object) -> Markup:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c").encode(errors="backslashreplace").decode())
