"""The results of `eval`'s measures, as tables and curves."""

from collections.abc import Iterator, Set
from typing import Any

from hintjax.report.page.charts import line_chart
from hintjax.report.page.render import render
from hintjax.report.terminal.text import table
from hintjax.text.masking import masked_words

_TITLES = {
    "topics": "Topic coherence. Higher is better",
    "faithfulness": "Faithfulness. Higher comprehensiveness and lower sufficiency are better",
    "removal": "Accuracy lost when the top words are removed everywhere",
    "aopc": "Area over the perturbation curve. Higher is better",
    "posthoc": "Post-hoc accuracy, averaged over 1 to 10 kept words",
    "rationales": "Agreement with people's rationales, smoothed and raw",
}
_CURVES = {"removal": "Accuracy lost", "aopc": "Fall in probability", "posthoc": "Post-hoc accuracy"}
_AXES = {"percents": "top words, %", "words": "words"}


def _cells(found: dict[str, Any]) -> dict[str, str]:
    flat = {**found, **{f"raw {name}": value for name, value in found.get("raw", {}).items()}}
    if "correlation" in found:
        flat["accuracy lost"] = found["curve"][-1]
    formats = {"seconds_per_document": ".2g", "used": "d"}
    return {
        name.replace("_", " "): "none" if value is None else format(value, formats.get(name, ".3f"))
        for name, value in flat.items()
        if not isinstance(value, list | dict)
    }


def _sections(results: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name in filter(results.__contains__, _TITLES):
        found, methods = results[name], results[name]["methods"]
        first, axis = next(iter(methods.values())), next((axis for axis in _AXES if axis in found), "")
        charts = [
            line_chart(
                _CURVES[name] if field == "curve" else field.removesuffix("_curve").capitalize(),
                {method: list(zip(found[axis], one[field], strict=True)) for method, one in methods.items()},
                _AXES[axis],
            )
            for field in first
            if field.endswith("curve")
        ]
        rows = [["", *_cells(first)], *([method, *_cells(one).values()] for method, one in methods.items())]
        words = {method: one["first_words"] for method, one in methods.items() if "first_words" in one}
        title = f"{_TITLES[name]} ({found['documents']:,} documents)"
        yield {"title": title, "rows": rows, "charts": charts, "words": words}


def measure_tables(results: dict[str, Any]) -> list[str]:
    return [f"{section['title']}\n{table(section['rows'])}" for section in _sections(results)]


def measures_page(results: dict[str, Any], private: Set[str] = frozenset()) -> Iterator[str]:
    """The `private` words are masked."""
    sections = list(_sections(results))
    for listed in (section["words"] for section in sections):
        listed |= {method: [masked_words(word, private) for word in words] for method, words in listed.items()}
    methods = dict.fromkeys(name for section in sections for chart in section["charts"] for name in chart["lines"])
    scores = results if "documents" in results else None
    return render("measures.html", sections=sections, methods=list(methods), scores=scores)
