"""The class page."""

import flask
from werkzeug import Response

from grader.serve.visit import go_to

routes = flask.Blueprint("class_pages", __name__)


@routes.get("/")
def class_page() -> Response:
    return go_to("progress.overview")
