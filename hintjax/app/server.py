"""Puts the routes behind the guards, and serves them on the loopback address."""

import logging
import secrets
import threading
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flask
import waitress
from flask import request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from hintjax.app import starting, working
from hintjax.app.drawing import page, shelf, told
from hintjax.app.guards import guard
from hintjax.app.shelf import MOST_BYTES, Shelf
from hintjax.app.wording import plain
from hintjax.errors import InputError, StaleError
from hintjax.files import MANIFEST

_log = logging.getLogger(__name__)
_HOME = "hintjax analyses"
_THREADS = 6


def shelf_for(workdir: Path | None) -> Shelf:
    """`workdir` is one analysis, or a folder of them. New ones otherwise go in the user's home folder."""
    if workdir and workdir.exists() and not workdir.is_dir():
        raise InputError(f"{workdir} is a file. Name a folder, and drop the file on the app's first page.")
    if workdir and not (workdir / MANIFEST).exists():
        return Shelf(workdir)
    return Shelf(Path.home() / _HOME, workdir)


def make_app(analyses: Shelf, token: str, settings: Sequence[str] = ()) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(SHELF=analyses, SETTINGS=list(settings), MAX_CONTENT_LENGTH=MOST_BYTES, MAX_FORM_PARTS=50_000)
    guard(app, token)
    app.register_blueprint(starting.routes)
    app.register_blueprint(working.routes)
    app.register_error_handler(Exception, _refusal)
    return app


def make_server(analyses: Shelf, port: int, settings: Sequence[str] = ()) -> tuple[Any, str]:
    """Returns a server that is listening, to `run`, and its address. With port 0 the system picks one."""
    token, root = secrets.token_urlsafe(32), f"/{secrets.token_hex(12)}"
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = make_app(analyses, token, settings)
    try:
        server: Any = waitress.create_server(
            app, host="127.0.0.1", port=port, url_prefix=root, threads=_THREADS, max_request_body_size=MOST_BYTES
        )
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another, or leave it out.") from None
    for item in analyses.items():  # an app that was killed may have left one's report undrawn
        threading.Thread(target=item.desk.redraw).start()
    return server, f"http://127.0.0.1:{server.effective_port}{root}/?token={token}"


def _refusal(error: Exception) -> tuple[str | dict[str, Any], int]:
    """A script gets the message as JSON, and a person as a page."""
    if isinstance(error, RequestEntityTooLarge):
        message, code = f"The file is larger than {MOST_BYTES // 2**20} MB. Split it, or delete unused columns.", 413
    elif isinstance(error, HTTPException):
        message, code = error.description or error.name, error.code or 400
    elif isinstance(error, InputError):
        item = shelf().find((request.view_args or {}).get("key", ""))
        message = told(item, str(error)) if item else plain(str(error))
        code = 409 if isinstance(error, StaleError) else 400
    elif isinstance(error, OSError):
        message, code = f"A file could not be read or written: {error.strerror or error}. Nothing was changed.", 500
    else:
        _log.error("A fault in hintjax:\n%s", "".join(traceback.format_exception(error)))
        message, code = "hintjax has a fault. Your work is saved, and the window that started it has the details.", 500
    if request.accept_mimetypes.best == "application/json" or request.is_json:
        return {"error": message, "stale": code == 409}, code
    return page("refusal.html", message=message, is_admitted=code != 403), code
