"""The routes up to a finished analysis: the first page, the file, its columns, and the run."""

import dataclasses
import io
import shutil
from typing import IO, Any

import flask
from flask import request
from werkzeug import Response

from hintjax.api.choices import Choices, likely_choices, preview
from hintjax.api.edit.codebook import read_codebook
from hintjax.app import jobs
from hintjax.app.drawing import item_at, page, settings, shelf, told
from hintjax.app.shelf import Item
from hintjax.app.wording import plain
from hintjax.data.datasets import example
from hintjax.errors import InputError
from hintjax.report.tables import write_csv

routes = flask.Blueprint("pages", __name__)
Page = str | tuple[str, int] | Response


@routes.get("/first")
def first() -> Response:
    item = shelf().first()
    return flask.redirect(flask.url_for("work.analysis", key=item.key) if item else flask.url_for(".home"), 303)


@routes.get("/")
def home(error: str | None = None) -> str:
    items = [(item, jobs.is_running(item)) for item in shelf().items()]
    return page("home.html", items=items, home=shelf().home, error=error)


@routes.post("/analyses")
def upload() -> Page:
    if not (file := request.files.get("file")):
        return home("Choose a file first."), 400
    return _begin(file.filename or "", file.stream)


@routes.post("/example")
def try_example() -> Page:
    return _begin(f"{example.NAME}.csv", io.BytesIO(), made_up=True)


@routes.get("/analyses/<key>/columns")
def columns(key: str) -> Page:
    item = item_at(key)
    if item.is_finished or jobs.is_running(item) or "table" not in item.about:
        return _to(item)
    status = jobs.status_of(item)
    return _columns_page(item, status.get("error"), status.get("state") == "cancelled")


@routes.post("/analyses/<key>/columns")
def choose(key: str) -> Page:
    """Keeps what was entered, and starts the run if that was asked for and nothing is wrong."""
    item = item_at(key)
    if item.is_finished or jobs.is_running(item) or "table" not in item.about:
        return _to(item)
    try:
        _take_form(item)
    except InputError as error:
        return _columns_page(item, str(error)), 400
    if "start" not in request.form:
        return _columns_page(item)
    if preview(item.path_of(item.about["table"]), item.choices, settings()).problem:
        return _columns_page(item), 400
    jobs.start(item, {"settings": settings()})
    return _to(item)


@routes.get("/analyses/<key>/status")
def status(key: str) -> dict[str, Any]:
    return {
        name: value
        for name, value in jobs.status_of(item_at(key)).items()
        if name in ("state", "stage", "share", "seconds")
    }


@routes.post("/analyses/<key>/cancel")
def cancel(key: str) -> Response:
    if jobs.is_running(item := item_at(key)):
        jobs.cancel(item)
    return _to(item)


def _to(item: Item) -> Response:
    return flask.redirect(flask.url_for("work.analysis", key=item.key), 303)


def _begin(name: str, content: IO[bytes], made_up: bool = False) -> Page:
    item = shelf().new()
    table = item.keep("table", name, content)
    if made_up:
        write_csv(item.path_of(table), [example.COLUMNS, *(cells for _, cells in example.example_records())])
    try:
        choices = likely_choices(item.path_of(table))
    except InputError as error:
        message = item.in_users_names(plain(str(error)), table)
        shutil.rmtree(item.workdir)
        return home(message), 400
    item.note(table=table, choices=dataclasses.asdict(choices), made_up=made_up)
    return flask.redirect(flask.url_for(".columns", key=item.key), 303)


def _columns_page(item: Item, error: str | None = None, cancelled: bool = False) -> str:
    found, about = preview(item.path_of(item.about["table"]), item.choices, settings()), item.about
    return page(
        "columns.html",
        item=item,
        about=about,
        choices=item.choices,
        found=found,
        sheets=[(name, name) for name in found.sheets],
        decisions=[told(item, sentence) for sentence in found.decisions],
        problem=told(item, problem) if (problem := error or found.problem) else None,
        cancelled=cancelled,
    )


def _take_form(item: Item) -> None:
    form, before, path = request.form, item.choices, item.path_of(item.about["table"])
    sheet, encoding = (form.get(name) or None for name in ("sheet", "encoding"))
    if (sheet or before.sheet, encoding) != (before.sheet, before.encoding):  # the columns are others now
        item.note(choices=dataclasses.asdict(likely_choices(path, sheet, encoding)))
        return
    roles = list(zip(form.getlist("column"), form.getlist("role"), strict=False))
    questions, scores, groups, ids = (
        [name for name, own in roles if own == role] for role in ("question", "score", "group", "id")
    )
    score, id_column = (_newest(names, one) for names, one in ((scores, before.score), (ids, before.id)))
    target = form.get("target") if form.get("target") in ("rating", "nps", "class") else before.target
    order = form.get("order", "").strip() if (score, target) == (before.score, before.target) else None
    dates = form.get("dates") if form.get("dates") in ("dmy", "mdy", "ymd") else None
    choices = Choices(
        questions,
        score,
        target or "rating",
        groups,
        id_column,
        order or None,
        dates,
        before.sheet,
        encoding,
        "as_written" in form,
    )
    item.note(choices=dataclasses.asdict(choices))
    if "no_codebook" in form:
        item.note(codebook=None)
    if file := request.files.get("codebook"):
        codebook = item.keep("codebook", file.filename or "", file.stream)
        try:
            read_codebook(item.path_of(codebook))
        except InputError as error:
            item.note(codebook=None)
            raise InputError(item.in_users_names(str(error), codebook)) from None
        item.note(codebook=codebook)


def _newest(names: list[str], before: str | None) -> str | None:
    """Only one column has this role. The one that was just chosen takes it from the other."""
    return next((name for name in names if name != before), names[0] if names else None)
