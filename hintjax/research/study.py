"""The two-stage rating study of HINT's Appendix A: pages and blank sheets for raters, and the scores of filled ones."""

import itertools
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from hintjax.analysis.explanations import Explained, Sentence, Word, focus_of, strength
from hintjax.data import ReadOptions, Row, stream_rows
from hintjax.errors import InputError
from hintjax.files import write_json
from hintjax.report.page.render import render, write_page
from hintjax.report.page.views import document_view, pieces
from hintjax.report.tables import write_csv
from hintjax.workdir.manifest import read_json
from hintjax.workdir.results import Fitted

CRITERIA = ("correctness", "faithfulness", "informativeness")


class Item(TypedDict):
    """An entry of key.json."""

    model: str
    id: str


class BlindSentence(TypedDict):
    bar: float
    pieces: list[tuple[str, float]]


class BlindView(TypedDict):
    label: str | None
    sentences: list[BlindSentence]
    clouds: dict[str, Any]


class MeanRating(TypedDict):
    mean: float | None
    ratings: int


class Scores(TypedDict):
    raters: int
    models: dict[str, dict[str, MeanRating]]
    kappa: dict[str, float | None]


def make(
    models: Mapping[str, Fitted], rows: Sequence[Row], folder: Path, documents: int, raters: int, seed: int
) -> None:
    """Every rater gets every model's explanation of each document, in an order of their own. key.json names them."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty, and may hold ratings. Name a new folder.")
    rng, rows = np.random.default_rng(seed), [row for row in rows if row.text.strip()]
    if not rows:
        raise InputError("There are no documents to rate.")
    for name, one in models.items():
        if not one.model.target.has_one_class:
            raise InputError(f"Raters judge the explanation of a class, and {name} predicts none. Name another model.")
    chosen = [rows[number] for number in rng.permutation(len(rows))[:documents]]
    shown = [(name, row, record) for name, one in models.items() for row, record in one.explain(chosen)]
    key, items = {}, []
    for code, (name, row, record) in zip(rng.permutation(len(shown)) + 1, shown, strict=True):
        key[f"item-{code}"] = {"model": name, "id": str(row.id)}
        items.append({"code": f"item-{code}", "true_label": row.label, **_blind_view(record)})
    write_json(folder / "key.json", dict(sorted(key.items(), key=lambda pair: int(pair[0][5:]))))
    for rater in range(1, raters + 1):
        own = [items[number] for number in rng.permutation(len(items))]
        for stage in (1, 2):
            write_page(folder / f"rater-{rater}" / f"stage-{stage}.html", render("study.html", stage=stage, items=own))
        write_csv(
            folder / f"rater-{rater}" / "sheet.csv", [("item", *CRITERIA), *([i["code"], "", "", ""] for i in own)]
        )


def _blind_view(record: Explained) -> BlindView:
    """One look for all models. Words are shaded by rank, since the scale of their values would name the model."""
    label, sentences = focus_of(record), record["sentences"]
    values = np.sort([strength(word, label) for sentence in sentences for word in sentence["words"]])

    def shade(word: Word | None) -> float:
        return float(np.searchsorted(values, strength(word, label), "right") / len(values)) ** 12 if word else 0.0

    def weight(sentence: Sentence) -> float:
        """The page has no signs, so a sentence that speaks against the label must not look like one for it."""
        return max(strength(sentence, label), 0)

    top = max(map(weight, sentences), default=0) or 1
    clouds = {group["topic"]: group["cloud"] for group in document_view(record, None)["topics"]}
    named = {"Main topic": record.get("main_topic"), "Contrasting topic": record.get("contrast_topic")}
    return {
        "label": label,
        "sentences": [
            {"bar": weight(one) / top, "pieces": [(t, shade(w)) for t, w in pieces(record["text"], one)]}
            for one in sentences
        ],
        "clouds": {title: clouds[topic] for title, topic in named.items() if topic is not None},
    }


def score(folder: Path) -> Scores:
    """Each model's mean ratings, and for each criterion Cohen's kappa, averaged over pairs of raters."""
    from sklearn.metrics import cohen_kappa_score

    key: dict[str, Item] = read_json(folder / "key.json")
    sheets = [sheet for path in sorted(folder.glob("*/sheet.csv")) if (sheet := _read_sheet(path, key))]
    if not sheets:
        raise InputError(f"No sheet.csv in the folders of {folder} has a rating yet.")
    means: dict[str, dict[str, MeanRating]] = {}
    for name, criterion in itertools.product(sorted({item["model"] for item in key.values()}), CRITERIA):
        given = [v for sheet in sheets for (i, c), v in sheet.items() if (key[i]["model"], c) == (name, criterion)]
        means.setdefault(name, {})[criterion] = {
            "mean": float(np.mean(given)) if given else None,
            "ratings": len(given),
        }

    def kappa(criterion: str) -> float | None:
        values = []
        for first, second in itertools.combinations(sheets, 2):
            if both := [(first[at], second[at]) for at in first if at[1] == criterion and at in second]:
                with warnings.catch_warnings(action="ignore"):  # undefined where both raters gave one rating to all
                    values.append(cohen_kappa_score(*np.transpose(both), labels=range(1, 6)))
        return float(np.nanmean(values)) if np.isfinite(values).any() else None

    return {"raters": len(sheets), "models": means, "kappa": {criterion: kappa(criterion) for criterion in CRITERIA}}


def _read_sheet(path: Path, key: Mapping[str, Item]) -> dict[tuple[str, str], int]:
    stream, ratings = stream_rows(str(path), ReadOptions(text_columns=("item",)), labels="ignored"), {}
    for row in stream.rows:
        place = f"{path.parent.name}/{row.place}"
        if row.text not in key:
            raise InputError(f"{place}: {row.text!r} is not an item of this study.")
        for criterion, cell in zip(stream.columns, row.cells, strict=False):
            if criterion in CRITERIA and (text := str(cell or "").strip()):
                if not re.fullmatch(r"[1-5](\.0)?", text):
                    raise InputError(f"{place}: {criterion} is {text!r}. Ratings are whole numbers from 1 to 5.")
                if (row.text, criterion) in ratings:
                    raise InputError(f"{place}: {row.text} is rated twice.")
                ratings[row.text, criterion] = int(text[0])
    return ratings
