"""The record that `hintjax change` writes as JSON, and that its other outputs draw.

Scores and parts are in the label's own units: a rating, NPS points, or a fraction for classes. A change is `after`
less `before`. Where there is no score to compare, every score, change and part is None, and only the shares speak.
"""

from typing import Literal, TypedDict

from hintjax.data.targets.metrics import Estimate

Kind = Literal["time", "group", "file"]
Share = Literal["criticised", "praised", "reach"]


class Side(TypedDict):
    """`documents` are those compared. Where scores are, the `unscored` are left out. `low` and `high` bound `score`."""

    name: str
    documents: int
    unscored: int
    score: float | None
    low: float | None
    high: float | None


class Shift(TypedDict):
    """A share of documents on each side. It `stands_out` if the gap is beyond chance, allowing for all the shares."""

    before: Estimate
    after: Estimate
    change: Estimate
    stands_out: bool


class Part(TypedDict):
    """What a topic or a sub-topic did to the score.

    Attributes:
        change: Its part of the change. Its value is `of_criticism` plus `of_praise`, and the sum of its `subtopics`.
        cause: Whether the score really moved, and this part is of the same sign and stands out from chance.
        moved: The share that accounts for most of the part, or with no score, that moved most.
        criticised: None, as is `praised`, where the model reads no tone.
        quotes: A few masked clauses of the kind that `moved`, from the side on which they are commoner: `quoted`.
    """

    topic: int
    name: str
    change: Estimate | None
    of_criticism: float | None
    of_praise: float | None
    cause: bool
    moved: Share
    criticised: Shift | None
    praised: Shift | None
    reach: Shift
    quotes: list[str]
    quoted: Literal["before", "after"]
    subtopics: list["Part"]


class Mix(TypedDict):
    """The change split another way: by who answered. `change` and `within` add up to the whole.

    Attributes:
        group: The group of `column` whose growth did most, from the share `before` to the share `after`.
        gap: Its score less that of the others, on the same side.
        within: How the score moved inside the column's groups, like for like. It `held` if that could be chance.
        leads: Whether the mix is at least half of the change, and so the first thing to say.
    """

    column: str
    group: str
    before: float
    after: float
    gap: float
    change: Estimate
    within: Estimate
    held: bool
    leads: bool


class Period(TypedDict):
    """A period is not `full` if the table ends before it does."""

    name: str
    documents: int
    score: Estimate
    full: bool


class Comparison(TypedDict):
    """The `topics`' changes and `unexplained` add up to `change`. General opinion is no cause, and is not listed.

    Attributes:
        column: The column that the sides are of, or None for two files.
        significant: Whether the score's change is beyond chance. If it is not, nothing is a cause.
        improved: Whether the change is toward the good end, which on some scales is the lower.
        explained: The sum of the topics' parts.
        topics: Those that pushed the way the score went come first, the largest first.
        trend: The score over time, where the sides are periods.
    """

    kind: Kind
    column: str | None
    before: Side
    after: Side
    change: Estimate | None
    significant: bool
    improved: bool | None
    topics: list[Part]
    explained: Estimate | None
    unexplained: Estimate | None
    mix: Mix | None
    trend: list[Period]
