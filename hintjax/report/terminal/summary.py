"""How good a model and its labels are, in plain words for a terminal."""

import textwrap
from collections.abc import Sequence

from hintjax.analysis.records import Doubt, RunMetrics
from hintjax.data.targets.metrics import Metrics
from hintjax.report.terminal.text import printable, table
from hintjax.text.cleaning import readable

_MATRIX_CLASSES, _DOUBTS = 20, 10
_RARE_SHARE, _FEW_ROWS, _NAMED = 0.2, 20, 5
_ROWS = {
    "cross_validation": "of your {:,} labelled rows, each judged without its own label",
    "test": "of {:,} test rows",
    "dev": "of the {:,} dev rows that tuned it",
}


def summary(metrics: RunMetrics, edited_topics: int | None = None) -> str:
    """What `train` ends with. `metrics` counts the topics that training found, before any edit."""
    lines = []
    name = metrics.get("headline") or next((name for name in ("test", "dev") if name in metrics), None)
    if name:
        found: Metrics = metrics[name]  # type: ignore[literal-required]
        lines.append(_verdict(found, _ROWS[name].format(found["documents"])))
        if linear := metrics.get("linear"):
            lines.append(_compared(found, linear[name]))  # type: ignore[literal-required]
        lines += _rare_classes(found)
    if topics := metrics.get("topics"):
        collapsed = " They have collapsed, so their words mean little." if topics["collapsed"] else ""
        lines.append(f"Topics: {edited_topics or topics['used']}.{collapsed}")
    return "\n".join(lines)


def _verdict(found: Metrics, rows: str) -> str:
    if "mean_absolute_error" in found:
        span = _interval(found, "mean_absolute_error", ".3g")
        error = f"off by {found['mean_absolute_error']:.3g} on average{span}"
        return f"Accuracy: the rating is {error}, R² {found['r2']:.2f}, in a check {rows}."
    if "micro_f1" in found:
        span = _interval(found, "micro_f1", ".3f")
        return f"Tags: micro F1 {found['micro_f1']:.3f}{span}. Every tag is right in {found['accuracy']:.1%} {rows}."
    return f"Accuracy: {found['accuracy']:.1%}{_interval(found, 'accuracy', '.1%')} {rows}."


def _interval(found: Metrics, name: str, form: str) -> str:
    estimate = found.get("intervals", {}).get(name)
    return f" (95% interval {estimate['low']:{form}} to {estimate['high']:{form}})" if estimate else ""


def _compared(found: Metrics, linear: Metrics) -> str:
    start = "For comparison, a linear model that counts words (TF-IDF)"
    if "mean_absolute_error" in found:
        errors = f"{linear['mean_absolute_error']:.3g} (R² {linear['r2']:.2f})"
        return f"{start} is off by {errors}, and a constant guess by {found['constant_error']:.3g}."
    if "micro_f1" in found:
        return f"{start} has a micro F1 of {linear['micro_f1']:.3f}."
    commonest = max(one["support"] for one in found["per_class"].values()) / found["documents"]
    return f"{start} gets {linear['accuracy']:.1%}, and always guessing the commonest class {commonest:.1%}."


def _rare_classes(found: Metrics) -> list[str]:
    """The headline says nothing of a class that few rows have, so each gets its own figure. So does every tag."""
    classes = found.get("per_class", {})
    if "micro_f1" in found and len(classes) <= _MATRIX_CLASSES:
        return [_class_table(found)]
    usual = found["documents"] / max(len(classes), 1)
    rare = [
        name for name, one in classes.items() if one["support"] < min(_RARE_SHARE * usual, 0.05 * found["documents"])
    ]
    rare.sort(key=lambda name: (classes[name]["recall"], classes[name]["support"]))
    lines = []
    for name in rare[:_NAMED]:
        rows, recall = classes[name]["support"], classes[name]["recall"]
        figure = f"it finds {round(recall * rows)} of its {rows} rows (recall {recall:.0%})."
        figure = figure if rows else "none of these rows has it, so it is untested."
        lines.append(f"Rare class '{printable(name)}': {figure}" + " Label more of it." * (rows < _FEW_ROWS))
    if len(rare) > _NAMED:
        lines.append(f"{len(rare) - _NAMED} more classes are rare; `hintjax eval` lists them all.")
    return lines


def _class_table(found: Metrics) -> str:
    rows = [
        [name, f"{one['precision']:.3f}", f"{one['recall']:.3f}", f"{one['f1']:.3f}", one["support"]]
        for name, one in found["per_class"].items()
    ]
    return table([["tag" if "micro_f1" in found else "class", "precision", "recall", "F1", "documents"], *rows])


def evaluation(found: Metrics) -> str:
    """What `eval` prints. Figures on all rows say more than those on a tenth."""
    found = found.get("cross_validation", found)
    rows = f"of {found['documents']:,} documents"
    if "per_class" not in found:
        return f"{_verdict(found, rows)}\nA constant guess is off by {found['constant_error']:.3g}."
    details = f"Macro F1 {found['macro_f1']:.3f}, calibration error {found['calibration_error']:.3f}."
    parts = [f"{_verdict(found, rows)}\n{details}", _class_table(found)]
    if "confusion_matrix" in found and len(found["classes"]) > _MATRIX_CLASSES:
        parts.append("The confusion matrix is too wide to print; --json has it.")
    elif "confusion_matrix" in found:
        matrix = [[name, *line] for name, line in zip(found["classes"], found["confusion_matrix"], strict=True)]
        parts.append(table([["true \\ predicted", *found["classes"]], *matrix]))
    return "\n\n".join(parts)


def doubts(rows: Sequence[Doubt], tolerance: float) -> str:
    """What `audit` prints: the first few labels that the model disputes, and the first few rows to label."""

    def listed(chosen: list[Doubt]) -> list[str]:
        lines = []
        for row in chosen[:_DOUBTS]:
            given = "" if row["label"] is None else f"labelled {as_cell(row['label'])}, "
            lines.append(
                printable(f"{row['id']}: {given}suggested {as_cell(row['suggested'])} (doubt {row['doubt']:.2f})")
            )
            if row["text"]:
                lines.append("    " + printable(textwrap.shorten(readable(row["text"]), 160, placeholder=" ...")))
        return lines

    labelled = [row for row in rows if row["label"] is not None]
    disputed = [row for row in labelled if row["label"] != row["suggested"] and row["doubt"] > tolerance]
    how_far = f", over {tolerance:.0%} of the scale away" if tolerance else ""
    lines = [f"Judged without its own label, {len(disputed):,} of {len(labelled):,} rows would get another{how_far}."]
    lines += ["The most doubtful:", *listed(disputed)] if disputed else []
    if waiting := [row for row in rows if row["label"] is None]:
        lines += ["", f"Of the {len(waiting):,} rows without a label, label these first:", *listed(waiting)]
    return "\n".join([*lines, "", "For every row, add --out=audit.xlsx."])


def as_cell(value: object) -> object:
    """Tags as the user writes them."""
    return ";".join(map(str, value)) or "none" if isinstance(value, list) else value
