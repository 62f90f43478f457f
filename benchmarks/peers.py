"""What an analyst would do instead, given the same codebook: BERTopic with a sentiment model, or keyword counts.

The models need the `bench` extra. Their answers are kept in a cache, and then need nothing.
"""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import sentencex
from jaxtyping import Bool, Float, Int
from scipy import stats
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.marks import Codebook
from hintjax.analysis.costs import Z
from hintjax.analysis.mentions import CRITICISM, NEITHER, NO_TOPIC, PRAISE

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# Each is the peer's best on hotel_opinions' training rows. The sentiment model has no neutral class but its doubt.
LEAST_SIMILARITY, SURE = 0.3, 0.98
_STEM = 5  # letters, so that "clean" counts "cleanliness"


class Found(NamedTuple):
    """Each theme's figures. `margin` is half of the 95% interval of `cost`. `named` are those called costliest."""

    cost_each: Float[np.ndarray, " themes"]
    cost: Float[np.ndarray, " themes"]
    margin: Float[np.ndarray, " themes"]
    named: list[int]


class Sentences(NamedTuple):
    """A peer's coding. A topic is a place in the codebook."""

    document: Int[np.ndarray, " sentences"]
    spans: Int[np.ndarray, "sentences 2"]
    topic: Int[np.ndarray, " sentences"]
    tone: Int[np.ndarray, " sentences"]

    @property
    def subtopic(self) -> Int[np.ndarray, " sentences"]:
        return np.full(len(self.topic), NO_TOPIC)

    def by_document(self, tone: int, documents: int) -> Bool[np.ndarray, "documents themes"]:
        found, own = np.zeros((documents, self.topic.max() + 1), bool), (self.tone == tone) & (self.topic != NO_TOPIC)
        found[self.document[own], self.topic[own]] = True
        return found


def split(texts: Sequence[str]) -> tuple[Int[np.ndarray, " sentences"], Int[np.ndarray, "sentences 2"]]:
    """Returns each sentence's document and span, for a set that people did not cut."""
    found = [
        (number, one["start_index"], one["end_index"])
        for number, text in enumerate(texts)
        for one in sentencex.get_sentence_boundaries("en", text)
    ]
    return np.array(found)[:, 0], np.array(found)[:, 1:]


def bertopic(
    texts: Sequence[str], document: np.ndarray, spans: np.ndarray, codebook: Codebook | None, cache: Path
) -> Sentences:
    """Returns these sentences' themes by BERTopic's zero-shot topics, and their tones by the sentiment model."""
    kept = joblib.Memory(cache, verbose=0).cache
    sentences = [texts[number][start:end] for number, (start, end) in zip(document, spans, strict=True)]
    negative, topic = kept(_negative)(sentences), np.full(len(sentences), NO_TOPIC)
    if codebook:
        themes = [f"{name}: {' '.join(examples)}" for name, examples in codebook.items()]
        topic = kept(_zero_shot)(sentences, kept(_vectors)(sentences), themes, LEAST_SIMILARITY)
    tone = np.select([negative >= SURE, negative <= 1 - SURE], [CRITICISM, PRAISE], NEITHER)
    return Sentences(document, spans, topic, tone)


def difference_of_means(coding: Sentences, ratings: Float[np.ndarray, " documents"]) -> Found:
    """Returns how much lower those who criticise each theme rate than everyone else, with Welch's interval."""
    criticised = coding.by_document(CRITICISM, len(ratings))
    tests = [stats.ttest_ind(ratings[~own], ratings[own], equal_var=False) for own in criticised.T]
    low, high = np.array([test.confidence_interval() for test in tests]).T
    return _found((low + high) / 2, (low + high) / 2 * criticised.mean(0), (high - low) / 2 * criticised.mean(0))


def regression(coding: Sentences, ratings: Float[np.ndarray, " documents"]) -> Found:
    """Returns the costs by least squares on who criticises and who praises each theme."""
    criticised, praised = (coding.by_document(tone, len(ratings)) for tone in (CRITICISM, PRAISE))
    coefficients, covariance = _least_squares(np.c_[criticised, praised], ratings)
    shares = criticised.mean(0)
    each, error = -coefficients[: len(shares)], np.sqrt(np.diag(covariance))[: len(shares)]
    return _found(each, each * shares, Z * error * shares)


def keyword_counts(texts: Sequence[str], codebook: Codebook) -> list[Int[np.ndarray, "documents keywords"]]:
    """Returns for each theme the counts of its name's and examples' words. A shared word goes to its first theme."""
    stems, counts, taken = list(map(_stems, texts)), [], set[str]()
    for name, examples in codebook.items():
        own = sorted(set(_stems(" ".join([name, *examples]))) - taken)
        counts.append(np.array([[words.count(keyword) for keyword in own] for words in stems]))
        taken.update(own)
    return counts


def keyword_regression(counts: list[np.ndarray], ratings: Float[np.ndarray, " documents"]) -> Found:
    """Returns what each theme's keywords take off the rating, of those that lower it in one regression on all."""
    table, figures = np.column_stack(counts), []
    coefficients, covariance = _least_squares(table, ratings)
    edges = np.cumsum([0, *(own.shape[1] for own in counts)])
    for start, end in itertools.pairwise(edges):
        lowering = start + np.flatnonzero(coefficients[start:end] < 0)
        means, share = table[:, lowering].mean(0), table[:, lowering].any(1).mean()
        cost, variance = -coefficients[lowering] @ means, means @ covariance[np.ix_(lowering, lowering)] @ means
        figures.append((cost / share if share else 0.0, cost, Z * np.sqrt(variance)))
    return _found(*np.array(figures).T)


def _found(cost_each: np.ndarray, cost: np.ndarray, margin: np.ndarray) -> Found:
    """A careful analyst names the largest cost, if its interval is above zero."""
    first = int(cost.argmax())
    return Found(cost_each, cost, margin, [first] if cost[first] > margin[first] else [])


def _least_squares(table: np.ndarray, ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the coefficients and their covariance."""
    x, y = table - table.mean(0), ratings - ratings.mean()
    inverse = np.linalg.pinv(x.T @ x)
    coefficients = inverse @ x.T @ y
    return coefficients, inverse * np.sum((y - x @ coefficients) ** 2) / (len(y) - len(inverse) - 1)


def _stems(text: str) -> list[str]:
    words = re.findall(r"[a-z]+", text.lower())
    return [word.removesuffix("s")[:_STEM] for word in words if word not in ENGLISH_STOP_WORDS]


def _negative(sentences: list[str]) -> Float[np.ndarray, " sentences"]:
    from transformers import pipeline

    order, chances = np.argsort(list(map(len, sentences))), np.zeros(len(sentences))  # less padding
    model = pipeline("text-classification", SENTIMENT, device="cpu")
    answers = model([sentences[number] for number in order], batch_size=32, truncation=True)
    chances[order] = [one["score"] if one["label"] == "NEGATIVE" else 1 - one["score"] for one in answers]
    return chances


def _vectors(sentences: list[str]) -> Float[np.ndarray, "sentences width"]:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENCODER, device="cpu").encode(sentences)


def _zero_shot(sentences: list[str], vectors: np.ndarray, themes: list[str], least: float) -> np.ndarray:
    """A sentence that BERTopic leaves to clusters of its own has no theme."""
    from bertopic import BERTopic
    from umap import UMAP

    reduction = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model = BERTopic(
        embedding_model=ENCODER, umap_model=reduction, zeroshot_topic_list=themes, zeroshot_min_similarity=least
    )
    topics, _ = model.fit_transform(sentences, vectors)
    place = {topic: themes.index(label) for topic, label in model.topic_labels_.items() if label in themes}
    return np.array([place.get(topic, NO_TOPIC) for topic in topics])
