"""An `Analysis` as a workdir's files, each of which is read and checked only when it is needed."""

import dataclasses
import functools
import logging
import mmap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, Generic, TypeVar

from hintjax.analysis.explanations import Explained, Prediction
from hintjax.analysis.mentions import Table
from hintjax.analysis.records import RunMetrics, Topic
from hintjax.analysis.result import Analysis, Origin
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Edits, current_headings, heading_of
from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.families.explain import document
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.workdir import archives
from hintjax.workdir.manifest import digest
from hintjax.workdir.migrations import format_1, format_2

EDITS, REPORT = "edits.json", "report.html"

_log = logging.getLogger(__name__)
_METRICS, _TOPICS, _WORDS = "metrics.json", "topics.json", "words.json"
_MENTIONS, _REPORT_DATA = "mentions.npz", "report_data.npz"


def result_files(analysis: Analysis, with_report: bool = True) -> dict[str, Blob]:
    """The files from which `StoredResults` gives this analysis again. An unfinished run's analysis has none."""
    if not analysis.metrics:
        return {}
    records = {_METRICS: analysis.metrics, _WORDS: analysis.words}
    files = {name: Blob.of_json(value) for name, value in records.items() if value is not None} | topic_files(analysis)
    if analysis.mentions is not None:
        files[_MENTIONS] = archives.mentions_file(analysis.mentions)
    if analysis.table is not None:
        files[_REPORT_DATA] = _report_data(analysis, analysis.table)
    if with_report or analysis.old_report is not None:
        files[REPORT] = report_file(analysis)
    return files


def topic_files(analysis: Analysis) -> dict[str, Blob]:
    """All that an edit changes, but for the report."""
    records = {_TOPICS: analysis.topics, EDITS: analysis.edits}
    return {name: Blob.of_json(value) for name, value in records.items() if value is not None}


def report_file(analysis: Analysis) -> Blob:
    from hintjax.report.page.report import report_page  # opening a model does not need its imports

    return Blob((analysis.old_report or report_page(analysis)).encode(errors="backslashreplace"))


def _report_data(analysis: Analysis, table: Table) -> Blob:
    """The rest: the trained headings, from which topics.json can be made again, and a baseline's documents."""
    trained = analysis.edits["trained"] if analysis.edits else analysis.topics or ()
    lists = {
        "headings": list(map(heading_of, trained)),
        "history": analysis.history,
        "examples": list(analysis.examples.items()),
        "private": sorted(analysis.private),
    }
    if analysis.mentions is not None:
        return archives.packed(lists, {})
    arrays = {"labels": table.labels, "held_out": table.held_out}
    return archives.packed(lists | {"ids": table.ids, "texts": table.texts}, arrays)


class StoredResults:
    """The parts of an analysis that are on disk. A topics.json or a report that is damaged is made again, in memory.

    Args:
        files: Each listed result, or None if it is missing.
        digests: What each should be. Format 1 has None for all.
        format: The one that they were written in.
    """

    def __init__(
        self,
        model: TrainedModel,
        files: Mapping[str, Blob | None],
        digests: Mapping[str, str | None],
        folder: Path,
        format: int,
    ) -> None:
        self._is_old = format <= 2
        self._model, self._files, self._digests, self._folder = model, files, digests, folder
        self._is_whole = functools.cache(self._check)

    @property
    def damaged(self) -> list[str]:
        return sorted(name for name in self._files if not self._is_whole(name))

    @property
    def lost(self) -> list[str]:
        """The damaged files that cannot be made again from the others."""
        remade = {REPORT, _TOPICS} if self._files.keys() & {_MENTIONS, EDITS} else {REPORT}
        return [] if remade.issuperset(self.damaged) else self.damaged

    @functools.cached_property
    def metrics(self) -> RunMetrics:
        return self._json(_METRICS) or RunMetrics()

    @functools.cached_property
    def edits(self) -> Edits | None:
        return self._json(EDITS)

    @functools.cached_property
    def topics(self) -> list[Topic] | None:
        is_made_again = _TOPICS in self._files and (self._is_old or not self._is_whole(_TOPICS))
        return self.analysis.topics if is_made_again else self._json(_TOPICS)

    @functools.cached_property
    def analysis(self) -> Analysis:
        model, columns = self._model, self._model.columns
        data = archives.unpacked(self._whole(_REPORT_DATA), _REPORT_DATA) if _REPORT_DATA in self._files else {}
        is_old_report = not data and self.edits is None and REPORT in self._files and self._is_whole(REPORT)
        analysis = Analysis(
            target=model.target,
            origin=Origin(PurePath(model.config.data.source or "").name, columns.label_column, columns.id_column),
            table=self._table(data),
            edits=self.edits,
            metrics=self.metrics,
            history=data.get("history", ()),
            words=self._json(_WORDS),
            examples=dict(data.get("examples", ())),
            private=frozenset(data.get("private", ())),
            most_examples=model.config.report.examples,
            old_report=self._whole(REPORT).text() if is_old_report else None,
        )
        analysis = self._with_topics(analysis, data.get("headings"))
        return format_2.brought_up_to_date(analysis, model) if self._is_old or not data else analysis

    def _table(self, data: dict[str, Any]) -> Table | None:
        model = self._model
        if _MENTIONS in self._files:
            topic_map = model.topic_map(self.edits)
            assert topic_map is not None
            return archives.stored_mentions(
                archives.unpacked(self._whole(_MENTIONS), _MENTIONS), model.target, topic_map
            )
        return Table(model.target, data["ids"], data["texts"], data["labels"], data["held_out"]) if data else None

    def _with_topics(self, analysis: Analysis, trained: Any) -> Analysis:
        if _TOPICS not in self._files or self._is_whole(_TOPICS) or self.lost:
            return dataclasses.replace(analysis, topics=self._json(_TOPICS))
        from hintjax.analysis.topics.describe import describe  # SciPy is slow to import

        _log.warning("%s is missing or damaged. Made it again from the model's other files.", self._folder / _TOPICS)
        if edits := self.edits:
            analysis = dataclasses.replace(analysis, topics=edits["trained"])
            trained = current_headings(edits)
        return describe(analysis, trained, self._model.link)

    def _json(self, name: str) -> Any:
        return self._whole(name).json() if name in self._files else None

    def _whole(self, name: str) -> Blob:
        file = self._files[name]
        if file is None or not self._is_whole(name):
            raise InputError(
                f"{self._folder / name} is missing or damaged. Run the same `hintjax train` to make it again, or copy "
                "the whole workdir again."
            )
        return file

    def _check(self, name: str) -> bool:
        if (file := self._files[name]) is None:
            return False
        if isinstance(file.data, mmap.mmap) and file.data.size() != len(file.data):  # reading past its end would crash
            return False
        expected = self._digests[name]
        return format_1.is_readable(name, file) if expected is None else digest(file) == expected


_Results = TypeVar("_Results", bound=Analysis | StoredResults)


@dataclasses.dataclass(frozen=True)
class Fitted(Generic[_Results]):
    """A model and its analysis of the training table, which stays on disk until more than its topics is needed."""

    model: TrainedModel
    results: _Results

    @property
    def analysis(self) -> Analysis:
        return self.results if isinstance(self.results, Analysis) else self.results.analysis

    @property
    def topics(self) -> list[Topic] | None:
        return self.results.topics

    @functools.cached_property
    def topic_map(self) -> TopicMap | None:
        return self.model.topic_map(self.results.edits)

    def explain(self, rows: Iterable[Row], words: bool = True) -> Iterator[tuple[Row, Explained]]:
        """Each row with its explanation, under the user's topics. Without `words` it is faster."""
        return document.explain(self.model, rows, self.topic_map, words)

    def predict(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Prediction]]:
        """Each row with its prediction, or with its topics where the model predicts nothing."""
        if self.model.target.names:
            return document.predictions(self.model, rows)
        return ((row, document.topics_only(record)) for row, record in self.explain(rows, words=False))
