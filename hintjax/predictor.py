"""A trained model, and the one path from texts to probabilities."""

import dataclasses
import functools
import logging
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.baselines import linear
from hintjax.compute import inference
from hintjax.compute.devices import on_local_devices
from hintjax.data import ReadOptions, Row
from hintjax.families.networks import logits_of, settings_of
from hintjax.features.pretrained import Pretrained
from hintjax.features.reading import TextReader
from hintjax.targets.metrics import log_softmax
from hintjax.text.documents import Documents
from hintjax.text.segment import Segments
from hintjax.text.vocabulary import UNKNOWN, Vocabulary

_log = logging.getLogger(__name__)
_CHUNK_WORDS = 200_000
_CHUNK_VALUES = 2_000_000  # words times classes: an explanation has a number for each pair
_ROW_COST = 20  # in words, so that a stream of empty rows is cut into chunks too


class Chunk(NamedTuple):
    """Some rows of a stream, segmented and encoded, with each row's warnings."""

    rows: list[Row]
    segments: list[Segments]
    documents: Documents
    warnings: list[list[str]]


@dataclasses.dataclass
class TrainedModel:
    """Everything that a saved model holds.

    Attributes:
        classes: The classes' names, in the order of the scores.
        prior: Each class's share of the training documents.
        temperature: What calibration divides the scores by.
        columns: The columns that training read, which later files are searched for first.
        class_values: The labels as the Python API was given them, where they were not strings.
        trained_on: The `text_key` of each training text, sorted.
        words: The globally most important words, for models that score a word without its context.
    """

    config: ConfigDict
    vocabulary: Vocabulary
    classes: tuple[str, ...]
    prior: tuple[float, ...]
    variables: Any
    temperature: float = 1.0
    columns: ReadOptions = dataclasses.field(default_factory=ReadOptions)
    class_values: list[Any] | None = None
    trained_on: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0, np.uint64))
    topics: list[dict[str, Any]] | None = None
    metrics: dict[str, Any] | None = None
    report: str | None = None
    pretrained: Pretrained | None = None
    words: list[dict[str, Any]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def name(self) -> str:
        return self.config.model.name

    @functools.cached_property
    def settings(self) -> Any:
        """The network's settings. The linear model has none."""
        return settings_of(self.config, len(self.classes), self.variables, self.pretrained and self.pretrained.settings)

    @functools.cached_property
    def reader(self) -> TextReader:
        return TextReader(self.config, self.pretrained)

    @functools.cached_property
    def _placed(self) -> Any:
        return on_local_devices(self.variables)

    def run(self, function: inference.BatchFunction, documents: Documents) -> inference.Levels:
        return inference.run(function, self.settings, self._placed, documents)

    def scores(self, documents: Documents) -> Float[np.ndarray, "documents classes"]:
        if self.name == "linear":
            return linear.scores(self.variables, documents)
        return self.run(inference.batch_scores, documents).documents["scores"]

    def calibrate(self, scores: Float[np.ndarray, "n classes"]) -> Float[np.ndarray, "n classes"]:
        """Centred across classes and divided by the temperature. It is linear, so parts still add up."""
        scores = scores.astype(np.float64)
        return (scores - scores.mean(-1, keepdims=True)) / self.temperature

    def softmax(self, scores: Float[np.ndarray, "n classes"]) -> Float[np.ndarray, "n classes"]:
        """The probabilities that the network's own scores give."""
        return np.exp(log_softmax(self.calibrate(logits_of(self.config, scores))))

    def probabilities(
        self, documents: Documents, scores: Float[np.ndarray, "documents classes"] | None = None
    ) -> Float[np.ndarray, "documents classes"]:
        """An empty document gets the class prior. Pass the network's `scores` if they are at hand."""
        if scores is None:
            scores = self.scores(documents)
        return np.where(documents.sentence_counts[:, None] > 0, self.softmax(scores), np.array(self.prior))

    def predict(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Float[np.ndarray, " classes"], list[str]]]:
        """Each row with its probabilities and warnings, in order, in memory that does not grow with the stream."""
        for chunk in self.chunks(rows):
            yield from zip(chunk.rows, self.probabilities(chunk.documents), chunk.warnings, strict=True)

    def chunks(self, rows: Iterable[Row]) -> Iterator[Chunk]:
        """Cuts a stream into pieces of bounded size. Warns at its end if the model knew few of its words."""
        words = unknown = 0
        for group in self._groups(rows):
            chunk_rows, segments = map(list, zip(*group, strict=True))
            documents = self.vocabulary.encode_all(segments)
            tokens = np.split(documents.tokens, np.cumsum(documents.word_counts)[:-1])
            words, unknown = words + len(documents.tokens), unknown + int(np.sum(documents.tokens == UNKNOWN))
            yield Chunk(chunk_rows, segments, documents, list(map(self._warnings, segments, tokens)))
        if unknown > words / 2 and not self.pretrained:
            _log.warning(
                "%.0f%% of these words are unknown to the model. Is this the language and the column that it was "
                "trained on?",
                100 * unknown / words,
            )

    def _groups(self, rows: Iterable[Row]) -> Iterator[list[tuple[Row, Segments]]]:
        budget = min(_CHUNK_WORDS, _CHUNK_VALUES // len(self.classes))
        group, size = [], 0
        for row in rows:
            segments = self.reader(row.text, row.place)
            group.append((row, segments))
            size += len(segments.words) + segments.unread + _ROW_COST
            if size >= budget:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _warnings(self, segments: Segments, tokens: np.ndarray) -> list[str]:
        if not len(tokens):
            return ["The text has no words, so the probabilities are the classes' shares in training."]
        warnings = []
        unknown = np.count_nonzero(tokens == UNKNOWN)
        if self.pretrained:
            pass  # word pieces spell any word
        elif not self.vocabulary.is_word[tokens].any():
            warnings.append("The model knows none of these words.")
        elif unknown > len(tokens) / 2:
            warnings.append(f"{unknown} of the {len(tokens)} words are unknown to the model.")
        if segments.unread:
            total = len(tokens) + segments.unread
            warnings.append(f"{segments.unread} of the {total} words were not read ({self.reader.unread_cause}).")
        return warnings
