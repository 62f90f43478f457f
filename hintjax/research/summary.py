"""The tables of a grid: mean, spread and a paired test against its first variant."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from hintjax.research.grid import Grid, cells
from hintjax.workdir.storage import read_json

_Record = dict[str, Any]


def paired_p(first: Sequence[_Record], second: Sequence[_Record]) -> float | None:
    """Two-sided paired t-test over test documents, each with its share of right answers over the common seeds.

    It treats the seeds as fixed. None where the two have no seed with the same test rows.
    """

    def right(record: _Record) -> np.ndarray:
        bits = np.unpackbits(np.frombuffer(base64.b64decode(record["right"]), np.uint8))
        return bits[: record["test"]["documents"]].astype(float)

    by_rows: dict[str, list[np.ndarray]] = {}
    for one in first:
        for other in second:
            if (one["seed"], one["test_rows"]) == (other["seed"], other["test_rows"]):
                by_rows.setdefault(one["test_rows"], []).append(right(one) - right(other))
    if not by_rows:
        return None
    differences = np.concatenate([np.mean(runs, 0) for runs in by_rows.values()])
    if np.ptp(differences) == 0:
        return float(not differences.any())
    return float(stats.ttest_1samp(differences, 0).pvalue)


def _spread(values: Sequence[float]) -> _Record:
    return {"mean": float(np.mean(values)), "deviation": float(np.std(values, ddof=1)) if len(values) > 1 else None}


def summarise(grid: Grid, folder: Path) -> _Record:
    """`results[data][variant]` is None until one of its seeds has run."""
    runs: dict[tuple[str, str], list[_Record]] = {}
    for cell in cells(grid):
        if (path := folder / f"{cell.name}.json").exists():
            runs.setdefault(cell[:2], []).append(read_json(path))
    reference = next(iter(grid.variants))

    def entry(data: str, variant: str) -> _Record | None:
        if not (own := runs.get((data, variant))):
            return None
        found = {
            "seeds": [run["seed"] for run in own],
            **{name: _spread([run["test"][name] for run in own]) for name in ("accuracy", "macro_f1")},
            "p": None if variant == reference else paired_p(own, runs.get((data, reference), [])),
            "per_class": {
                name: {key: float(np.mean([run["test"]["per_class"][name][key] for run in own])) for key in scores}
                for name, scores in own[0]["test"]["per_class"].items()
            },
        }
        if measured := [next(iter(run["faithfulness"]["methods"].values())) for run in own if "faithfulness" in run]:
            found |= {name: _spread([one[name] for one in measured]) for name in ("comprehensiveness", "sufficiency")}
        return found

    results = {data: {variant: entry(data, variant) for variant in grid.variants} for data in grid.data}
    return {"reference": reference, "results": results}


def markdown_table(rows: Sequence[Sequence[Any]]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def accuracy_cell(entry: _Record | None) -> str:
    """Such as "90.12 ± 0.30 (3) *": per cent, the deviation over seeds, their number, and significance."""
    if entry is None:
        return "not run"
    mean, deviation = entry["accuracy"].values()
    stars = "" if entry["p"] is None else " \\*\\*" if entry["p"] < 0.001 else " \\*" if entry["p"] < 0.05 else ""
    return (
        f"{100 * mean:.2f}"
        + (f" ± {100 * deviation:.2f} ({len(entry['seeds'])})" if deviation is not None else "")
        + stars
    )


def markdown(summary: _Record) -> str:
    return "\n\n".join(_parts(summary)) + "\n"


def _parts(summary: _Record) -> Iterator[str]:
    results = summary["results"]
    variants = list(next(iter(results.values())))
    yield "## Test accuracy"
    yield markdown_table(
        [["", *results], *([v, *(accuracy_cell(one[v]) for one in results.values())] for v in variants)]
    )
    yield (
        "Mean ± standard deviation (seeds). \\* p < 0.05 and \\*\\* p < 0.001 against "
        f"{summary['reference']}, by a paired t-test over the test documents."
    )
    for data, entries in results.items():
        run = {variant: entry for variant, entry in entries.items() if entry}
        names = ("comprehensiveness", "sufficiency")
        if rows := [[v, *(f"{one[name]['mean']:.3f}" for name in names)] for v, one in run.items() if names[0] in one]:
            yield f"## Faithfulness on {data}"
            yield markdown_table([["", *names], *rows])
        if run:
            classes = list(next(iter(run.values()))["per_class"])
            form = "{precision:.3f} / {recall:.3f} / {f1:.3f}"
            rows = [[v, *(form.format(**one["per_class"][name]) for name in classes)] for v, one in run.items()]
            yield f"## Precision / recall / F1 by class on {data}"
            yield markdown_table([["", *classes], *rows])
