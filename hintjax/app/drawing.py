"""The app's pages, from its own templates laid over the report's."""

import functools
from importlib import resources
from typing import Any

import flask
import jinja2
from markupsafe import Markup

from hintjax.app.shelf import MOST_BYTES, Item, Shelf
from hintjax.app.wording import plain
from hintjax.report.page.render import render, templates


def page(template: str, **values: Any) -> str:
    return "".join(render(f"app/{template}", _templates(), **values))


def shelf() -> Shelf:
    return flask.current_app.config["SHELF"]


def settings() -> list[str]:
    """The flags such as --config.model.topics=12 that the app was started with."""
    return flask.current_app.config["SETTINGS"]


def item_at(key: str) -> Item:
    return shelf().find(key) or flask.abort(404, "There is no such analysis here. It may have been moved or deleted.")


def told(item: Item, message: str) -> str:
    """A message as the analyst should read it."""
    return item.in_users_names(plain(message))


def _own(folder: str, name: str) -> Markup:
    return Markup((resources.files(__package__) / folder / name).read_text(encoding="utf-8"))


@functools.cache
def _templates() -> jinja2.Environment:
    shared = templates()
    assert shared.loader is not None
    own = jinja2.PrefixLoader({"app": jinja2.PackageLoader("hintjax.app")})
    environment = shared.overlay(loader=jinja2.ChoiceLoader([own, shared.loader]))
    environment.globals = {**shared.globals, "own": _own, "url_for": flask.url_for, "most_bytes": MOST_BYTES}
    return environment
