"""Self-contained HTML pages, from the templates, styles and scripts beside this file."""

import functools
import re
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from hintjax import __version__
from hintjax.analysis.explanations import strength
from hintjax.data.targets import Target
from hintjax.data.wording import counted
from hintjax.files import replacing
from hintjax.report.page.cards import decimals_of
from hintjax.report.page.script_data import PageData, packed
from hintjax.report.page.views import ranked_topics, right_to_left
from hintjax.report.units import percent, signed

_UNSHOWABLE = re.compile("[\x00\ud800-\udfff]")


def _shade(value: float) -> str:
    """The style of a word whose signed strength is `value`, from -1 to 1. scripts/card.js does the same."""
    strength = min(abs(value), 1) ** 0.7
    if strength < 0.08:
        return ""
    return f"--shade:rgba(var(--{'for' if value > 0 else 'against'}),{0.55 * strength:.2f})"


def _inlined(folder: str, *names: str) -> Markup:
    """These files of ours, as they are."""
    root = resources.files("hintjax.report.page") / folder
    return Markup("\n".join((root / name).read_text(encoding="utf-8") for name in names))


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hintjax.report.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "percent": lambda value, digits=0: f"{value:.{digits}%}" if digits else percent(value),
        "signed": lambda value, digits=2: signed(value, digits).replace("-", "−"),
        "count": lambda value: f"{value:,}",
        "counted": counted,
        "direction": lambda text: "rtl" if right_to_left([text])[0] else "ltr",
        "packed": packed,
        "shade": _shade,
    }
    environment.filters |= filters
    functions: dict[str, Any] = {"ranked_topics": ranked_topics, "strength": strength, "inlined": _inlined}
    environment.globals |= {"version": __version__, **functions}
    return environment


def render(template: str, environment: jinja2.Environment | None = None, /, **values: Any) -> Iterator[str]:
    """The page in pieces, so that a long one is never whole in memory."""
    stream = (environment or templates()).get_template(template).stream(**values)
    stream.enable_buffering(100)
    return (_UNSHOWABLE.sub("\ufffd", piece) for piece in stream)


def card_settings(target: Target) -> PageData:
    """What the script needs to draw this target's documents."""
    return {
        "predicts": bool(target.names),
        "score": "score" if target.in_shares else "NPS" if target.kind == "nps" else "rating",
        "decimals": decimals_of(target),
        "classes": list(target.names) if target.has_one_class and len(target.names) == 2 else [],
    }


def write_page(path: Path, page: Iterable[str]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(page)
