"""The routes of marking: one group of like answers at a time."""

import io

import flask
from flask import request
from werkzeug import Response

from grader.gradebook import Gradebook
from grader.marking import groups, history, team
from grader.marking.edits import MarkEditor
from grader.marking.model import EditConflictError
from grader.serve import forms
from grader.serve.answer_view import answer_page, exercise_named, members_page, submission_of
from grader.serve.visit import go_to, marker, page, reading, writing
from grader.text import inert

routes = flask.Blueprint("answers", __name__, url_prefix="/mark")

_GROUP = "/<int(max=2147483647):group>"
_GONE = "That answer has since been replaced, or has joined another group."


@routes.get("/find")
def find() -> Response:
    """An exercise's next unmarked answer, or that of one student."""
    with writing(changes_grades=False) as book:
        exercise = exercise_named(book, request.args["exercise"]).name
        if "student" not in request.args or not marker().is_instructor:
            return _next(book, exercise, after=None)
        # The members of a group share one attempt.
        attempt = book.find(request.args["student"]).attempt
        for member in groups.answers_to(book.store.database, exercise):
            if attempt and member.student == attempt.student:
                return go_to(".show", group=member.group, answer=member.id)
    return go_to("progress.overview", notice=f"That student has no {exercise} to be marked.")


@routes.get(_GROUP)
def show(group: int) -> Response | str:
    with reading() as book:
        if not groups.members(book.store.database, group):
            return go_to("progress.overview", notice=_GONE)
        text = answer_page(book, groups.read_group(book.store.database, group))
        is_held = groups.is_held_by(book.store.database, marker().id, group)
    if not is_held:
        hold(group)
    return text


@routes.post(f"{_GROUP}/hold")
def hold(group: int) -> Response:
    with writing(changes_grades=False) as book:
        groups.hold(book.store.database, marker().id, group)
    return Response(status=204)


@routes.post(_GROUP)
def save(group: int) -> Response:
    form = request.form
    with writing() as book:
        found = groups.read_group(book.store.database, group)
        editor = _editor(book, found.exercise)
        mark = forms.read_mark(form, found.mark, editor.rubric)
        if copied := form.get("same", type=int):
            mark = mark.like(groups.read_group(book.store.database, copied).mark, editor.rubric)
        editor.save_mark(found, mark, form.get("version", -1, type=int))
        if "next" in form:
            return _next(book, found.exercise, after=group)
    return _back_to(group)


@routes.post(f"{_GROUP}/rubric")
def save_rubric(group: int) -> Response:
    form = request.form
    with writing() as book:
        editor = _editor(book, groups.read_group(book.store.database, group).exercise)
        items = forms.read_items(form, editor.rubric)
        editor.save_rubric(items, "counts_down" in form, form.get("version", -1, type=int))
    return _back_to(group)


@routes.get(f"{_GROUP}/members")
def members(group: int) -> str:
    with reading() as book:
        return members_page(book, groups.read_group(book.store.database, group))


@routes.post(f"{_GROUP}/members")
def split(group: int) -> Response:
    form = request.form
    with writing() as book:
        found = groups.read_group(book.store.database, group)
        chosen = set(form.getlist("member", type=int))
        everyone = groups.members(book.store.database, group)
        chosen.update(member.id for member in everyone if member.digest == form.get("equal_to"))
        _editor(book, found.exercise).split(found, chosen, together="apart" not in form)
    return go_to(".show", group=group, notice="Split off. What left comes up to be marked anew.")


@routes.get(f"{_GROUP}/submission/<int:answer>")
def submission(group: int, answer: int) -> str:
    with reading() as book:
        for member in groups.members(book.store.database, group):
            if member.id == answer:
                back = flask.url_for(".show", group=group, answer=answer)
                return page(book, "submission.html", back=back, files=submission_of(book, member))
    flask.abort(404)


@routes.get("/files/<work>")
def download(work: str) -> Response:
    """Always as a download of no known type, so that a browser never opens it as our page."""
    path = request.args["path"]
    with reading() as book:
        content = book.store.files(work).get(path)
    if content is None:
        flask.abort(404)
    name = inert(path.rpartition("/")[2]).replace("\n", " ")
    return flask.send_file(
        io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name
    )


@routes.post("/undo")
def undo() -> Response:
    """The form names the change, so a request that comes twice does not undo two."""
    with writing() as book:
        number, change = history.last_change(book.store.database, marker().id) or (0, None)
        group = request.form.get("group", type=int)
        if change is None or number != request.form.get("change", type=int):
            notice = "That change is undone already, or is no longer your last."
        elif _editor(book, change.exercise).undo(number, change):
            group, notice = change.group or group, f"Undone: {change.text[:200]}"
        else:
            group, notice = change.group or group, "That change stays: others have built on it."
    return go_to(".show" if group else "progress.overview", group=group, notice=notice)


@routes.post(f"{_GROUP}/names")
def show_names(group: int) -> Response:
    with writing(changes_grades=False) as book:
        team.show_names(book.store.database, marker().id, "shown" in request.form)
    return _back_to(group)


@routes.errorhandler(EditConflictError)
def conflict(error: EditConflictError) -> tuple[str, int] | Response:
    """The marker sees how things stand now, and keeps the comment that they were typing."""
    assert request.view_args
    with reading() as book:
        group = groups.read_group(book.store.database, request.view_args["group"])
        if not groups.members(book.store.database, group.id):
            return go_to("progress.overview", notice=f"Not saved. {_GONE}")
        notice = f"Not saved. {error} This is how it stands now."
        return answer_page(book, group, notice=notice, draft=request.form.get("comment", "")), 409


def _editor(book: Gradebook, exercise: str) -> MarkEditor:
    return MarkEditor(book.store.database, marker().id, exercise_named(book, exercise))


def _back_to(group: int) -> Response:
    return go_to(".show", group=group, answer=request.args.get("answer"))


def _next(book: Gradebook, exercise: str, after: int | None) -> Response:
    database = book.store.database
    if group := groups.take_next(database, marker().id, exercise, after):
        return go_to(".show", group=group)
    waiting = [entry.group for entry in groups.queue(database, exercise) if not entry.is_marked]
    if after in waiting:
        return go_to(".show", group=after, notice="This is the last answer that is left for you.")
    done = "Other markers have the last answers to {} open." if waiting else "{} is all marked."
    return go_to("progress.overview", notice=done.format(exercise))
