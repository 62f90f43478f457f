"""The tables of a grid: mean, spread and a paired test against its first variant."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from hintjax.research.grids.grid import Grid, cells
from hintjax.research.grids.records import CellResult, Entry, Results, Spread, Summary
from hintjax.workdir.manifest import read_json

_CLASS_CELL = "{precision:.3f} / {recall:.3f} / {f1:.3f}"


def paired_p(first: Sequence[CellResult], second: Sequence[CellResult]) -> float | None:
    """Two-sided paired t-test over test documents, each with its share of right answers over the common seeds.

    It treats the seeds as fixed. None where the two have no seed with the same test rows.
    """

    def right(record: CellResult) -> np.ndarray:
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


def _spread(values: Sequence[float]) -> Spread:
    return {"mean": float(np.mean(values)), "deviation": float(np.std(values, ddof=1)) if len(values) > 1 else None}


def _entry(runs: Sequence[CellResult], reference: Sequence[CellResult]) -> Entry:
    tests = [run["test"] for run in runs]
    per_class = {}
    for name in tests[0]["per_class"]:
        scores: list[Any] = [test["per_class"][name] for test in tests]
        per_class[name] = {key: float(np.mean([one[key] for one in scores])) for key in scores[0]}
    entry: Entry = {
        "seeds": [run["seed"] for run in runs],
        "accuracy": _spread([test["accuracy"] for test in tests]),
        "macro_f1": _spread([test["macro_f1"] for test in tests]),
        "p": paired_p(runs, reference),
        "per_class": per_class,
    }
    methods = [run["faithfulness"]["methods"] for run in runs if "faithfulness" in run]
    if firsts := [next(iter(one.values())) for one in methods]:
        entry["comprehensiveness"] = _spread([one["comprehensiveness"] for one in firsts])
        entry["sufficiency"] = _spread([one["sufficiency"] for one in firsts])
    return entry


def summarise(grid: Grid, folder: Path) -> Summary:
    runs: dict[tuple[str, str], list[CellResult]] = {}
    for cell in cells(grid):
        if (path := folder / f"{cell.name}.json").exists():
            runs.setdefault((cell.data, cell.variant), []).append(read_json(path))
    reference = next(iter(grid.variants))
    results: Results = {data: dict.fromkeys(grid.variants) for data in grid.data}
    for (data, variant), own in runs.items():
        results[data][variant] = _entry(own, [] if variant == reference else runs.get((data, reference), []))
    return {"reference": reference, "results": results}


def markdown_table(rows: Sequence[Sequence[Any]]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def accuracy_cell(entry: Entry | None) -> str:
    """Such as "90.12 ± 0.30 (3) *": per cent, the deviation over seeds, their number, and significance."""
    if entry is None:
        return "not run"
    mean, deviation = entry["accuracy"]["mean"], entry["accuracy"]["deviation"]
    stars = "" if entry["p"] is None else " \\*\\*" if entry["p"] < 0.001 else " \\*" if entry["p"] < 0.05 else ""
    return (
        f"{100 * mean:.2f}"
        + (f" ± {100 * deviation:.2f} ({len(entry['seeds'])})" if deviation is not None else "")
        + stars
    )


def markdown(summary: Summary) -> str:
    return "\n\n".join(_parts(summary)) + "\n"


def _parts(summary: Summary) -> Iterator[str]:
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
        if run := {variant: entry for variant, entry in entries.items() if entry}:
            yield from _details(data, run)


def _details(data: str, entries: dict[str, Entry]) -> Iterator[str]:
    classes = list(next(iter(entries.values()))["per_class"])
    faithfulness, by_class = [], []
    for variant, entry in entries.items():
        if "sufficiency" in entry:
            means = entry["comprehensiveness"]["mean"], entry["sufficiency"]["mean"]
            faithfulness.append([variant, *(f"{mean:.3f}" for mean in means)])
        by_class.append([variant, *(_CLASS_CELL.format(**entry["per_class"][name]) for name in classes)])
    if faithfulness:
        yield f"## Faithfulness on {data}"
        yield markdown_table([["", "comprehensiveness", "sufficiency"], *faithfulness])
    yield f"## Precision / recall / F1 by class on {data}"
    yield markdown_table([["", *classes], *by_class])
