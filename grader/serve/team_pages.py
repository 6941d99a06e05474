"""The instructor gives each marker a link, and withdraws it."""

import flask
from flask import request
from werkzeug import Response

from grader.gradebook import Gradebook
from grader.marking import team
from grader.serve.guard import SECRET
from grader.serve.visit import go_to, page, reading, site, writing

routes = flask.Blueprint("team", __name__)


@routes.get("/team")
def markers() -> str:
    with reading() as book:
        return _page(book)


@routes.post("/team")
def give_link() -> str:
    """Only this reply ever shows the link, since the gradebook keeps no secret."""
    with writing(changes_grades=False) as book:
        database = book.store.database
        if "marker" in request.form:
            chosen = _withdraw(book)
        else:
            chosen = team.add_marker(database, request.form["name"])
        address = site().url or request.host_url.rstrip("/")
        return _page(book, {chosen: f"{address}/{team.add_link(database, chosen)}/"})


@routes.post("/team/withdraw")
def withdraw() -> Response:
    with writing(changes_grades=False) as book:
        _withdraw(book)
    return go_to("team.markers", notice="Withdrawn. The marks that were given stay.")


def _withdraw(book: Gradebook) -> int:
    database, chosen = book.store.database, request.form.get("marker", 0, type=int)
    if chosen not in {marker.id for marker in team.markers(database)}:
        flask.abort(404)
    team.withdraw_links(database, chosen, but=request.environ[SECRET])
    return chosen


def _page(book: Gradebook, links: dict[int, str] | None = None) -> str:
    return page(
        book,
        "team.html",
        markers=team.markers(book.store.database),
        links=links or {},
        port=None if site().url else request.environ["SERVER_PORT"],
    )
