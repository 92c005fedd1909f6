"""The dashboard's server, and its guards. Other users, and any page in the browser, can reach loopback too."""

from __future__ import annotations

import logging
import os
import secrets
import socket

from flask import Flask, Response, abort, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from sentience_engine.errors import SentienceError
from sentience_engine.memory.store.table import NotFoundError
from sentience_tui.dashboard.drafts import draft_pages
from sentience_tui.dashboard.experiences import experience_pages
from sentience_tui.dashboard.overview import overview_pages, pattern_pages
from sentience_tui.views import text

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none';"
    " base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Dashboard:
    def __init__(self, port: int) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
            raise SentienceError(f"cannot listen on {HOST}:{port}: {reason}. Choose another with --port") from error
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        token = secrets.token_urlsafe(24)
        with listener:
            port = listener.getsockname()[1]
            self._server = make_server(HOST, port, create_app(token), threaded=True, fd=listener.fileno())
        self.url = f"http://{HOST}:{port}/{token}/"

    def serve(self) -> None:
        self._server.serve_forever()


def create_app(token: str) -> Flask:
    """The token is in the path, and not in a cookie, since a cookie is sent to every port of a host."""
    app = Flask(__name__)
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.filters.update(local=text.local, short_path=text.short_path, counted=text.count)
    app.jinja_env.filters["visible"] = lambda recorded: text.block(recorded).plain
    for pages in (overview_pages, experience_pages, draft_pages, pattern_pages):
        app.register_blueprint(pages, url_prefix=f"/{token}{pages.url_prefix or ''}")

    @app.before_request
    def require_same_origin() -> None:
        if request.method not in ("GET", "HEAD") and request.origin != f"http://{request.host}":
            abort(403, "Changes can only be made from the dashboard's own pages.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.get("/")
    def door() -> str:
        message = "Open the link that `sentience memory dashboard` printed. It holds this run's key."
        return render_template("message.html", title="Sentience memory", message=message)

    @app.errorhandler(SentienceError)
    def could_not(error: SentienceError) -> tuple[str, int]:
        page = render_template("message.html", title="That could not be done", message=f"{error}.")
        return page, 404 if isinstance(error, NotFoundError) else 503

    @app.errorhandler(404)
    def unknown(error: HTTPException) -> tuple[str, int]:
        return door(), 404

    return app
