"""Topics against people's themes: as found, between samples, from a codebook, and after checks.

python -m benchmarks.coding FOLDER [--parts found steady codebook added checks shares]

No model sees a label or a theme, but for the checks. A person's check is played by the marks of the clause's sentence.
Each part replaces its entry in results/coding.json.
"""

import argparse
import dataclasses
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int
from sklearn.metrics import adjusted_mutual_info_score

import hintjax
from benchmarks import marks as marking
from benchmarks.marks import HOTEL_CODEBOOK, Marks, mentions_of
from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.topics.steps import at_both_levels
from hintjax.api import fit
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import Row, split_rows
from hintjax.files import write_json
from hintjax.training.compute.process import start_jax

RESULTS = Path(__file__).parent / "results" / "coding.json"
THEMED = ("restaurants", "airline_tweets", "patient_survey", "hotel_opinions")
_DRAWS, _SHARE_DRAWS = 5, 20


class Places(NamedTuple):
    data: Path
    workdir: Path


class Themed(NamedTuple):
    """Documents, and the spans of them to which people gave exactly one theme."""

    texts: list[str]
    spans: list[tuple[int, int, int]]
    themes: list[str]


def themed(folder: Path, name: str) -> Themed:
    """All rows of a set, but for the tweets' test file and the airline reviews' training file."""
    splits = {"airline_tweets": ("test",), "british_airways": ("train",)}.get(name, ("train", "test"))
    documents, spans, themes = marking.rows(folder, name, *splits), [], []
    for number, row in enumerate(documents):
        parts = [(row["text"], (row.get("tags") or row.get("reason") or "").split(";"))]
        if "sentences" in row:
            parts = [(one["text"], [opinion["theme"] for opinion in one["opinions"]]) for one in row["sentences"]]
        elif "answers" in row:
            parts = [(one["text"], one["themes"]) for one in row["answers"]]
        for text, own in parts:
            if len(set(own)) == 1 and own[0] and (start := row["text"].find(text)) >= 0:
                spans.append((number, start, start + len(text)))
                themes.append(own[0])
    return Themed([row["text"] for row in documents], spans, themes)


def topics_in(texts: Sequence[str], workdir: Path) -> Any:
    """Returns new topics for these texts. The workdir keeps their vectors for the next call."""
    rows = [Row(number, text, None, f"row {number}", number=number) for number, text in enumerate(texts, 1)]
    config = update(recipe("pretrained"), {"data.target": "none"})
    fit.train(config, split_rows(rows, seed=0, target="none"), workdir, overwrite=True, new_topics=True)
    return hintjax.load(workdir)


def main_topics(mentions: Mentions, level: Int[np.ndarray, " clauses"], general: set[int], spans: Any) -> list[int]:
    """Returns for each span the topic of most of its characters. A subject beats a verdict, and that beats none."""
    found, first = [], np.searchsorted(mentions.document, np.arange(len(mentions) + 1))
    for document, start, end in spans:
        sizes: dict[int, int] = {}
        for clause in range(first[document], first[document + 1]):
            if (size := min(end, mentions.spans[clause, 1]) - max(start, mentions.spans[clause, 0])) > 0:
                sizes[level[clause]] = sizes.get(level[clause], 0) + size
        found.append(max(sizes, key=lambda one: (one != NO_TOPIC, one not in general, sizes[one]), default=NO_TOPIC))
    return found


def found(places: Places) -> dict[str, Any]:
    """The adjusted mutual information with people's themes, of the topics and of the sub-topics."""
    results = {}
    for name in THEMED:
        own = themed(places.data, name)
        model = topics_in(own.texts, places.workdir / name)
        mentions, general = mentions_of(model), {one["topic"] for one in model.describe_topics() if one["general"]}
        finest = np.where(mentions.subtopic == NO_TOPIC, mentions.topic, mentions.subtopic)
        levels = {"topics": mentions.topic, "subtopics": finest}
        results[name] = {
            level: adjusted_mutual_info_score(own.themes, main_topics(mentions, ids, general, own.spans))
            for level, ids in levels.items()
        }
    return results


def steady(places: Places) -> dict[str, Any]:
    """Between two 90% samples: the adjusted mutual information on their common clauses, and their common names."""
    results = {}
    for name in (*THEMED, "british_airways"):
        texts, runs, names = themed(places.data, name).texts, [], []
        samples = [np.sort(np.random.default_rng(seed).permutation(len(texts))[len(texts) // 10 :]) for seed in (0, 1)]
        for sample in samples:
            model = topics_in([texts[number] for number in sample], places.workdir / name)
            mentions = mentions_of(model)
            runs.append(mentions.topic[np.isin(sample[mentions.document], np.intersect1d(samples[0], samples[1]))])
            names.append({topic["name"] for topic in model.describe_topics()})
        shared = len(names[0] & names[1]) / max(map(len, names))
        results[name] = {"ami": adjusted_mutual_info_score(*runs), "names": shared}
    return results | {"mean": {key: np.mean([one[key] for one in results.values()]) for key in ("ami", "names")}}


def _hotels(places: Places) -> tuple[Marks, Any]:
    marks = marking.hotel_opinions(places.data)
    return marks, topics_in(marks.texts, places.workdir / "hotel_opinions")


def _copy(model: Any) -> Any:
    """An estimator to edit. It shares the encoders, which a pickle would copy."""
    return type(model)._around(model._fitted)


def _theme_f1(marks: Marks, model: Any, chosen: np.ndarray | None = None) -> float:
    return marking.theme_f1(marks, mentions_of(model), marking.topic_ids(model, marks.themes), chosen)


def codebook(places: Places) -> dict[str, Any]:
    """Theme F1 by sentence in hotel_opinions, from three examples a theme and from the names alone."""
    marks, model = _hotels(places)
    results = {}
    for kind, book in (("examples", HOTEL_CODEBOOK), ("names", {name: list[str]() for name in HOTEL_CODEBOOK})):
        coded = _copy(model).edit_topics(codebook=marking.entries(book))
        results[kind] = {"all": _theme_f1(marks, coded), "test": _theme_f1(marks, coded, marks.is_test)}
    return results


def added(places: Places) -> dict[str, Any]:
    """F1 of one theme from its three examples: added to the found topics, and to a codebook of the other six."""
    marks, model = _hotels(places)
    results: dict[str, dict[str, float]] = {"to_found": {}, "to_codebook": {}}
    for place, (theme, examples) in enumerate(HOTEL_CODEBOOK.items()):
        others = marking.entries({name: own for name, own in HOTEL_CODEBOOK.items() if name != theme})
        for kind, start in zip(results, (model, _copy(model).edit_topics(codebook=others)), strict=True):
            edited = _copy(start).edit_topics(add={theme: examples})
            topics = at_both_levels(edited.describe_topics())
            topic = next(one["topic"] for one in topics if one["name"].lower() == theme)
            alone = dataclasses.replace(marks, opinions=marks.opinions[:, [place, -1]])
            alone.opinions[marks.opinions.any((1, 2)), -1] = True  # so that every marked sentence is still scored
            results[kind][theme] = marking.theme_f1(alone, mentions_of(edited), [topic])
    return {kind: own | {"mean": np.mean(list(own.values()))} for kind, own in results.items()}


def _checked(marks: Marks, model: Any, count: int) -> tuple[Any, np.ndarray]:
    """Returns the model after one sheet of checks, and which documents had none. An unmarked sentence has no theme."""
    mentions, sheet = mentions_of(model), model.check(count)
    sentence = marking.sentence_of(marks, mentions.document, mentions.spans)
    places, unchecked = {key: n for n, key in enumerate(mentions.trained.key.tolist())}, np.ones(len(mentions), bool)
    for row in sheet:
        clause = places[int(row["key"][1:], 16)]
        said = marks.opinions[sentence[clause], :-1].any(-1) & (sentence[clause] >= 0)
        row["topic"], row["tone"] = ";".join(np.array(marks.themes)[said]) or "none", ""
        unchecked[mentions.document[clause]] = False
    return _copy(model).edit_topics(checked=sheet), unchecked


def _coded_sentences(marks: Marks, model: Any, count: int, seed: int) -> tuple[Any, np.ndarray]:
    """The same for marked sentences drawn at random, as rows that a team coded before."""
    chosen = np.random.default_rng(seed).choice(np.flatnonzero(marks.opinions.any((1, 2))), count, replace=False)
    rows = [
        {
            "text": marks.texts[marks.document[one]][slice(*marks.spans[one])],
            "topic": ";".join(np.array(marks.themes)[marks.opinions[one, :-1].any(-1)]) or "none",
        }
        for one in chosen
    ]
    return _copy(model).edit_topics(checked=rows), ~np.isin(np.arange(len(marks.texts)), marks.document[chosen])


def checks(places: Places) -> dict[str, Any]:
    """Theme F1 in the reviews that hold no checked clause, after a sheet and after sentences coded before."""
    marks, model = _hotels(places)
    model.edit_topics(codebook=marking.entries(HOTEL_CODEBOOK))
    results: dict[str, Any] = {}
    for count in (100, 300):
        checked, unchecked = _checked(marks, model, count)
        draws = [_theme_f1(marks, *_coded_sentences(marks, model, count, seed)) for seed in range(_DRAWS)]
        results[str(count)] = {
            "sheet": _theme_f1(marks, checked, unchecked),
            "coded_sentences": np.mean(draws),
            "agreement": checked._fitted.analysis.agreement["topic"],
        }
    return results


def shares(places: Places) -> dict[str, Any]:
    """How many intervals of a theme's reach hold people's own share, before and after 100 random checks.

    The random order follows the clauses' words, so each draw takes another half of the reviews.
    """
    whole, results = marking.hotel_opinions(places.data), []
    for seed in range(_SHARE_DRAWS):
        half = np.random.default_rng(seed).random(len(whole.texts)) < 0.5
        own, number = half[whole.document], np.cumsum(half) - 1
        texts = [text for text, kept in zip(whole.texts, half, strict=True) if kept]
        marks = Marks(
            texts, whole.is_test[half], whole.themes, number[whole.document[own]], whole.spans[own], whole.opinions[own]
        )
        truth = np.any([marks.by_document(tone) for tone in range(3)], 0).mean(0)
        model = topics_in(texts, places.workdir / "hotel_opinions").edit_topics(
            codebook=marking.entries(HOTEL_CODEBOOK)
        )
        figures = []
        for one in (model, _checked(marks, model, 167)[0]):
            value, low, high = np.array([[*topic["reach"].values()] for topic in one.describe_topics()]).T
            figures.append(
                [np.mean((low <= truth) & (truth <= high)), np.mean(abs(value - truth)), np.mean(high - low)]
            )
        results.append(figures)
    means = np.mean(results, 0).tolist()
    return {
        when: dict(zip(("hold", "error", "width"), own, strict=True))
        for when, own in zip(("counted", "corrected"), means, strict=True)
    }


PARTS: dict[str, Callable[[Places], dict[str, Any]]] = {
    part.__name__: part for part in (found, steady, codebook, added, checks, shares)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workdir", type=Path, default=Path("runs/coding"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=tuple(PARTS))
    args = parser.parse_args()
    start_jax()
    for part in args.parts:
        result = json.loads(
            json.dumps(PARTS[part](Places(args.folder, args.workdir))), parse_float=lambda text: round(float(text), 3)
        )
        write_json(RESULTS, (json.loads(RESULTS.read_text()) if RESULTS.exists() else {}) | {part: result})
        print(part, result, flush=True)


if __name__ == "__main__":
    main()
