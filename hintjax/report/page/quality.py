"""How far to trust the model, in plain words for the report."""

from typing import NamedTuple

from hintjax.analysis.records import RunMetrics
from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Metrics
from hintjax.report.units import Units, percent

_ROWS = {
    "cross_validation": "{:,} labelled documents, each judged without its own label",
    "test": "{:,} test documents, which it did not learn from",
    "dev": "{:,} documents that were set aside to tune it",
}
_WORD_COUNTS = "for a simple model that only counts words, on the same documents."
_ROUGH, _MATRIX_CLASSES, _CONFUSIONS = 100, 25, 20


class Tile(NamedTuple):
    figure: str
    text: str


class Quality(NamedTuple):
    """`confusions` are the commonest, as (documents, label, prediction), where a matrix would be too wide."""

    scores: Metrics | None
    tiles: list[Tile]
    notes: list[str]
    warnings: list[str]
    confusions: list[tuple[int, str, str]] | None


def quality(target: Target, metrics: RunMetrics) -> Quality:
    warnings = []
    if (topics := metrics.get("topics")) and topics["collapsed"]:
        warnings.append("The topics have collapsed. Their words mean little, whatever the accuracy.")
    name = metrics.get("headline") or next((name for name in ("test", "dev") if name in metrics), None)
    if name is None:
        if target.names:
            warnings.append("There were too few documents to hold any out, so accuracy is unknown.")
        return Quality(None, [], [], warnings, None)
    scores: Metrics = metrics[name]  # type: ignore[literal-required]
    linear: Metrics | None = metrics.get("linear", {}).get(name)  # type: ignore[assignment]
    rows = _ROWS[name].format(scores["documents"])
    if scores["documents"] < _ROUGH:
        warnings.append(f"With only {scores['documents']} documents to check the model on, these figures are rough.")
    if "mean_absolute_error" in scores:
        return Quality(scores, _rating_tiles(Units.of(target), scores, linear, rows), [], warnings, None)
    tiles = _tag_tiles(scores, linear, rows) if "micro_f1" in scores else _class_tiles(scores, linear, rows)
    gap = f"{100 * scores['calibration_error']:.1f} points"
    tiles.append(Tile(gap, "is the usual gap between how sure it says it is and how often it is right."))
    return Quality(scores, tiles, _weakest(scores), warnings, _confusions(scores))


def _class_tiles(scores: Metrics, linear: Metrics | None, rows: str) -> list[Tile]:
    tiles = [Tile(f"{scores['accuracy']:.1%}", f"right{_interval(scores, 'accuracy', '.1%')}, of {rows}.")]
    if linear:
        tiles.append(Tile(f"{linear['accuracy']:.1%}", _WORD_COUNTS))
    name, commonest = max(scores["per_class"].items(), key=lambda pair: pair[1]["support"])
    return [*tiles, Tile(f"{commonest['support'] / scores['documents']:.1%}", f"for always guessing “{name}”.")]


def _tag_tiles(scores: Metrics, linear: Metrics | None, rows: str) -> list[Tile]:
    meaning = "on a scale where 1 is every tag found and none given wrongly (micro F1)"
    tiles = [
        Tile(f"{scores['accuracy']:.1%}", f"get every tag right, of {rows}."),
        Tile(f"{scores['micro_f1']:.2f}", f"{meaning}{_interval(scores, 'micro_f1', '.2f')}."),
    ]
    return [*tiles, Tile(f"{linear['micro_f1']:.2f}", _WORD_COUNTS)] if linear else tiles


def _rating_tiles(units: Units, scores: Metrics, linear: Metrics | None, rows: str) -> list[Tile]:
    interval = _interval(scores, "mean_absolute_error", f",.{units.decimals}f")
    tiles = [Tile(units.amount(scores["mean_absolute_error"]), f"off on average{interval}, over {rows}.")]
    if linear:
        tiles.append(Tile(units.amount(linear["mean_absolute_error"]), _WORD_COUNTS))
    tiles.append(Tile(units.amount(scores["constant_error"]), "for always guessing the middle rating."))
    explained = percent(max(scores["r2"], 0))
    return [*tiles, Tile(explained, f"of the variation in the ratings is accounted for (R² {scores['r2']:z.2f}).")]


def _interval(scores: Metrics, name: str, form: str) -> str:
    estimate = scores.get("intervals", {}).get(name)
    return f" ({estimate['low']:{form}} to {estimate['high']:{form}})" if estimate else ""


def _weakest(scores: Metrics) -> list[str]:
    present = {name: one for name, one in scores["per_class"].items() if one["support"]}
    name = min(present, key=lambda name: present[name]["recall"], default=None)
    if name is None or present[name]["recall"] == 1:
        return []
    documents = present[name]["support"]
    found = round(present[name]["recall"] * documents)
    return [f"It is weakest on “{name}”, where it finds {found:,} of {documents:,} ({percent(found / documents)})."]


def _confusions(scores: Metrics) -> list[tuple[int, str, str]] | None:
    classes = scores["classes"]
    if "confusion_matrix" not in scores or len(classes) <= _MATRIX_CLASSES:
        return None
    cells = []
    for label, line in zip(classes, scores["confusion_matrix"], strict=True):
        cells += [(count, label, said) for said, count in zip(classes, line, strict=True) if count and said != label]
    return sorted(cells, reverse=True)[:_CONFUSIONS]
