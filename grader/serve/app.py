"""The Flask application: its files of routes, who may use which, and its error pages."""

import flask
from werkzeug import Response
from werkzeug.exceptions import Forbidden, HTTPException, NotFound

from grader.errors import GraderError
from grader.reports import render
from grader.serve import (
    answer_pages,
    class_pages,
    decision_pages,
    progress_pages,
    similar_pages,
    team_pages,
)
from grader.serve.visit import Site, go_to, marker

_FOR_MARKERS = (answer_pages.routes, progress_pages.routes)
_FOR_THE_INSTRUCTOR = (
    class_pages.routes,
    decision_pages.routes,
    similar_pages.routes,
    team_pages.routes,
)


def create_app(site: Site) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    # The server limits a request's size. Flask's own limit is too low for a large class.
    app.config.update(SITE=site, MAX_FORM_MEMORY_SIZE=None)
    for routes in (*_FOR_MARKERS, *_FOR_THE_INSTRUCTOR):
        app.register_blueprint(routes)
    app.before_request(_keep_markers_to_marking)
    app.after_request(_with_policy)
    app.register_error_handler(GraderError, lambda error: _error_page(str(error), 400))
    # An id that is too large for SQLite.
    app.register_error_handler(OverflowError, lambda _: _http_error_page(NotFound()))
    app.register_error_handler(HTTPException, _http_error_page)
    return app


def _keep_markers_to_marking() -> Response | None:
    request = flask.request
    if marker().is_instructor or request.blueprint in (None, *(r.name for r in _FOR_MARKERS)):
        return None
    if request.path in ("/", "/index.html"):
        return go_to("progress.overview")
    raise Forbidden("Only the instructor's link opens this page.")


def _with_policy(response: flask.Response) -> flask.Response:
    """A page has its policy in its head. Anything else may be a student's file."""
    is_page = response.mimetype == "text/html"
    policy = "frame-ancestors 'none'" if is_page else "sandbox; default-src 'none'"
    response.headers.setdefault("Content-Security-Policy", policy)
    return response


def _http_error_page(error: HTTPException) -> tuple[str, int]:
    status = error.code or 500
    ours = {
        404: "There is no such page.",
        500: "The grader has failed. The terminal in which `grade serve` runs has the details.",
    }
    return _error_page(ours.get(status, error.description or error.name), status)


def _error_page(message: str, status: int) -> tuple[str, int]:
    return render("serve/error.html", message=message, root=f"{flask.request.script_root}/"), status
