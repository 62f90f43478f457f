"""Writes docs/results.md from the files in benchmarks/results.

python benchmarks/results.py
"""

import json
import statistics
from pathlib import Path
from typing import Any

import jinja2

from hintjax.research.grids.grid import load_grid
from hintjax.research.grids.records import Results
from hintjax.research.grids.summary import accuracy_cell, markdown_table, summarise

_HERE = Path(__file__).parent
_MODELS = {"hint": "HINT", "printed": "HINT as printed", "han": "HAN", "vmask": "VMASK-LSTM", "scholar": "Scholar"}
_SYSTEMS = {
    "pretrained": "`pretrained`",
    "sentence-transformers": "sentence-transformers",
    "lstm": "`lstm`",
    "tfidf": "TF-IDF",
}


def grid_results(name: str) -> Results:
    return summarise(load_grid(str(_HERE / "grids" / f"{name}.py")), _HERE / "results" / name)["results"]


def accuracy_table(results: Results, paper: dict[str, list[float]]) -> str:
    """A row for each key of `paper`, whose figures follow ours in brackets."""

    def cell(variant: str, place: int, entry: Any) -> str:
        return (accuracy_cell(entry) if entry else "-") + (f" [{paper[variant][place]:.2f}]" if paper[variant] else "")

    rows = [[v, *(cell(v, place, one[v]) for place, one in enumerate(results.values()))] for v in paper]
    return markdown_table([["", *results], *rows])


def faithfulness_table(results: Results, variants: list[str]) -> str:
    def cell(entry: Any) -> str:
        return "{comprehensiveness[mean]:.2f} / {sufficiency[mean]:.2f}".format(**entry) if entry else "not run"

    return markdown_table([["", *results], *([v, *(cell(one[v]) for one in results.values())] for v in variants)])


def measure_table(name: str, columns: dict[str, str], models: list[str], file: str | None = None) -> str:
    """`columns` maps a heading to a format of one method's figures. Files are what `eval --json` printed."""
    rows = []
    for model in models:
        path = _HERE / "results" / "measures" / f"{model}-{file or name}.json"
        if not path.exists():
            rows.append([_MODELS[model], "", "", *["not run"] * len(columns)])
            continue
        found = json.loads(path.read_text())[name]
        for method, figures in found["methods"].items():
            figures = {key: float("nan") if value is None else value for key, value in figures.items()}
            cells = [form.format(**figures, last=figures.get("curve", [0])[-1]) for form in columns.values()]
            rows.append([_MODELS[model], method.replace("_", " "), f"{found['documents']:,}", *cells])
    return markdown_table([["Model", "Method", "Documents", *columns], *rows])


def small_table() -> str:
    """Accuracy after 200 training rows, from small_data.py's cells."""
    cells = json.loads((_HERE / "results" / "small_data.json").read_text())
    sets = sorted(cell.split()[0] for cell in cells if cell.endswith(" 200 pretrained"))
    rows = {name: [cells[f"{name} 200 {system}"]["accuracy"] for system in _SYSTEMS] for name in sets}
    rows["**Mean**"] = list(map(statistics.mean, zip(*rows.values(), strict=True)))
    lines = [[name, *(f"{100 * one:.1f}" for one in row)] for name, row in rows.items()]
    return markdown_table([["Set", *_SYSTEMS.values()], *lines])


def page() -> str:
    template = jinja2.Template((_HERE / "results.md.jinja").read_text(), undefined=jinja2.StrictUndefined)
    tables = {table.__name__: table for table in (accuracy_table, faithfulness_table, measure_table, small_table)}
    grids = {name: grid_results(name) for name in ("long", "short", "departures")}
    return template.render(**grids, **tables).strip() + "\n"


if __name__ == "__main__":
    (_HERE.parent / "docs" / "results.md").write_text(page(), encoding="utf-8")
