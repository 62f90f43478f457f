"""The report that a run ends with."""

from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.data import Row
from hintjax.explain.document import explain
from hintjax.predictor import TrainedModel
from hintjax.report.charts import line_chart
from hintjax.report.inputs import ReportInput
from hintjax.report.pages import render
from hintjax.report.views import document_view

_MATRIX_CLASSES = 25
_COMFORTABLE = 150, 1500  # characters in an example that shows something and can be read at a glance


class HeldOut(NamedTuple):
    """The split that the report's figures and examples come from."""

    name: str
    rows: list[Row]
    labels: Int[np.ndarray, " documents"]
    probabilities: Float[np.ndarray, "documents classes"]


def training_report(report: Any, *earlier: Any) -> str:
    """The page for a `ReportInput`."""
    if not isinstance(report, ReportInput):
        return _from_model(report, *earlier)
    metrics = report.metrics or {}
    split = metrics.get("headline") if report.target.has_one_class else None
    values = {"source": report.source, "metrics": metrics, "split": split, "scores": metrics.get(split or "")}
    values |= {"confusions": None, "charts": [], "name": "", "topics": None, "words": None, "right": [], "wrong": []}
    return "".join(render("report.html", **values))


def _from_model(model: TrainedModel, history: list[dict[str, Any]], held_out: HeldOut | None) -> str:
    metrics = model.metrics or {}
    scores = metrics[held_out.name] if held_out else None
    right, wrong = _examples(model, held_out) if held_out and model.family.methods else ([], [])
    page = render(
        "report.html",
        source=PurePath(model.config.data.source or "").name,
        metrics=metrics,
        split=held_out and held_out.name,
        scores=scores,
        confusions=_confusions(scores) if scores and len(model.target.names) > _MATRIX_CLASSES else None,
        charts=_charts(history),
        name=model.name,
        topics=model.topics,
        words=model.results["words.json"].json() if "words.json" in model.results else None,
        right=right,
        wrong=wrong,
    )
    return "".join(page)


def _examples(model: TrainedModel, held_out: HeldOut) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Right answers from each class in turn, and the most confident mistakes: `report.examples` in all."""
    _, rows, labels, probabilities = held_out
    wanted, by_confidence = model.config.report.examples, np.argsort(-probabilities.max(-1), kind="stable")
    correct = (probabilities.argmax(-1) == labels)[by_confidence]
    wrong = by_confidence[~correct][: wanted // 2]

    candidates = np.random.default_rng(model.config.seed).permutation(by_confidence[correct]).tolist()
    candidates.sort(key=lambda index: not _COMFORTABLE[0] <= len(rows[index].text) <= _COMFORTABLE[1])
    taken = np.zeros(len(model.target.names), int)
    turns = {}
    for index in candidates:
        turns[index] = taken[labels[index]], labels[index]
        taken[labels[index]] += 1
    right = sorted(candidates, key=turns.__getitem__)[: wanted - wanted // 2]

    chosen = [rows[index] for index in (*right, *wrong)]
    views = [document_view(record, model.topics, row.label) for row, record in explain(model, chosen)]
    return views[: len(right)], views[len(right) :]


def _charts(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    series: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for kind in ("dev", "train"):
        for record in history:
            for name, value in record.get(kind, {}).items():
                series.setdefault((kind, name), []).append((record["epoch"], value))
    return [
        line_chart(f"{kind.capitalize()} {name.replace('_', ' ')}", {name: points}, "epoch", percent=name == "accuracy")
        for (kind, name), points in series.items()
    ]


def _confusions(scores: dict[str, Any]) -> list[tuple[int, str, str]]:
    classes = scores["classes"]
    cells = [
        (n, classes[i], classes[j]) for i, line in enumerate(scores["confusion_matrix"]) for j, n in enumerate(line)
    ]
    return sorted((cell for cell in cells if cell[0] and cell[1] != cell[2]), reverse=True)[:20]
