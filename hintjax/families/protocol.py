"""What every model does (`Family`), and what only some can (the protocols below it).

A caller never asks which family it has. It asks what that can do: `isinstance(family, Explains)`, or, before there is
a model, `issubclass(family_of(config), HasSentenceTopics)`. A family has an ability by having its methods.
"""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from hintjax.analysis.mentions import Codes
from hintjax.analysis.records import GlobalWord
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Corpus
from hintjax.data.targets import Target
from hintjax.errors import InputError
from hintjax.families.features import Features
from hintjax.files import Blob
from hintjax.text.documents import Documents
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.history import Record
from hintjax.training.session import Session

if TYPE_CHECKING:
    from hintjax.training.loop import Task


class Parts(NamedTuple):
    """A model's account of its raw scores. A field is None where it has nothing to say, or was not asked for words.

    A document's `words`, or its `clauses`, and its `base` add up to its `scores`. `importance` has no sign.
    """

    scores: Float[np.ndarray, "documents outputs"]
    base: Float[np.ndarray, "documents outputs"] | None = None
    clauses: Float[np.ndarray, "clauses outputs"] | None = None
    words: Float[np.ndarray, "words outputs"] | None = None
    importance: Float[np.ndarray, " words"] | None = None
    sentence_importance: Float[np.ndarray, " sentences"] | None = None
    label_attention: Float[np.ndarray, " words"] | None = None
    topic_attention: Float[np.ndarray, " words"] | None = None
    topics: Codes | None = None


class Fit(NamedTuple):
    """What training gives.

    Attributes:
        family: The model, with its weights and its calibrated target.
        held_out: Where the family cross-validates itself: each document's prediction by a fit in which nothing saw
            its label. NaN for the documents that the final model has not seen either.
        is_yardstick: Whether this is the model whose figures are shown beside every other's.
    """

    family: "Family"
    history: Sequence[Record] = ()
    steps: int | None = None
    best_step: int | None = None
    held_out: Float[np.ndarray, "documents outputs"] | None = None
    is_yardstick: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Family(abc.ABC):
    """An instance is a model. A new family needs `fit` and `scores` alone.

    Attributes:
        variables: A tree of NumPy arrays, or None before `fit`. With `files`, it is all that saving needs.
        files: What the model reads besides: a tokenizer, an encoder.
    """

    config: ConfigDict
    vocabulary: Vocabulary
    target: Target
    variables: Any
    files: Mapping[str, Blob]
    words_at_once: ClassVar[int] = 200_000
    """How many it can score or explain in bounded memory."""

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        """Refuses, before any data is read, settings that it cannot use: by default, any target but classes."""
        if config.data.target != "class":
            name = config.model.name
            raise InputError(f"The baselines predict classes, so {name} cannot take --target={config.data.target}.")

    @classmethod
    def reader(cls, config: ConfigDict, files: Mapping[str, Blob]) -> TextReader:
        """What cuts a text into this model's sentences, words and pieces."""
        return TextReader(config)

    @classmethod
    def learns_from(cls, corpus: Corpus) -> tuple[str, ...]:
        """The parts of the corpus that give the vocabulary, and that the weights are fitted to."""
        return ("train",)

    @abc.abstractmethod
    def fit(self, features: Features, session: Session) -> Fit:
        """Trains a new model, or goes on from the session's checkpoint. This one stays as it is."""

    @abc.abstractmethod
    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        """Raw scores, which the target calibrates and turns into predictions."""

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        """For each document, a warning if it is unlike the training text."""
        return [None] * len(documents)


@runtime_checkable
class Downloads(Protocol):
    @classmethod
    def fetch(cls, config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
        """The `files` of a new model that is to read these texts."""


@runtime_checkable
class HasStandIn(Protocol):
    @classmethod
    def offline_config(cls, config: ConfigDict) -> ConfigDict | None:
        """What to train instead if the hub does not serve its files."""


@runtime_checkable
class DrawsWeights(Protocol):
    """It starts from random weights around vectors that it reads, and a bad file is refused before a run begins."""

    @classmethod
    def sources(cls, config: ConfigDict) -> list[str]:
        """The config keys that name what it reads."""

    def first_variables(self, features: Features) -> Any: ...


@runtime_checkable
class FitsFirst(Protocol):
    """It fits some of its weights before it takes any step."""

    def before_steps(self, features: Features, cache: Path | None) -> Family: ...


@runtime_checkable
class TrainsBySteps(Protocol):
    """It can be resumed, trained further, and have its gradients checked."""

    @classmethod
    def default_epochs(cls, config: ConfigDict, documents: int) -> int: ...

    def task(self, features: Features, shares: int | None = None) -> "Task":
        """What it asks of the loop. A batch is cut into `shares`, or else as the devices need."""


@runtime_checkable
class Squashes(Protocol):
    def logits(self, scores: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        """What the target is given, where that is not the raw scores that the parts add up to."""


@runtime_checkable
class Explains(Protocol):
    @property
    def methods(self) -> tuple[str, ...]:
        """Its own rankings of words, of "contribution", "label_attention", "topic_attention" and "importance"."""

    def parts(self, documents: Documents, words: bool = True) -> Parts: ...


@runtime_checkable
class HasGradients(Protocol):
    def integrated_gradients(self, documents: Documents) -> Float[np.ndarray, " words"]:
        """Each word's part in its document's predicted output."""


@runtime_checkable
class ListsWords(Protocol):
    def global_words(self, counts: Int[np.ndarray, " vocabulary"]) -> list[GlobalWord] | None:
        """The most important words of a model that scores each without its context."""


@runtime_checkable
class HasTopics(Protocol):
    def paper_topics(self) -> tuple[list[list[str]] | None, Float[np.ndarray, "topics outputs"]]:
        """HINT §4: each topic's words by its vector, if it has any, and that vector's raw scores as a sentence."""


@runtime_checkable
class HasSentenceTopics(HasTopics, Protocol):
    """Its `parts` give each clause a topic, or each sentence where it cuts no clauses."""

    def trained_topics(self) -> TopicMap:
        """Its topics before any edit: their unit vectors, the parents of sub-topics, and which hold bare verdicts."""


@runtime_checkable
class LendsTopics(Protocol):
    """A later model can have exactly its topics."""

    def lent_topics(self, heir: Family) -> dict[str, Blob] | None:
        """The files that give them to a family that has learned nothing yet, or None if it could not use them."""


@runtime_checkable
class HasDocumentTopics(HasTopics, Protocol):
    def document_topics(
        self, documents: Documents
    ) -> tuple[Float[np.ndarray, "documents outputs"], Float[np.ndarray, "documents topics"]]:
        """The documents' raw scores, and their mixtures of topics."""

    def topic_push(self) -> Float[np.ndarray, "topics outputs"]:
        """What all of a document's mixture on one topic adds to its raw scores."""
