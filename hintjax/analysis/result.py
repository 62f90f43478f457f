"""The one record that `analyse` returns, that `edit` maps to another, and that every output draws."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hintjax.analysis.explanations import Explained
from hintjax.analysis.mentions import Mentions, Table
from hintjax.analysis.records import Agreement, GlobalWord, News, RunMetrics, Topic
from hintjax.analysis.topics.steps import Edits
from hintjax.data.targets import Target
from hintjax.training.history import Record


class Origin(NamedTuple):
    """The name of the table, and the headings of its label and of its ids."""

    source: str = ""
    label_column: str | None = None
    id_column: str | None = None


@dataclasses.dataclass(frozen=True)
class Analysis:
    """What a model makes of one table. A field is empty where the model has nothing to say.

    Attributes:
        table: The documents, with their mentions if the model gives sentences topics. Release 0.1.0 kept none.
        topics: As measured on the table, after the user's `edits`. Look one up by its `topic`, not by its place.
        words: The most important words of a model that scores each without its context.
        examples: The documents that are explained word by word, by their place in the table.
        private: The words that are part of a personal detail, which no output that is passed on may list.
        most_examples: `report.examples`. With 0, the training table's text is not kept.
        by: The columns that the user asked to split by. Without any, the topics are split by the usual ones.
        news: For rows other than training's, what has changed since.
        trained: For such rows, the training table. It says what a mention costs if too few of them have a score.
        old_report: The page that release 0.1.0 drew, from a table that it did not keep.
    """

    target: Target
    origin: Origin = dataclasses.field(default_factory=Origin)
    table: Table | None = None
    topics: list[Topic] | None = None
    edits: Edits | None = None
    metrics: RunMetrics = dataclasses.field(default_factory=RunMetrics)
    history: Sequence[Record] = ()
    words: Sequence[GlobalWord] | None = None
    examples: Mapping[int, Explained] = dataclasses.field(default_factory=dict)
    private: frozenset[str] = frozenset()
    most_examples: int = 12
    by: Sequence[str] = ()
    news: News | None = None
    trained: Mentions | None = None
    old_report: str | None = None

    @property
    def mentions(self) -> Mentions | None:
        return self.table if isinstance(self.table, Mentions) else None

    @property
    def agreement(self) -> Agreement | None:
        """None until a person has checked some clauses."""
        return self.edits.get("agreement") if self.edits else None
