"""The class page, the reports and the submissions, under the names that their files have."""

import flask
from flask import request

from grader import outputs, reports
from grader.gradebook import Gradebook, Student
from grader.reports.class_page import Served
from grader.reports.names import page_name
from grader.serve.visit import file_addresses, reading

routes = flask.Blueprint("class_pages", __name__)

_RUNNING = "A run is going on, or was interrupted, so some results may be missing or outdated."


@routes.get(f"/{outputs.CLASS_PAGE}")
@routes.get("/")
def class_page() -> str:
    with reading() as book:
        notices = [request.args.get("notice"), None if book.is_complete else _RUNNING]
        served = Served(book.settings.deadline is not None, list(filter(None, notices)))
        return outputs.class_page(book).render(served=served)


@routes.get("/reports/<name>.html")
def report(name: str) -> str:
    with reading() as book:
        student = _student_on_page(book, name)
        result = book.with_all_pictures(book.result(student))
        return reports.render_report(book.outline, result, links_of(student))


@routes.get("/submissions/<name>.html")
def submission(name: str) -> str:
    with reading() as book:
        student = _student_on_page(book, name)
        address = file_addresses(student.work)
        return outputs.submission_page(book, student, address, links_of(student))


def links_of(student: Student) -> dict[str, str]:
    """The pages about a student. A group as a whole has none."""
    name = page_name(student.student)
    links = {"The class": flask.url_for("class_pages.class_page")}
    if not student.members:
        links["Report"] = flask.url_for("class_pages.report", name=name)
        if student.attempt:
            links["Work"] = flask.url_for("class_pages.submission", name=name)
        links["Decide"] = flask.url_for("decisions.show", student=name)
    return links


def _student_on_page(book: Gradebook, name: str) -> Student:
    for student in book.students():
        if page_name(student.student) == name:
            return student
    flask.abort(404)
