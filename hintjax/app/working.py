"""The routes of a finished analysis: its report, edits and checks, more rows, and downloads."""

import functools
import io
import secrets
import tempfile
import threading
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
from flask import request
from werkzeug import Response

from hintjax.analysis.mentions import TONES
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.steps import at_both_levels
from hintjax.api import change, save
from hintjax.api.coded import write_coded
from hintjax.api.desk import Desk
from hintjax.api.edit.changes import Changes
from hintjax.api.edit.checks import check
from hintjax.app import jobs
from hintjax.app.drawing import item_at, page, told
from hintjax.app.shelf import Item
from hintjax.app.wording import plain
from hintjax.data import ReadOptions
from hintjax.errors import InputError
from hintjax.report.checks import key_of, standing
from hintjax.report.page.report import named_parts, report_values
from hintjax.report.sharing import shown_topics

routes = flask.Blueprint("work", __name__, url_prefix="/analyses/<key>")

_AT_ONCE = 50  # clauses to check
_IDLE = 5.0  # seconds after the last edit, when the workdir's own report is drawn again
_FILES = {"page": ".html", "workbook": ".xlsx", "deck": ".pptx", "table": ".xlsx"}
_FILES |= {"change-deck": ".pptx", "change-workbook": ".xlsx"}
_redraws: dict[Path, threading.Timer] = {}


@routes.get("/")
def analysis(key: str) -> str | Response:
    item = item_at(key)
    status = jobs.status_of(item)
    if status.get("state") in ("starting", "running"):
        return page("running.html", item=item)
    if not item.is_finished and "table" in item.about:
        return flask.redirect(flask.url_for("pages.columns", key=key), 303)
    found, version = item.desk.named(item.name if "table" in item.about else None)
    upload = status.get("task", {}).get("upload")
    ending = [status["error"]] if "error" in status else status.get("said", [])
    ending = ["The run was cancelled, and nothing was added."] if status.get("state") == "cancelled" else ending
    app = {
        "item": item,
        "version": version,
        "made_up": item.about.get("made_up", False),
        "said": [item.in_users_names(plain(sentence), upload) for sentence in ending],
        "retry": upload if "error" in status else None,
        "candidates": (status.get("news") or {}).get("candidates", []),
        "last_edit": " ".join(found.edits["steps"][-1]["said"][:1]) if found.edits and found.edits["steps"] else "",
    }
    return page("report.html", **_values(item.desk, version, found.origin.source), app=app)


@routes.post("/seen")
def seen(key: str) -> dict[str, Any]:
    jobs.forget(item_at(key))
    return {}


@routes.post("/edit")
def edit(key: str) -> dict[str, Any]:
    """Takes the fields of `Changes` that name no file. Pairs stand for mappings, since JSON's keys are only text."""
    asked: dict[str, Any] = request.get_json()
    changes = Changes(
        rename=dict(asked.get("rename", ())),
        merge=asked.get("merge", ()),
        split=asked.get("split", ()),
        hide=asked.get("hide", ()),
        add=dict(asked.get("add", ())),
        move=dict(asked.get("move", ())),
        undo=bool(asked.get("undo")),
    )
    found, result = _saved(item_at(key), changes, asked)
    only_renames = not any(value for name, value in asked.items() if name not in ("rename", "version"))
    return result | ({"renamed": named_parts(found)} if only_renames and found.mentions is not None else {})


@routes.get("/check")
def checking(key: str) -> str:
    return page("check.html", item=item_at(key), data=clauses(key))


@routes.get("/clauses")
def clauses(key: str) -> dict[str, Any]:
    """`beyond` is how many unchecked ones the page holds already, which come first again."""
    fitted, version = item_at(key).desk.opened()
    topics = [
        {"id": one["topic"], "name": one["name"], "under": None if one is topic else topic["name"]}
        for topic in shown_topics(fitted.analysis, "none")
        for one in at_both_levels([topic])
    ]
    found = check(fitted, _AT_ONCE + request.args.get("beyond", 0, int))
    return {"version": version, "topics": topics, "clauses": found, **standing(fitted.analysis)}


@routes.post("/answers")
def answers(key: str) -> dict[str, Any]:
    """Each answer has a clause's "key" or the number of a "mention", a topic's id or null, and a tone."""
    item, asked = item_at(key), request.get_json()
    found, rows = item.desk.opened()[0].analysis, []
    for answer in asked["answers"]:
        clause = answer.get("key") or key_of(found, answer["mention"])
        tone = answer["tone"] if answer.get("tone") in TONES else ""
        rows.append(
            {
                "text": "",
                "key": clause,
                "topic": ["none" if answer["topic"] is None else f"#{answer['topic']}"],
                "tone": tone,
            }
        )
    found, result = _saved(item, Changes(checked=rows), asked)
    return result | standing(found)


@routes.post("/rows")
def add_rows(key: str) -> Response:
    """Without a file, it tries the last one again."""
    item = item_at(key)
    upload = jobs.status_of(item).get("task", {}).get("upload")
    if file := request.files.get("file"):
        upload = item.keep(f"added-{secrets.token_hex(3)}", file.filename or "", file.stream)
    if not upload:
        raise InputError("Choose a file first.")
    dates = request.form.get("dates") if request.form.get("dates") in ("dmy", "mdy", "ymd") else None
    jobs.start(item, {"upload": upload, "dates": dates})
    return flask.redirect(flask.url_for(".analysis", key=key), 303)


@routes.get("/download")
def download(key: str) -> Response:
    item, kind = item_at(key), request.args.get("kind", "")
    if kind not in _FILES:
        flask.abort(404, "There is no such download.")
    with tempfile.TemporaryDirectory() as folder:
        _writer(item, kind, request.args.get("quotes"))(path := Path(folder, f"download{_FILES[kind]}"))
        content = io.BytesIO(path.read_bytes())
    name = f"{' '.join(item.name.rpartition('.')[0].split()) or item.name} - {kind.replace('-', ' ')}{path.suffix}"
    response = flask.send_file(content, as_attachment=True, download_name=name)
    response.headers["X-Name"] = urllib.parse.quote(name, errors="replace")
    return response


def _writer(item: Item, kind: str, quotes: str | None) -> Callable[[Path], None]:
    fitted, about = item.desk.opened()[0], item.about
    if kind.startswith("change"):
        by, before, after = (request.args.get(name) for name in ("by", "before", "after"))
        return functools.partial(change.export, compared=change.change(fitted, by, before, after, quotes=quotes))
    if kind != "table":
        named = item.desk.named(item.name if "table" in about else None)[0]
        return functools.partial(save.export, analysis=named, quotes=quotes)
    if quotes != "all":
        raise InputError("Your own table holds all that people wrote. Choose all the text, or another download.")
    files = []
    if "table" in about:
        files = [(item.path_of(about["table"]), ReadOptions(sheet=item.choices.sheet, encoding=item.choices.encoding))]
        files += [(item.path_of(upload), ReadOptions()) for upload in about.get("added", ())]
    return functools.partial(write_coded, fitted=fitted, files=files)


def _saved(item: Item, changes: Changes, asked: dict[str, Any]) -> tuple[Analysis, dict[str, Any]]:
    found, version, said = item.desk.edit(changes, str(asked.get("version")))
    if earlier := _redraws.get(item.workdir):
        earlier.cancel()
    _redraws[item.workdir] = threading.Timer(_IDLE, item.desk.redraw)  # no daemon, so that quitting waits for it
    _redraws[item.workdir].daemon = False
    _redraws[item.workdir].start()
    return found, {"version": version, "said": [told(item, sentence) for sentence in said]}


@functools.lru_cache(maxsize=1)
def _values(desk: Desk, version: str, source: str) -> dict[str, Any]:
    """What the report draws. `version` is for the cache."""
    return report_values(desk.named(source)[0])
