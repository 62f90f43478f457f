"""Are the tones and the costs true? Holds them against people's marks, planted ratings, and an experiment.

    python -m benchmarks.costs FOLDER [--only PART ...]

Writes benchmarks/results/costs.json, which docs/trust.md explains. The peers need the `bench` extra on their first run.
"""

import argparse
import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Float

from benchmarks import marks as people
from benchmarks import peers
from benchmarks.peers import Found
from benchmarks.planted_changes import planted_changes
from hintjax import HintRegressor
from hintjax.analysis.estimates import estimates
from hintjax.analysis.mentions import CRITICISM, NO_TOPIC, PRAISE, TONES
from hintjax.files import write_json

RESULTS = Path(__file__).parent / "results" / "costs.json"
PLANTINGS, SHUFFLES = 30, 100
_SHORT = 3  # words

Ratings = Float[np.ndarray, " documents"]
Method = Callable[[Ratings], Found]
Figures = dict[str, Any]


class Sets:
    """The data, and each system's coding of it. Each is made once, when a part first needs it."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder, self.cache = folder, cache

    @functools.cached_property
    def hotels(self) -> people.Marks:
        return people.hotel_opinions(self.folder)

    @functools.cached_property
    def hotel_model(self) -> Any:
        return people.coded(self.hotels.texts, people.HOTEL_CODEBOOK)

    @functools.cached_property
    def hotel_peer(self) -> peers.Sentences:
        marks = self.hotels
        return peers.bertopic(marks.texts, marks.document, marks.spans, people.HOTEL_CODEBOOK, self.cache)

    @functools.cached_property
    def cebab(self) -> tuple[list[str], Ratings]:
        return people.cebab(self.folder)

    @functools.cached_property
    def cebab_model(self) -> Any:
        return HintRegressor().fit(*self.cebab).edit_topics(codebook=people.entries(people.CEBAB_CODEBOOK))

    @functools.cached_property
    def cebab_methods(self) -> dict[str, Method]:
        texts, codebook = self.cebab[0], people.CEBAB_CODEBOOK
        peer = peers.bertopic(texts, *peers.split(texts), codebook, self.cache)
        return _methods(texts, codebook, self.cebab_model, peer)


def tone(sets: Sets) -> Figures:
    """Returns F1 for "this sentence holds a criticism". No system sees a label."""
    figures = {}
    for name, marks in ("hotel_opinions", sets.hotels), ("restaurants", people.restaurants(sets.folder)):
        codings: dict[str, people.Coding] = {
            "hintjax": people.mentions_of(people.coded(marks.texts)),
            "sentiment_model": peers.bertopic(marks.texts, marks.document, marks.spans, None, sets.cache),
        }
        figures[name] = {
            system: _by_split(marks, functools.partial(people.criticism_f1, marks, coding))
            for system, coding in codings.items()
        }
    return figures


def complaints(sets: Sets) -> Figures:
    """Returns F1 for a sentence's themes, and for "this review criticises this theme", from the codebook alone."""
    marks, model = sets.hotels, sets.hotel_model
    codings: dict[str, tuple[people.Coding, Sequence[int]]] = {
        "hintjax": (people.mentions_of(model), people.topic_ids(model, marks.themes)),
        "bertopic": (sets.hotel_peer, range(len(marks.themes))),
    }
    return {
        system: {
            measure.__name__: _by_split(marks, functools.partial(measure, marks, *coding))
            for measure in (people.theme_f1, people.complaint_f1)
        }
        for system, coding in codings.items()
    }


def planted_hotels(sets: Sets) -> Figures:
    """Returns how near each method comes to costs that were planted on people's marks of hotel_opinions."""
    marks = sets.hotels
    methods = _methods(marks.texts, people.HOTEL_CODEBOOK, sets.hotel_model, sets.hotel_peer)
    return _against_plantings(marks, methods)


def planted_restaurants(sets: Sets) -> Figures:
    """Returns the same for restaurants, whose documents are single sentences."""
    marks, codebook = people.restaurants(sets.folder), people.RESTAURANT_CODEBOOK
    peer = peers.bertopic(marks.texts, marks.document, marks.spans, codebook, sets.cache)
    return _against_plantings(marks, _methods(marks.texts, codebook, people.coded(marks.texts, codebook), peer))


def rewrites(sets: Sets) -> Figures:
    """Returns the stars that one complaint costs: by people who took it out of a review, and by each method."""
    gains, aspects = people.cebab_rewrites(sets.folder), list(people.CEBAB_CODEBOOK)
    true = np.array([np.mean(gains[aspect]) for aspect in aspects])
    figures: Figures = {"pairs": {aspect: len(gains[aspect]) for aspect in aspects}}
    figures["people"] = dict(zip(aspects, true, strict=True))
    for name, method in sets.cebab_methods.items():
        each = method(sets.cebab[1]).cost_each
        figures[name] = dict(zip(aspects, each, strict=True)) | {"largest_miss": np.abs(each - true).max()}
    return figures


def shuffled_ratings(sets: Sets) -> Figures:
    """Returns how many shuffles of cebab's stars get a costliest topic, where there is none."""
    texts, stars = sets.cebab
    shuffles = [np.random.default_rng(seed).permutation(stars) for seed in range(SHUFFLES)]
    model = people.coded(texts)
    own_topics = functools.partial(_product, model, [topic["topic"] for topic in model._fitted.topics])
    methods = sets.cebab_methods | {"hintjax_own_topics": own_topics}
    named = {name: sum(bool(method(ratings).named) for ratings in shuffles) for name, method in methods.items()}
    return {"shuffles": SHUFFLES} | named


def changes(sets: Sets) -> Figures:
    """Returns the figures of planted_changes.py."""
    return planted_changes(sets.hotels, sets.hotel_model)


def survey(sets: Sets) -> Figures:
    """Returns what becomes of patient_survey's answers, in a table with one column for each question."""
    patients = people.rows(sets.folder, "patient_survey", "train", "test")
    table = pd.DataFrame([{one["question"]: one["text"] for one in patient["answers"]} for patient in patients])
    mentions = people.mentions_of(people.coded(table))
    asked = list(zip(mentions.document.tolist(), np.array(mentions.questions)[mentions.question], strict=True))
    criticised = {key for key, own in zip(asked, mentions.tone, strict=True) if own == CRITICISM}
    mentioned = {key for key, own in zip(asked, mentions.topic, strict=True) if own != NO_TOPIC}
    answers = pd.DataFrame(
        {
            "split": patient["split"],
            "sentiment": one["sentiment"],
            "unassigned": one["themes"] == ["Not assigned"],
            "themed": bool(set(one["themes"]) - {"Not assigned"}),
            "short": len(one["text"].split()) <= _SHORT,
            "criticised": (number, one["question"]) in criticised,
            "unmentioned": (number, one["question"]) not in mentioned,
        }
        for number, patient in enumerate(patients)
        for one in patient["answers"]
    )
    return {
        split: {
            "negative_with_criticism": own.criticised[own.sentiment <= 2].mean(),
            "most_positive_with_criticism": own.criticised[own.sentiment == 5].mean(),
            "short_unassigned_without_mention": own.unmentioned[own.unassigned & own.short].mean(),
            "themed_without_mention": own.unmentioned[own.themed].mean(),
        }
        for split, own in [("all", answers), *answers.groupby("split")]
    }


def languages(sets: Sets) -> Figures:
    """Returns, for each label of the Chinese and the Turkish test reviews, the share of their clauses in each tone.

    `agrees` is the share of good and bad reviews where the stronger of praise and criticism is the label's.
    """
    figures = {}
    for name, good, bad in ("chinese_hotels", "pos", "neg"), ("turkish_shops", "Olumlu", "Olumsuz"):
        reviews = people.rows(sets.folder, name, "test")[:500]
        mentions = people.mentions_of(people.coded([review["text"] for review in reviews]))
        labels = np.array([review["label"] for review in reviews])
        balance = np.bincount(mentions.document, mentions.tones[:, PRAISE] - mentions.tones[:, CRITICISM], len(labels))
        figures[name] = {"agrees": np.mean(((balance > 0) == (labels == good))[np.isin(labels, (good, bad))])}
        for label in np.unique(labels).tolist():
            shares = np.eye(len(TONES))[mentions.tone[labels[mentions.document] == label]].mean(0)
            figures[name][label] = dict(zip(TONES, shares, strict=True))
    return figures


PARTS = {
    part.__name__: part
    for part in (
        tone,
        complaints,
        planted_hotels,
        planted_restaurants,
        rewrites,
        shuffled_ratings,
        changes,
        survey,
        languages,
    )
}


def _against_plantings(marks: people.Marks, methods: dict[str, Method]) -> Figures:
    """`error`, `total` and `margin` are sums over the themes, as shares of the sum of the true costs."""
    plantings = [people.plant(marks, seed) for seed in range(PLANTINGS)]
    true = np.array([planting.cost for planting in plantings])
    figures: Figures = {"plantings": PLANTINGS}
    for name, method in methods.items():
        found = [method(planting.ratings) for planting in plantings]
        cost, margin = np.array([one.cost for one in found]), np.array([one.margin for one in found])
        holds = np.abs(cost - true) <= margin
        figures[name] = {
            "error": np.mean(np.abs(cost - true).sum(1) / true.sum(1)),
            "total": np.mean(cost.sum(1) / true.sum(1)),
            "intervals_hold": holds.mean(),
            "intervals_hold_zero_costs": holds[true == 0].mean(),
            "margin": np.mean(margin.sum(1) / true.sum(1)),
            "costliest_is_first": np.mean(cost.argmax(1) == true.argmax(1)),
            "costliest_is_named": np.mean([own.argmax() in one.named for own, one in zip(true, found, strict=True)]),
            "named": np.mean([len(one.named) for one in found]),
            "of_the_true_by_theme": dict(zip(marks.themes, cost.sum(0) / true.sum(0), strict=True)),
        }
    return figures


def _methods(texts: Sequence[str], codebook: people.Codebook, model: Any, peer: peers.Sentences) -> dict[str, Method]:
    return {
        "hintjax": functools.partial(_product, model, people.topic_ids(model, list(codebook))),
        "bertopic_difference_of_means": functools.partial(peers.difference_of_means, peer),
        "bertopic_regression": functools.partial(peers.regression, peer),
        "keyword_regression": functools.partial(peers.keyword_regression, peers.keyword_counts(texts, codebook)),
    }


def _product(model: Any, topics: Sequence[int], ratings: Ratings) -> Found:
    """Returns these topics' figures as the report has them."""
    found = estimates(people.rated(people.mentions_of(model), ratings), model._fitted.topics)
    own = [found[topic] for topic in topics]
    figures = [(one["cost_each"]["value"], one["cost"]["value"], one["cost"]["high"]) for one in own]
    each, cost, high = np.array(figures).T
    return Found(each, cost, high - cost, [place for place, one in enumerate(own) if one["costliest"]])


def _by_split(marks: people.Marks, measure: Callable[[people.Chosen], float]) -> dict[str, float]:
    return {"all": measure(None), "train": measure(~marks.is_test), "test": measure(marks.is_test)}


def _rounded(figures: Any) -> Any:
    if isinstance(figures, dict):
        return {name: _rounded(one) for name, one in figures.items()}
    return round(float(figures), 3) if isinstance(figures, float | np.floating) else figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the other parts keep their figures")
    parser.add_argument("--cache", type=Path, default=Path("runs/peers"), help="where the peers' answers are kept")
    args = parser.parse_args()
    sets, results = Sets(args.folder, args.cache), json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for name in args.only:
        results[name] = _rounded(PARTS[name](sets))
        print(json.dumps({name: results[name]}), flush=True)
        write_json(RESULTS, {part: results[part] for part in PARTS if part in results})


if __name__ == "__main__":
    main()
