"""Self-contained HTML pages, from the templates beside this file."""

import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import jinja2

from hintjax import __version__
from hintjax.explain.records import strength
from hintjax.files import replacing
from hintjax.report.views import document_view, ranked_topics

_UNSHOWABLE = re.compile("[\x00\ud800-\udfff]")


def _shade(value: float) -> str:
    """The style of a word whose signed strength is `value`, from -1 to 1. page.js does the same."""
    strength = min(abs(value), 1) ** 0.7
    if strength < 0.08:
        return ""
    return f"--shade:rgba(var(--{'for' if value > 0 else 'against'}),{0.62 * strength:.2f})"


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hintjax.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "percent": lambda value, digits=0: f"{value:.{digits}%}",
        "signed": lambda value, digits=2: f"{value:+.{digits}f}".replace("-", "−"),
        "count": lambda value: f"{value:,}",
        "packed": lambda by_class: " ".join(f"{value:.3g}" for value in by_class.values()),
        "shade": _shade,
    }
    environment.filters |= filters
    environment.globals |= {"version": __version__, "ranked_topics": ranked_topics, "strength": strength}
    return environment


def render(template: str, **values: Any) -> Iterator[str]:
    """The page in pieces, so that a long one is never whole in memory."""
    stream = _templates().get_template(template).stream(**values)
    stream.enable_buffering(500)
    return (_UNSHOWABLE.sub("\ufffd", piece) for piece in stream)


def explanations_page(
    records: Iterable[dict[str, Any]], topics: list[dict[str, Any]] | None, name: str
) -> Iterator[str]:
    return render("explanations.html", name=name, documents=(document_view(record, topics) for record in records))


def topics_page(topics: list[dict[str, Any]]) -> Iterator[str]:
    return render("topics.html", topics=topics)


def write_page(path: Path, page: Iterable[str]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(page)
