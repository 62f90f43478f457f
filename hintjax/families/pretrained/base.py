"""What is linear in a model over frozen encoders: a head on the sentences' vectors, and the n-grams."""

import abc
import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, Codes
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Corpus
from hintjax.encoders.frozen.group import Clauses, Encoders
from hintjax.encoders.frozen.vectors import ClauseVectors, sentence_weights
from hintjax.families.pretrained.ngrams import Ngrams
from hintjax.families.protocol import Family, Parts
from hintjax.files import Blob
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.reader import TextReader
from hintjax.text.vectors import sums_by, unit

KEPT_TOPICS = "kept_topics.npz"
UNFAMILIAR = "This text is unlike the training text, so its result may mean little."


class Upper(NamedTuple):
    """What a model adds to the linear head, as a function that is affine in each clause's standardised vector.

    Attributes:
        codes: The clauses' topics and tones. Their `scores` are what this part adds to a sentence that stands alone.
        reads: Takes a clause's part of its sentence's standardised vector to a few numbers.
        slopes: Times those numbers, the clause's part of its document's raw scores, but for `evenly`.
        evenly: The rest of its part, which its words share alike.
    """

    codes: Codes
    reads: Float[np.ndarray, "width units"]
    slopes: Float[np.ndarray, "clauses units outputs"]
    evenly: Float[np.ndarray, "clauses outputs"]


@dataclasses.dataclass(frozen=True, eq=False)
class FrozenFamily(Family):
    """Its constants hold the "head", the "ngrams", and the "centre" and "spread" that standardise a vector.

    Attributes:
        encoded: The vectors that `fit` made, so that the model which it returns need not encode the corpus again.
    """

    encoded: ClauseVectors | None = None

    words_at_once: ClassVar[int] = 30_000  # a word's vector has a thousand numbers
    methods = ("contribution", "topic_attention")

    @classmethod
    def reader(cls, config: ConfigDict, files: Mapping[str, Blob]) -> TextReader:
        encoders = Encoders.from_files(files)
        return TextReader(config, encoders.tokenizer, encoders.positions, spells=True, cuts=encoders.cuts)

    @classmethod
    def learns_from(cls, corpus: Corpus) -> tuple[str, ...]:
        """Cross-validation judges every row without setting any aside, so only a source's own splits are kept out."""
        return tuple(part for part in ("train", "dev", "test", "unlabelled") if part not in corpus.own_splits)

    @functools.cached_property
    def vectors(self) -> ClauseVectors:
        return self.encoded or ClauseVectors(Encoders.from_files(self.files))

    @property
    def constants(self) -> Any:
        return self.variables["constants"]

    @abc.abstractmethod
    def upper(self, documents: Documents, clauses: Clauses) -> Upper: ...

    @abc.abstractmethod
    def trained_topics(self) -> TopicMap: ...

    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        return self.parts(documents, words=False).scores

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        head, word_vectors = self.constants["head"], self.vectors.of_words(documents) if words else None
        clauses, by_clause = self.vectors.of(documents), documents.by_clause()
        sentence, upper = owners(np.diff(documents.first_clauses)), self.upper(documents, clauses)
        weights, by_ngram = sentence_weights(documents)[sentence], self._by_ngram(documents)
        states = self._standardised(clauses.vectors.copy(), clauses.shares, is_share=False)
        # In float64, or a long document's sum drifts from its parts.
        own = self._through(states, weights, upper).astype(np.float64) + by_clause.sum_sentences(by_ngram)
        scores = head["bias"] + sums_by(owners(by_clause.sentence_counts), own, len(documents))
        alone = sums_by(sentence, states @ head["weights"], len(documents.sentence_lengths)) + head["bias"]
        if self._ngrams:
            alone += self._ngrams.terms(documents.as_sentences()).scores(head["ngram_weights"])
        codes = upper.codes._replace(scores=upper.codes.scores + alone[sentence])
        found = Parts(scores, np.broadcast_to(head["bias"], scores.shape), own, topics=codes)
        if word_vectors is None:
            return found
        clause = owners(documents.clause_lengths)
        topic_attention = self._topic_attention(documents, word_vectors, codes)
        states = self._standardised(word_vectors, self.vectors.encoders.word_shares(documents), is_share=True)
        evenly = (upper.evenly / documents.clause_lengths[:, None])[clause]
        by_word = self._through(states, weights[clause], upper._replace(slopes=upper.slopes[clause], evenly=evenly))
        by_word += by_ngram
        return found._replace(words=by_word, topic_attention=topic_attention)

    def integrated_gradients(self, documents: Documents) -> Float[np.ndarray, " words"]:
        """Through the encoders, with each sentence's slopes held where they are. The n-grams' part is exact."""
        head, clauses = self.constants["head"], self.vectors.of(documents)
        upper, sentence = self.upper(documents, clauses), owners(np.diff(documents.first_clauses))
        toward = self.target.centre(np.eye(len(head["bias"])))[self.scores(documents).argmax(-1)]
        by_sentence = np.repeat(toward, documents.sentence_counts, 0)
        by_unit = np.einsum("cuo,co->cu", upper.slopes, by_sentence[sentence]) * clauses.shares[:, :1]
        slopes = sentence_weights(documents)[:, None] * (by_sentence @ head["weights"].T)
        slopes += sums_by(sentence, by_unit, len(slopes)) @ upper.reads.T
        slopes = (slopes / self.constants["spread"]).astype(np.float32)
        by_ngram = np.sum(self._by_ngram(documents) * np.repeat(toward, documents.word_counts, 0), -1)
        return self.vectors.encoders.integrated_gradients(documents, slopes) + by_ngram

    def paper_topics(self) -> tuple[None, Float[np.ndarray, "topics outputs"]]:
        """The topics have no word vectors to rank. As a sentence, a topic is the mean of its own."""
        head = self.constants["head"]
        return None, self.constants["topic_states"] @ head["weights"] + head["bias"]

    def _standardised(
        self, vectors: Float[np.ndarray, "n width"], shares: Float[np.ndarray, "n blocks"], is_share: bool
    ) -> Float[np.ndarray, "n width"]:
        """Overwrites clauses' vectors, or words' shares, with their parts of their sentences' standardised vectors."""
        for block, own in zip(self.vectors.encoders.blocks, shares.T, strict=True):
            if not is_share:
                vectors[:, block] *= own[:, None]
            vectors[:, block] -= own[:, None] * self.constants["centre"][block]
        vectors /= self.constants["spread"]
        return vectors

    def _through(
        self, states: Float[np.ndarray, "n width"], weights: Float[np.ndarray, " n"], upper: Upper
    ) -> Float[np.ndarray, "n outputs"]:
        """What parts of standardised vectors give through the head, by their sentences' `weights`, and above it."""
        above = np.einsum("nu,nuo->no", states @ upper.reads, upper.slopes) + upper.evenly
        return weights[:, None] * (states @ self.constants["head"]["weights"]) + above

    @property
    def _ngrams(self) -> Ngrams | None:
        return Ngrams(**self.constants["ngrams"]) if "ngrams" in self.constants else None

    def _by_ngram(self, documents: Documents) -> Float[np.ndarray, "words outputs"]:
        if not self._ngrams:
            return np.zeros((len(documents.tokens), len(self.target.names)), np.float32)
        return self._ngrams.word_scores(documents, self.constants["head"]["ngram_weights"])

    def _topic_attention(
        self, documents: Documents, word_vectors: Float[np.ndarray, "words width"], codes: Codes
    ) -> Float[np.ndarray, " words"]:
        """Among a sentence's topic words, by how well each word's mean state matches its clause's topic."""
        sentence, topic = owners(documents.sentence_lengths), np.repeat(codes.topic, documents.clause_lengths)
        states = unit(word_vectors[:, self.vectors.encoders.topic_columns])
        match = np.sum(states * self.trained_topics().trained[topic], -1)
        usable = self.constants["topic_words"][documents.tokens] & (topic != NO_TOPIC)
        weights = np.exp(self.config.model.topic_sharpness / 3 * match) * usable
        return weights / np.maximum(np.bincount(sentence, weights), 1e-30)[sentence]
