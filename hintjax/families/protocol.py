"""The family protocol: a model builds, fits, scores and explains itself."""

import abc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from hintjax.analysis.mentions import SentenceTopics
from hintjax.analysis.records import GlobalWord
from hintjax.data import Corpus
from hintjax.data.targets import Calibration, Target
from hintjax.errors import InputError
from hintjax.families.features import Features
from hintjax.files import Blob
from hintjax.text.documents import Documents
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.history import Record
from hintjax.training.session import Session


class Parts(NamedTuple):
    """A model's account of its raw scores. A field is None where it has nothing to say, or was not asked for words.

    A document's `words`, or its `sentences`, and its `base` add up to its `scores`. `importance` has no sign.
    """

    scores: Float[np.ndarray, "documents outputs"]
    base: Float[np.ndarray, "documents outputs"] | None = None
    sentences: Float[np.ndarray, "sentences outputs"] | None = None
    words: Float[np.ndarray, "words outputs"] | None = None
    importance: Float[np.ndarray, " words"] | None = None
    label_attention: Float[np.ndarray, " words"] | None = None
    topic_attention: Float[np.ndarray, " words"] | None = None
    topics: SentenceTopics | None = None


class Fit(NamedTuple):
    """What training gives.

    Attributes:
        held_out: Where the family cross-validates itself: each document's prediction by a fit in which nothing saw
            its label. NaN for the documents that the final model has not seen either.
    """

    variables: Any
    calibration: Calibration
    history: list[Record]
    steps: int | None = None
    best_step: int | None = None
    held_out: Float[np.ndarray, "documents outputs"] | None = None


class Family(abc.ABC):
    """An instance is a model with its weights. What a family does not override, it cannot do.

    Attributes:
        variables: A tree of NumPy arrays. With `files`, it is all that saving needs.
        files: What the model reads besides: a tokenizer, an encoder.
        cache: A folder for what is dear to make again, while the model is trained.
    """

    takes_mask: ClassVar[bool] = False
    every_target: ClassVar[bool] = False
    iterative: ClassVar[bool] = True
    """Whether it trains by steps, and so can be resumed and trained further."""
    has_topics: ClassVar[bool] = False
    has_sentence_topics: ClassVar[bool] = False
    weighs_sentences: ClassVar[bool] = False
    """Whether the `importance` of a sentence's words adds up to something that the model uses."""

    def __init__(
        self, config: ConfigDict, vocabulary: Vocabulary, target: Target, variables: Any, files: Mapping[str, Blob]
    ) -> None:
        self.config, self.vocabulary, self.target = config, vocabulary, target
        self.variables, self.files = variables, files
        self.cache: Path | None = None

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        """Refuses, before any data is read, settings that this family cannot use."""
        name = config.model.name
        if config.model.mask != "none" and not cls.takes_mask:
            raise InputError(f"model.mask goes with model.name cnn, lstm or bert, not {name}.")
        if config.data.target != "class" and not cls.every_target:
            raise InputError(f"The baselines predict classes, so {name} cannot take --target={config.data.target}.")

    @classmethod
    def fetch(cls, config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
        """The `files` of a new model."""
        return {}

    @classmethod
    def offline_config(cls, config: ConfigDict) -> ConfigDict | None:
        """What to train instead if the hub does not serve those files."""
        return None

    @classmethod
    def reader(cls, config: ConfigDict, files: Mapping[str, Blob]) -> TextReader:
        return TextReader(config)

    @classmethod
    def learns_from(cls, corpus: Corpus) -> tuple[str, ...]:
        """The parts of the corpus that give the vocabulary, and that the weights are fitted to."""
        return ("train",)

    @classmethod
    def default_epochs(cls, config: ConfigDict, documents: int) -> int:
        return 1

    @abc.abstractmethod
    def initial_variables(self, features: Features) -> Any:
        """Called on a model that has none yet."""

    @abc.abstractmethod
    def fit(self, features: Features, session: Session) -> Fit: ...

    def fitted(self, fit: Fit) -> Self:
        target = self.target.calibrated(fit.calibration)
        model = type(self)(self.config, self.vocabulary, target, fit.variables, self.files)
        model.cache = self.cache
        return model

    @abc.abstractmethod
    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        """Raw: the target calibrates them."""

    def logits(self, scores: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        """What the target's link is given, where that is not the scores that the parts add up to."""
        return scores

    @property
    def methods(self) -> tuple[str, ...]:
        """Its own rankings of words, of "contribution", "label_attention", "topic_attention" and "importance"."""
        return ()

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        raise InputError(
            f"A {self.config.model.name} model has no word importances of its own. "
            + ("See its topics with `topics`" if self.has_topics else "Train it with model.mask=vmask")
            + ", or use HINT."
        )

    @property
    def chunk_words(self) -> int:
        """How many words it can explain at once, in bounded memory."""
        return min(200_000, 2_000_000 // max(len(self.target.names), 1))

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        """For each document, a warning if it is unlike the training text."""
        return [None] * len(documents)

    integrated_gradients: Any = None
    """`(documents) -> Float[words]`, where the family has gradients: toward each document's predicted output."""

    def global_words(self, counts: Int[np.ndarray, " vocabulary"]) -> list[GlobalWord] | None:
        """The most important words of a model that scores each without its context."""
        return None

    def topic_centres(self) -> Float[np.ndarray, "topics width"]:
        """The trained topics, as unit vectors."""
        raise NotImplementedError

    def paper_topics(self) -> tuple[list[list[str]] | None, Float[np.ndarray, "topics outputs"]]:
        """HINT §4: each topic's words by its vector, if it has any, and that vector's raw scores as a sentence."""
        raise NotImplementedError

    def document_topics(
        self, documents: Documents
    ) -> tuple[Float[np.ndarray, "documents outputs"], Float[np.ndarray, "documents topics"]]:
        """Raw scores and mixtures, where topics belong to whole documents."""
        raise NotImplementedError

    def topic_push(self) -> Float[np.ndarray, "topics outputs"]:
        """What all of a document's mixture on one topic adds to its raw scores."""
        raise NotImplementedError
