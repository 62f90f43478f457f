"""Keeps out everyone but the person who started the app: other accounts on the machine, and other sites' pages."""

import secrets

import flask
from flask import request
from werkzeug import Response

_COOKIE = "hintjax"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(app: flask.Flask, token: str) -> None:
    """Every request must come to the loopback address, from the app's own pages, with the token."""

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())

    @app.before_request
    def admit() -> Response | None:
        port = request.environ["SERVER_PORT"]
        if request.headers.get("Host") not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            flask.abort(403, "This app answers only at its own address.")
        is_foreign = request.origin not in (None, f"http://{request.host}")
        is_foreign |= request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site") and not _only_opens()
        if is_foreign:
            flask.abort(403, "This request came from another site.")
        if is_token(request.args.get("token")) and request.method == "GET":
            response = flask.redirect(flask.url_for("pages.first"), 303)  # so that the token leaves the address bar
            # A browser sends a cookie to every port, but only under its path, which no other server knows.
            response.set_cookie(_COOKIE, token, path=request.script_root, httponly=True, samesite="Lax")
            return response
        if not is_token(request.cookies.get(_COOKIE)):
            flask.abort(403, "Open the whole address that the app printed when it started. It is new each time.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _only_opens() -> bool:
    """A link to a page shows it to the user and to nobody else."""
    return request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
