"""The records of metrics.json and topics.json. docs/research.md and docs/python.md describe their fields."""

from typing import Any, Literal, NotRequired, TypedDict

from hintjax.data.targets.metrics import Estimate, Metrics

ByOutput = dict[str, float]


class TrainSummary(TypedDict):
    documents: int
    steps: NotRequired[int]
    best_step: NotRequired[int]


class Yardstick(TypedDict, total=False):
    """The linear model's figures, on the same rows as the model's."""

    documents: int
    dev: Metrics
    test: Metrics
    cross_validation: Metrics


class TopicHealth(TypedDict):
    topics: int
    used: int
    mean_largest_z: float
    collapsed: bool
    without_topic: NotRequired[float]


class RunMetrics(TypedDict, total=False):
    """`headline` names the figures to quote: "cross_validation", "test" or "dev". It is absent with no labels."""

    dev: Metrics
    test: Metrics
    cross_validation: Metrics
    headline: str
    train: TrainSummary
    linear: Yardstick
    topics: TopicHealth
    added: int  # the rows that `add` has appended since, which these figures leave out
    fallback: str  # which model this is and why, if the hub could not be reached for the usual one


class GlobalWord(TypedDict):
    word: str
    importance: float
    label: NotRequired[str]


class Group(TypedDict):
    value: str
    documents: int
    reach: Estimate
    impact: dict[str, Estimate]
    differs: bool
    small: bool
    praised: NotRequired[Estimate]
    criticised: NotRequired[Estimate]
    gain: NotRequired[Estimate]
    cost: NotRequired[Estimate]
    gain_each: NotRequired[Estimate]
    cost_each: NotRequired[Estimate]
    costliest: NotRequired[bool]


class Correction(TypedDict):
    """What a person's random checks say of a counted share: its multiplier, and the margins, in units of that share."""

    ratio: float
    below: float
    above: float


class Agreement(TypedDict):
    """How often the model says what the person did, on `random` of the `checks`, by fits that did not see them."""

    checks: int
    random: int
    topic: NotRequired[Estimate]
    tone: NotRequired[Estimate]


class TopicEstimates(TypedDict, total=False):
    reach: Estimate
    impact: dict[str, Estimate]
    praised: Estimate
    criticised: Estimate
    gain: Estimate
    cost: Estimate
    gain_each: Estimate
    cost_each: Estimate
    costliest: bool
    corrections: dict[str, Correction]  # those that "reach", "praised" and "criticised" have had, in every group too
    by: dict[str, list[Group]]
    by_question: list[Group]


class Heading(TypedDict):
    """The fields of a topic that are the same on any rows. A `general` topic holds verdicts with no subject.

    A `mixed` one gathers small subjects that belong nowhere else, and is never called the costliest.
    `subtopics` are records of the same kind: headings in a heading, and whole topics in a topic.
    """

    topic: int
    name: str
    general: NotRequired[bool]
    mixed: NotRequired[bool]
    words: list[str]
    paper_words: NotRequired[list[str]]
    paper_score: ByOutput
    subtopics: NotRequired[list[Any]]


class Topic(Heading, TopicEstimates):
    share: float
    share_by_class: ByOutput
    documents: int
    reach_by_class: ByOutput
    contribution: ByOutput
    drive_by_class: ByOutput
    examples: list[str]
    examples_by_class: dict[str, list[str]]
    examples_by_tone: NotRequired[dict[str, list[str]]]


class Change(TypedDict):
    """A topic's reach in training and in new rows. It is the "same" unless the gap is beyond chance."""

    topic: int
    name: str
    before: Estimate
    now: Estimate
    change: Literal["rose", "fell", "same"]


class Candidate(TypedDict):
    """A subject of new rows that training hardly had. `add` is the value of `edit --add` that adopts it."""

    name: str
    words: list[str]
    documents: int
    sentences: int
    examples: list[str]
    add: str


class News(TypedDict):
    """`without_topic` is the share of the new rows' sentences that have none."""

    documents: int
    without_topic: float
    changes: list[Change]
    candidates: list[Candidate]


class Doubt(TypedDict):
    """`doubt` is from 0 to 1: how strongly the model speaks against the label, or with no label how unsure it is."""

    id: Any
    text: str | None
    label: str | float | list[str] | None
    suggested: str | float | list[str] | None
    doubt: float
