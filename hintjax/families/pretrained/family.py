"""HINT over a frozen sentence encoder: the `pretrained` recipe. `start` fits its head and finds its topics."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import jax
import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, SentenceTopics
from hintjax.analysis.topics.find.space import Placed, TopicSpace
from hintjax.config.keys import moved_to
from hintjax.data import Corpus
from hintjax.data.targets import Labels, Target
from hintjax.encoders.frozen.group import Encoders
from hintjax.encoders.frozen.vectors import SentenceVectors, sentence_weights, weighted_sums
from hintjax.families.features import Features
from hintjax.families.pretrained.ngrams import Ngrams
from hintjax.families.protocol import Family, Fit, Parts
from hintjax.files import Blob
from hintjax.model.batching.sentences import ReadDocuments, SentenceBatches
from hintjax.model.frozen.hint import FrozenHint, GraphParts, graph_parts, slope_basis
from hintjax.model.settings import HintSettings
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.reader import TextReader
from hintjax.text.vectors import unit
from hintjax.training.compute import devices
from hintjax.training.labels import for_batches
from hintjax.training.loop import Task, Trainer, epochs_for
from hintjax.training.session import Session
from hintjax.training.step import StepSettings, step_settings
from hintjax.training.terms import check_terms
from hintjax.training.validation import Validation

_HEAD_START, _HEAD_START_A_DOCUMENT = 3.0, 0.003  # nats
_NETWORK_CONSTANTS = ("centre", "spread")
_UNFAMILIAR = "This text is unlike the training text, so its result may mean little."


@dataclasses.dataclass(frozen=True, eq=False)
class FrozenHintFamily(Family):
    """Its constants hold the closed form's "head", the "ngrams" and the "topic_space"; its params are the graph's.

    Attributes:
        encoded: The vectors that `fit` made, so that the model which it returns need not encode the corpus again.
    """

    encoded: SentenceVectors | None = None
    words_at_once: ClassVar[int] = 30_000  # a word's vector has a thousand numbers
    methods = ("contribution", "topic_attention")

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        check_terms(config)

    @classmethod
    def fetch(cls, config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
        return Encoders.choose(config, texts).files

    @classmethod
    def offline_config(cls, config: ConfigDict) -> ConfigDict | None:
        """Nothing stands in for an encoder that the user named."""
        if config.model.pretrained != "auto":
            return None
        return moved_to(config, "lstm", {"data.text_rules": config.data.text_rules})

    @classmethod
    def reader(cls, config: ConfigDict, files: Mapping[str, Blob]) -> TextReader:
        encoders = Encoders.from_files(files)
        return TextReader(config, encoders.tokenizer, encoders.positions, spells=True)

    @classmethod
    def learns_from(cls, corpus: Corpus) -> tuple[str, ...]:
        """Cross-validation judges every row without setting any aside, so only a source's own splits are kept out."""
        return tuple(part for part in ("train", "dev", "test", "unlabelled") if part not in corpus.own_splits)

    @classmethod
    def default_epochs(cls, config: ConfigDict, documents: int) -> int:
        return epochs_for(600, documents, config.train.batch_size, 3, 20)

    @functools.cached_property
    def vectors(self) -> SentenceVectors:
        return self.encoded or SentenceVectors(Encoders.from_files(self.files))

    @functools.cached_property
    def settings(self) -> HintSettings:
        return self.settings_for(len(self.variables["params"]["autoencoder"]["decoder"]))

    def settings_for(self, topics: int) -> HintSettings:
        keys = ("node_units", "graph_layers", "edge_sharpness", "topic_sharpness", "sentence_dropout")
        own = {key: self.config.model[key] for key in keys}
        sizes: Any = {"classes": len(self.target.names), "vector_width": self.vectors.encoders.width, "topics": topics}
        return HintSettings(vocabulary=0, **sizes, **own)

    @property
    def _constants(self) -> Any:
        return self.variables["constants"]

    @functools.cached_property
    def _space(self) -> TopicSpace:
        return TopicSpace.from_arrays(self._constants["topic_space"])

    @property
    def _ngrams(self) -> Ngrams | None:
        return Ngrams(**self._constants["ngrams"]) if "ngrams" in self._constants else None

    @property
    def _graph_counts(self) -> bool:
        return bool(np.any(self.variables["params"]["classes"]))

    @property
    def step_settings(self) -> StepSettings:
        network = FrozenHint(self.settings, devices.AXIS)
        return step_settings(self.config, network, self.target, frozenset({"mask", "kl"}))

    def task(self, features: Features, shares: int | None = None) -> Task:
        from hintjax.families.pretrained.start import closed_form  # only training needs its imports

        return self._task(features, self._for_training(features, closed_form(self, features, None).scores), shares)

    def _task(self, features: Features, read: ReadDocuments, shares: int | None = None) -> Task:
        """The steps learn what the closed form misses on rows that it has not seen."""
        config, target, dev = self.config, self.target, features.parts["dev"]
        chosen = np.concatenate([features.parts["train"], features.parts["unlabelled"]])
        batches = SentenceBatches(read, chosen, config.train.batch_size, config.seed, shares or jax.device_count())

        def dev_logits(variables: Any, own: np.ndarray) -> np.ndarray:
            return read.start[dev[own]] + self._graph(variables, read, dev[own]).scores

        validation = Validation.of(config, target, features.labels[chosen], features.labels[dev], dev_logits)
        epochs = self.default_epochs(config, len(features.parts["train"]))
        return Task(self.step_settings, batches, epochs, validation, _HEAD_START + _HEAD_START_A_DOCUMENT * len(dev))

    def _for_training(self, features: Features, start: Float[np.ndarray, "documents outputs"]) -> ReadDocuments:
        target, labelled = self.target, self.target.labelled(features.labels)
        targets = np.where(labelled[:, None], target.raw_matrix(features.labels), np.nan).astype(np.float32)
        labels = np.maximum(for_batches(target, features.labels)[0], 0)
        read, _ = self._read(features.documents, self.vectors.of(features.documents))
        return read._replace(start=start, labels=labels, targets=targets)

    def fit(self, features: Features, session: Session) -> Fit:
        """Encodes the corpus, fits the head, finds the topics unless it is resuming, and then takes gradient steps."""
        from hintjax.families.pretrained.start import closed_form, first_variables  # only training needs its imports

        start = closed_form(self, features, session.cache)
        variables = self.variables or first_variables(self, features, start)
        model = dataclasses.replace(self, variables=variables, encoded=self.vectors)
        if start.closed_form is None:  # there are no labels
            return Fit(model, [], 0, 0)
        return model._stepped(features, session, start.scores, start.closed_form.unseen_predictions())

    def _stepped(
        self,
        features: Features,
        session: Session,
        scores: Float[np.ndarray, "documents outputs"],
        unseen: Float[np.ndarray, "labelled outputs"],
    ) -> Fit:
        """Trains the graph on what the closed form's `scores` miss. `unseen` are its cross-validated predictions."""
        variables, read, fit = self.variables, self._for_training(features, scores), Fit(self, [], 0, 0)
        learned, dev = np.flatnonzero(self.target.labelled(features.labels[: features.learned])), features.parts["dev"]
        if len(dev):  # without held-out labels, no step could be shown to win
            variables, steps, progress = Trainer(self.config, self._task(features, read), variables, session).run()
            fit = Fit(self, progress.history, steps, progress.best_step)

        # The graph and the choice of its best step have seen labels, so the closed form alone is judged.
        held_out, target = np.full(scores.shape, np.nan), self._calibrated(scores[learned], features.labels[learned])
        held_out[dev] = target.link(target.calibrate(scores[dev]))
        held_out[learned] = unseen
        if fit.best_step:
            rows = np.union1d(dev, np.setdiff1d(learned, features.parts["train"]))
            target = self._calibrated(scores[rows] + self._graph(variables, read, rows).scores, features.labels[rows])
        return fit._replace(family=dataclasses.replace(self, variables=variables, target=target), held_out=held_out)

    def _calibrated(self, raw: Float[np.ndarray, "n outputs"], labels: Labels) -> Target:
        if not self.config.train.calibrate:
            return self.target
        return self.target.calibrated(self.target.fit_calibration(raw, labels))

    def _read(
        self, documents: Documents, vectors: Float[np.ndarray, "sentences width"]
    ) -> tuple[ReadDocuments, Placed]:
        placed = self._space.place(vectors[:, self.vectors.encoders.topic_columns], documents)
        nothing = np.zeros((len(documents), len(self.target.names)), np.float32)
        by_document = (nothing, np.zeros(len(documents), np.int32), nothing)
        read = ReadDocuments(
            documents, vectors, placed.attended, placed.has_topic, sentence_weights(documents), *by_document
        )
        return read, placed

    def _graph(self, variables: Any, read: ReadDocuments, chosen: Int[np.ndarray, " chosen"]) -> Any:
        """`GraphParts`, as NumPy arrays."""
        constants = {name: variables["constants"][name] for name in _NETWORK_CONSTANTS}
        own = jax.device_put(devices.to_host({"params": variables["params"], "constants": constants}))
        found = []
        for batch, sentences, documents in read.in_order(chosen):
            scores, *by_sentence = jax.device_get(_graph_parts(self.settings, own, batch))
            found.append([scores[:documents], *(values[:sentences] for values in by_sentence)])
        return GraphParts._make(map(np.concatenate, zip(*found, strict=True)))

    def standardised(self, vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n width"]:
        return (vectors - self._constants["centre"]) / self._constants["spread"]

    def _linear(self, documents: Documents, by_sentence: np.ndarray) -> Float[np.ndarray, "documents outputs"]:
        """The closed form's scores, from each sentence's standardised vector times the head's weights."""
        head = self._constants["head"]
        scores = weighted_sums(documents, by_sentence) + head["bias"]
        return scores + self._ngrams.terms(documents).scores(head["ngram_weights"]) if self._ngrams else scores

    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        vectors = self.vectors.of(documents)
        scores = self._linear(documents, self.standardised(vectors) @ self._constants["head"]["weights"])
        if self._graph_counts:
            scores += self._graph(self.variables, self._read(documents, vectors)[0], np.arange(len(documents))).scores
        return scores

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        head, word_vectors = self._constants["head"], self.vectors.of_words(documents) if words else None
        vectors = self.vectors.of(documents)
        read, placed = self._read(documents, vectors)
        graph, states = self._graph(self.variables, read, np.arange(len(documents))), self.standardised(vectors)
        by_ngram = np.zeros((len(documents.tokens), len(head["bias"])), np.float32)
        if self._ngrams:
            by_ngram = self._ngrams.terms(documents).word_scores(head["ngram_weights"])
        sentences = self._shares(states, read.weights, graph.slopes) + documents.sum_sentences(by_ngram)

        topic = graph.mixture.argmax(-1)
        topics = SentenceTopics(
            topic=np.where(placed.has_topic, topic, NO_TOPIC),
            largest_z=graph.mixture.max(-1),
            fit=np.sum(self.topic_centres()[topic] * placed.vectors, -1),
            vectors=placed.vectors,
            scores=self._linear(documents.as_sentences(), states @ head["weights"]) + graph.alone,
        )
        by_sentence = (states @ head["weights"]).astype(np.float64)  # or a long document's sum drifts from its parts
        scores = head["bias"] + graph.scores + weighted_sums(documents, by_sentence)
        np.add.at(scores, owners(documents.word_counts), by_ngram)
        found = Parts(scores, np.broadcast_to(head["bias"], scores.shape), sentences, topics=topics)
        if word_vectors is None:
            return found
        sentence, shares = owners(documents.sentence_lengths), self.vectors.word_shares(documents)
        topic_attention = self._topic_attention(documents, word_vectors, shares, topics)
        for number, block in enumerate(self.vectors.encoders.blocks):
            word_vectors[:, block] -= shares[:, number, None] * self._constants["centre"][block]
        word_vectors /= self._constants["spread"]
        by_word = self._shares(word_vectors, read.weights[sentence], graph.slopes[sentence]) + by_ngram
        return found._replace(words=by_word, topic_attention=topic_attention)

    def _shares(
        self,
        states: Float[np.ndarray, "n width"],
        weights: Float[np.ndarray, " n"],
        slopes: Float[np.ndarray, "n units basis"],
    ) -> Float[np.ndarray, "n outputs"]:
        """What sentences' standardised vectors, or words' shares of those, give through the head and the graph."""
        params = self.variables["params"]
        through_graph = np.einsum("nu,nub->nb", states @ params["nodes"]["kernel"], slopes)
        if (basis := slope_basis(params["classes"])) is not None:
            through_graph = through_graph @ basis
        return weights[:, None] * (states @ self._constants["head"]["weights"]) + through_graph

    def _topic_attention(
        self, documents: Documents, word_vectors: np.ndarray, shares: np.ndarray, topics: SentenceTopics
    ) -> Float[np.ndarray, " words"]:
        """Among a sentence's topic words, by how well each word's mean state matches the sentence's topic."""
        sentence = owners(documents.sentence_lengths)
        states = unit(word_vectors[:, self.vectors.encoders.topic_columns])
        match = np.sum(states * self.topic_centres()[topics.topic][sentence], -1)
        usable = self._constants["topic_words"][documents.tokens] & (topics.topic != NO_TOPIC)[sentence]
        weights = np.exp(self.settings.topic_sharpness / 3 * match) * usable
        return weights / np.maximum(np.bincount(sentence, weights), 1e-30)[sentence]

    def integrated_gradients(self, documents: Documents) -> Float[np.ndarray, " words"]:
        """Through the encoders, with the graph's slopes held where they are. The n-grams' part is exact."""
        head, params = self._constants["head"], self.variables["params"]
        read, _ = self._read(documents, self.vectors.of(documents))
        toward = self.target.centre(np.eye(len(head["bias"])))[self.scores(documents).argmax(-1)]
        by_sentence = np.repeat(toward, documents.sentence_counts, 0)
        basis = slope_basis(params["classes"])
        graph = self._graph(self.variables, read, np.arange(len(documents))).slopes
        by_node = np.einsum("nub,nb->nu", graph, by_sentence if basis is None else by_sentence @ basis.T)
        slopes = read.weights[:, None] * (by_sentence @ head["weights"].T) + by_node @ params["nodes"]["kernel"].T
        found = self.vectors.encoders.integrated_gradients(
            documents, (slopes / self._constants["spread"]).astype(np.float32)
        )
        if self._ngrams:
            by_ngram = self._ngrams.terms(documents).word_scores(head["ngram_weights"])
            found = found + np.sum(by_ngram * np.repeat(toward, documents.word_counts, 0), -1)
        return found

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        vectors = self.vectors.of(documents)[:, self.vectors.encoders.topic_columns]
        return [_UNFAMILIAR if unlike else None for unlike in self._space.unfamiliar(vectors, documents)]

    def topic_centres(self) -> Float[np.ndarray, "topics width"]:
        return unit(np.asarray(self.variables["params"]["autoencoder"]["decoder"]))

    def general_topic(self) -> int | None:
        arrays = self._constants["topic_space"]
        return len(arrays["subjects"]) if len(arrays["verdicts"]) else None

    def paper_topics(self) -> tuple[None, Float[np.ndarray, "topics outputs"]]:
        """The topics have no word vectors to rank. As a sentence, a topic is the mean of its own."""
        head = self._constants["head"]
        return None, self._constants["topic_states"] @ head["weights"] + head["bias"]


@functools.partial(jax.jit, static_argnums=0)
def _graph_parts(settings: HintSettings, variables: Any, batch: Any) -> GraphParts:
    with jax.default_matmul_precision("highest"):  # or an accelerator's parts would not add up
        return graph_parts(settings, variables, batch)
