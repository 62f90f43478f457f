"""A trained model, and the one path from texts to predictions."""

import dataclasses
import functools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from hintjax.analysis.mentions import Codes
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Edits
from hintjax.data import Label, ReadOptions, Row
from hintjax.data.columns.labels import match_labels
from hintjax.data.targets import Target
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.families.features import stored_passages
from hintjax.families.protocol import Explains, Family, HasSentenceTopics, HasTopics, Squashes
from hintjax.files import Blob
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.reader import TextReader
from hintjax.text.segment import Segments
from hintjax.text.vocabulary import UNKNOWN, Vocabulary

_log = logging.getLogger(__name__)
_ROW_COST = 20  # in words, so that a stream of empty rows is cut into chunks too


class Chunk(NamedTuple):
    """Some rows of a stream, segmented and encoded."""

    rows: list[Row]
    segments: list[Segments]
    documents: Documents


@dataclasses.dataclass(frozen=True, eq=False)
class TrainedModel:
    """What predicts and explains. What it made of its training table is an `Analysis`.

    Attributes:
        variables: A tree of NumPy arrays.
        files: The family's own files, such as its encoders, by their path in the workdir.
        columns: How training read its source. Later files are searched for these columns first.
        class_values: The labels as the Python API was given them, where they were not strings.
        trained_on: The `text_key` of each training text, sorted.
    """

    config: ConfigDict
    vocabulary: Vocabulary
    target: Target
    variables: Any
    files: dict[str, Blob] = dataclasses.field(default_factory=dict)
    columns: ReadOptions = dataclasses.field(default_factory=ReadOptions)
    class_values: list[Any] | None = None
    trained_on: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0, np.uint64))

    @functools.cached_property
    def family(self) -> Family:
        return family_of(self.config, self.files)(self.config, self.vocabulary, self.target, self.variables, self.files)

    def trained_as(self, family: Family) -> "TrainedModel":
        """This model with the weights and target that a fit gave. It keeps that family, and so what it has encoded."""
        model = dataclasses.replace(self, target=family.target, variables=family.variables)
        vars(model)["family"] = family
        return model

    @functools.cached_property
    def reader(self) -> TextReader:
        return self.family.reader(self.config, self.files).keeping_apart(stored_passages(self.files))

    @property
    def name(self) -> str:
        """For messages. Ask `family` what the model can do."""
        return self.config.model.name

    @property
    def methods(self) -> tuple[str, ...]:
        """Its own rankings of words. It has none if it cannot explain itself."""
        return self.family.methods if isinstance(self.family, Explains) else ()

    @property
    def explainer(self) -> Explains:
        """The family, or an error that says which models can explain themselves."""
        if isinstance(self.family, Explains):
            return self.family
        advice = (
            "See its topics with `topics`" if isinstance(self.family, HasTopics) else "Train it with model.mask=vmask"
        )
        raise InputError(f"A {self.name} model has no word importances of its own. {advice}, or use HINT.")

    @property
    def chunk_words(self) -> int:
        """How many words it can explain at once, in bounded memory."""
        return min(self.family.words_at_once, 2_000_000 // max(len(self.target.names), 1))

    @functools.cached_property
    def coder(self) -> Coder | None:
        """What the analysis may ask of this model, or None if it gives sentences no topics."""
        if not isinstance(self.family, HasSentenceTopics):
            return None
        return Coder(self.family.trained_topics(), self.reader, self._place, self.link)

    def _place(self, texts: Sequence[str]) -> tuple[Codes, Int[np.ndarray, " clauses"]]:
        documents = self.encode(map(self.reader, texts))
        codes = self.explainer.parts(documents, words=False).topics
        assert codes is not None
        return codes, owners(documents.by_clause().sentence_counts)

    def topic_map(self, edits: Edits | None) -> TopicMap | None:
        """From this model's topics of clauses, if it has any, to the user's."""
        return self.coder.topics.under(edits) if self.coder else None

    def check_topics(self) -> None:
        if not isinstance(self.family, HasTopics):
            raise InputError(f"A {self.name} model has no topics. HINT and Scholar do.")

    def known_label(self, label: Label) -> Label:
        """A later file's label as the model spells it, or None if the model does not know it."""
        return match_labels(label, self.target.names)

    def link(self, raw: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        """The predictions that the family's own scores give."""
        logits = self.family.logits(raw) if isinstance(self.family, Squashes) else raw
        return self.target.link(self.target.calibrate(logits))

    def predictions(
        self, documents: Documents, raw: Float[np.ndarray, "documents outputs"] | None = None
    ) -> Float[np.ndarray, "documents outputs"]:
        """Probabilities, or the rating. An empty document gets the prior. Pass the `raw` scores if they are at hand."""
        if raw is None:
            raw = self.family.scores(documents)
        return np.where(documents.sentence_counts[:, None] > 0, self.link(raw), np.array(self.target.prior))

    def predict(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Float[np.ndarray, " outputs"], list[str]]]:
        """Each row with its prediction and warnings, in order, in memory that does not grow with the stream."""
        for chunk in self.chunks(rows):
            yield from zip(chunk.rows, self.predictions(chunk.documents), self.warnings(chunk), strict=True)

    def encode(self, segments: Iterable[Segments]) -> Documents:
        return self.vocabulary.encode_all(segments, self.reader.spells)

    def chunks(self, rows: Iterable[Row]) -> Iterator[Chunk]:
        """Cuts a stream into pieces of bounded size. Warns at its end if the model knew few of its words."""
        words = unknown = 0
        for group in self._groups(rows):
            chunk_rows, segments = map(list, zip(*group, strict=True))
            documents = self.encode(segments)
            words, unknown = words + len(documents.tokens), unknown + int(np.sum(documents.tokens == UNKNOWN))
            yield Chunk(chunk_rows, segments, documents)
        self.warn_of_unknown_words(unknown, words)

    def warn_of_unknown_words(self, unknown: int, words: int) -> None:
        if unknown > words / 2 and not self.reader.reads_pieces:
            _log.warning(
                "%.0f%% of these words are unknown to the model. Is this the language and the column that it was "
                "trained on?",
                100 * unknown / words,
            )

    def _groups(self, rows: Iterable[Row]) -> Iterator[list[tuple[Row, Segments]]]:
        group, size, budget = [], 0, self.chunk_words
        for row in rows:
            segments = self.reader(row.text, row.place)
            group.append((row, segments))
            size += len(segments.words) + segments.unread + _ROW_COST
            if size >= budget:
                yield group
                group, size = [], 0
        if group:
            yield group

    def warnings(self, chunk: Chunk) -> list[list[str]]:
        return list(map(self._warnings, chunk.segments, self.family.unfamiliar(chunk.documents)))

    def _warnings(self, segments: Segments, unfamiliar: str | None) -> list[str]:
        if not segments.words:
            return [f"The text has no words, so {self.target.prior_in_words}."]
        warnings = [unfamiliar] if unfamiliar else []
        if segments.unread:
            total = len(segments.words) + segments.unread
            warnings.append(f"{segments.unread} of the {total} words were not read ({self.reader.unread_cause}).")
        return warnings
