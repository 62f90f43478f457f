"""People's own marks of themes and tones, ratings planted on them, and a coding's scores against them.

A data folder has a subfolder for each set, with train.jsonl.gz and test.jsonl.gz (cebab also dev.jsonl.gz).
"""

import collections
import dataclasses
import gzip
import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from jaxtyping import Bool, Float, Int
from sklearn.metrics import f1_score

from hintjax import HintTopics
from hintjax.analysis.mentions import CRITICISM, PRAISE, TONES, Mentions
from hintjax.data.targets.rating import Rating

Codebook = dict[str, list[str]]
Chosen = Bool[np.ndarray, " documents"] | None

# These are model-written from the names of the themes and their categories, and are not tuned on the data.
HOTEL_CODEBOOK: Codebook = {
    "room": ["Our room was spacious and well furnished.", "The bed was uncomfortable.", "The shower did not work."],
    "staff": ["The staff were friendly and helpful.", "The receptionist was rude.", "Service was slow at check-in."],
    "location": ["The location is ideal.", "It is a long way from the centre.", "It is a short walk to the station."],
    "facilities": [
        "The pool and the gym were great.",
        "The lobby looks dated.",
        "The building has no lift or parking.",
    ],
    "price": ["It was good value for money.", "It is far too expensive.", "They charge extra for everything."],
    "cleanliness": ["Everything was spotlessly clean.", "The bathroom was dirty.", "There were stains and dust."],
    "food": ["Breakfast was delicious.", "The food in the restaurant was poor.", "There was a wide choice of drinks."],
}
CEBAB_CODEBOOK: Codebook = {
    "food": ["The food was delicious.", "My steak was overcooked and bland.", "We had the pasta and a dessert."],
    "service": ["The service was excellent.", "Our waiter was rude and slow.", "The staff looked after us."],
    "ambiance": ["The atmosphere was lovely.", "The decor was dated and ugly.", "The dining room had a nice view."],
    "noise": ["It was too loud to talk.", "It was nice and quiet.", "The noise level was high."],
}
RESTAURANT_CODEBOOK: Codebook = {
    "food": CEBAB_CODEBOOK["food"],
    "service": CEBAB_CODEBOOK["service"],
    "price": HOTEL_CODEBOOK["price"],
    "ambience": CEBAB_CODEBOOK["ambiance"],
}
_POLARITIES = {
    "positive": ["praise"],
    "negative": ["criticism"],
    "neutral": ["neither"],
    "conflict": ["praise", "criticism"],
}
_BASE, _LARGEST_COST, _LARGEST_GAIN, _NOISE = 6.5, 2.4, 1.0, 0.7


@dataclasses.dataclass(frozen=True)
class Marks:
    """A set's training and then its test documents, and people's marks on their sentences. Some have none.

    Attributes:
        document: Each sentence's.
        spans: Where it starts and ends in that document's text.
        opinions: Whether it has each theme in each of `TONES`. After the `themes` comes one for general verdicts.
    """

    texts: list[str]
    is_test: Bool[np.ndarray, " documents"]
    themes: list[str]
    document: Int[np.ndarray, " sentences"]
    spans: Int[np.ndarray, "sentences 2"]
    opinions: Bool[np.ndarray, "sentences themes_and_general 3"]

    def by_document(self, tone: int) -> Bool[np.ndarray, "documents themes"]:
        """Returns whether each document has each theme in this tone."""
        return _any_by(self.document, self.opinions[:, :-1, tone], len(self.texts))


class Planting(NamedTuple):
    """Ratings made from people's marks, and what is therefore true of each theme."""

    ratings: Float[np.ndarray, " documents"]
    cost_each: Float[np.ndarray, " themes"]
    gain_each: Float[np.ndarray, " themes"]
    cost: Float[np.ndarray, " themes"]


class Coding(Protocol):
    """Pieces of text with their topics and tones: the product's `Mentions`, or a peer's sentences."""

    @property
    def document(self) -> Int[np.ndarray, " clauses"]: ...
    @property
    def spans(self) -> Int[np.ndarray, "clauses 2"]: ...
    @property
    def topic(self) -> Int[np.ndarray, " clauses"]: ...
    @property
    def subtopic(self) -> Int[np.ndarray, " clauses"]: ...
    @property
    def tone(self) -> Int[np.ndarray, " clauses"]: ...


def rows(folder: Path, name: str, *splits: str) -> list[dict[str, Any]]:
    """Returns the rows of these splits of a set, each with its "split"."""
    found = []
    for split in splits:
        with gzip.open(folder / name / f"{split}.jsonl.gz") as file:
            found += [json.loads(line) | {"split": split} for line in file]
    return found


def hotel_opinions(folder: Path) -> Marks:
    """OATS's 1,497 hotel reviews (Chebolu et al., 2024), with its annotators' categories grouped into seven themes."""
    reviews, marked = rows(folder, "hotel_opinions", "train", "test"), []
    for number, review in enumerate(reviews):
        end = 0
        for sentence in review["sentences"]:
            start = review["text"].index(sentence["text"], end)
            end = start + len(sentence["text"])
            marked.append((number, (start, end), [(one["theme"], one["tone"]) for one in sentence["opinions"]]))
    return _marks(reviews, list(HOTEL_CODEBOOK), marked)


def restaurants(folder: Path) -> Marks:
    """SemEval-2014's restaurant sentences (Pontiki et al., 2014), each a document."""
    sentences, marked = rows(folder, "restaurants", "train", "test"), []
    for number, sentence in enumerate(sentences):
        opinions = [(theme, tone) for theme, sign in sentence["polarities"].items() for tone in _POLARITIES[sign]]
        marked.append((number, (0, len(sentence["text"])), opinions))
    return _marks(sentences, list(RESTAURANT_CODEBOOK), marked)


def cebab(folder: Path) -> tuple[list[str], Float[np.ndarray, " documents"]]:
    """Returns CEBaB's training reviews (Abraham et al., 2022) and their stars."""
    reviews = rows(folder, "cebab", "train")
    return [review["text"] for review in reviews], np.array([review["label"] for review in reviews], float)


def cebab_rewrites(folder: Path) -> dict[str, list[int]]:
    """Returns for each aspect the stars gained, in each dev or test pair where people took its complaint out."""
    versions = collections.defaultdict(list)
    gains: dict[str, list[int]] = collections.defaultdict(list)
    for review in rows(folder, "cebab", "dev", "test"):
        versions[review["review"]].append(review)
    for aspect, reviews in itertools.product(CEBAB_CODEBOOK, versions.values()):
        own = [review for review in reviews if review["edited"] in (None, aspect)]
        before, after = ([one["label"] for one in own if one[aspect] == sign] for sign in ("negative", "unknown"))
        gains[aspect] += [new - old for old, new in itertools.product(before, after)]
    return dict(gains)


def plant(marks: Marks, seed: int) -> Planting:
    """Returns 6.5, less a cost for each theme criticised, plus a gain for each praised, plus noise."""
    random, themes = np.random.default_rng(seed), len(marks.themes)
    cost_each = random.permutation(np.linspace(0, _LARGEST_COST, themes))
    gain_each = random.permutation(np.linspace(0, _LARGEST_GAIN, themes))
    criticised, praised = marks.by_document(CRITICISM), marks.by_document(PRAISE)
    ratings = _BASE - criticised @ cost_each + praised @ gain_each + random.normal(0, _NOISE, len(marks.texts))
    return Planting(ratings, cost_each, gain_each, cost_each * criticised.mean(0))


def entries(codebook: Codebook) -> list[dict[str, Any]]:
    """Returns the codebook as `edit_topics` takes it."""
    return [{"name": name, "examples": examples} for name, examples in codebook.items()]


def coded(texts: Iterable[str], codebook: Codebook | None = None) -> Any:
    """Returns the product's topics for these texts, which see no labels."""
    model = HintTopics().fit(texts)
    return model.edit_topics(codebook=entries(codebook)) if codebook else model


def mentions_of(model: Any) -> Mentions:
    """Returns the mentions of an estimator's training table."""
    return model._fitted.analysis.mentions


def topic_ids(model: Any, names: Sequence[str]) -> list[int]:
    """Returns the ids of an estimator's topics of these names."""
    ids = {topic["name"].lower(): topic["topic"] for topic in model._fitted.topics}
    return [ids[name.lower()] for name in names]


def rated(mentions: Mentions, ratings: Float[np.ndarray, " documents"]) -> Mentions:
    """Returns the mentions with these ratings as their labels. Coding sees no labels, so one serves every planting."""
    target = Rating.fit(("rating",), ratings.tolist(), None)
    unpredicted, labels = np.zeros((len(mentions), 1)), target.encode(ratings.tolist())
    parts = unpredicted[mentions.document]
    return dataclasses.replace(mentions, target=target, labels=labels, scores=unpredicted, contribution=parts)


def theme_f1(marks: Marks, mentions: Coding, topics: Sequence[int], chosen: Chosen = None) -> float:
    """Returns F1 over the themes of the sentences that have a mark. `topics` has the ids of `marks.themes`."""
    found, own = _by_sentence(marks, mentions, _has_topic(mentions, topics)), marks.opinions.any((1, 2))
    return _f1(marks.opinions[own, :-1].any(-1), found[own], marks.document[own], chosen)


def complaint_f1(marks: Marks, mentions: Coding, topics: Sequence[int], chosen: Chosen = None) -> float:
    """Returns F1 for "this review criticises this theme"."""
    complaints = _has_topic(mentions, topics) & (mentions.tone == CRITICISM)[:, None]
    found = _any_by(mentions.document, complaints, len(marks.texts))
    return _f1(marks.by_document(CRITICISM), found, np.arange(len(marks.texts)), chosen)


def criticism_f1(marks: Marks, mentions: Coding, chosen: Chosen = None) -> float:
    """Returns F1 for "this sentence holds a criticism". One that people left unmarked holds none."""
    found = _by_sentence(marks, mentions, (mentions.tone == CRITICISM)[:, None])
    return _f1(marks.opinions[:, :, CRITICISM].any(-1), found, marks.document, chosen)


def sentence_of(
    marks: Marks, document: Int[np.ndarray, " clauses"], spans: Int[np.ndarray, "clauses 2"]
) -> Int[np.ndarray, " clauses"]:
    """Returns the sentence of `marks` that the middle of each clause lies in, or -1."""
    stride = max(map(len, marks.texts)) + 1
    starts, ends = (marks.document[:, None] * stride + marks.spans).T
    middles = document * stride + spans.sum(1) // 2
    before = np.searchsorted(starts, middles, "right") - 1
    return np.where(middles < ends[before], before, -1)


def _marks(documents: list[dict[str, Any]], themes: list[str], marked: list[Any]) -> Marks:
    numbers, spans, said = zip(*marked, strict=True)
    opinions = np.zeros((len(marked), len(themes) + 1, len(TONES)), bool)
    for sentence, own in enumerate(said):
        for theme, tone in own:
            opinions[sentence, themes.index(theme) if theme in themes else -1, TONES.index(tone)] = True
    is_test = np.array([one["split"] == "test" for one in documents])
    return Marks([one["text"] for one in documents], is_test, themes, np.array(numbers), np.array(spans), opinions)


def _has_topic(mentions: Coding, topics: Sequence[int]) -> Bool[np.ndarray, "clauses themes"]:
    return (mentions.topic[:, None] == topics) | (mentions.subtopic[:, None] == topics)


def _by_sentence(marks: Marks, mentions: Coding, flags: Bool[np.ndarray, "clauses n"]) -> np.ndarray:
    sentence = sentence_of(marks, mentions.document, mentions.spans)
    return _any_by(sentence[sentence >= 0], flags[sentence >= 0], len(marks.document))


def _any_by(owner: np.ndarray, flags: np.ndarray, owners: int) -> np.ndarray:
    found = np.zeros((owners, flags.shape[1]), bool)
    np.logical_or.at(found, owner, flags)
    return found


def _f1(marked: Any, found: np.ndarray, document: np.ndarray, chosen: Chosen) -> float:
    own = slice(None) if chosen is None else chosen[document]
    return float(f1_score(marked[own].ravel(), found[own].ravel()))
