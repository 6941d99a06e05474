"""Reads what the pages' forms send."""

import math
from typing import TypeVar

import msgspec
from werkzeug.datastructures import MultiDict

from grader.errors import GraderError
from grader.marking.model import Comment, Item, Mark, Rubric, Whole
from grader.text import with_plain_newlines

_LONGEST_TEXT = 5000
_LARGEST_NUMBER = 100_000

Form = MultiDict[str, str]
Value = TypeVar("Value")


def read_mark(form: Form, saved: Mark, rubric: Rubric) -> Mark:
    """The form has the whole mark, but of the comments only one to add or to remove."""
    comments = list(saved.comments)
    if "remove" in form:
        removed = _decoded(form["remove"], Comment)
        comments = [comment for comment in comments if comment != removed]
    if text := read_text(form.get("reuse") or form.get("comment", "")):
        line = _decoded(form.get("line") or '["", 0]', tuple[str, int])
        comments.append(Comment(text, *line))
    whole = form.get("whole", type=Whole)
    # The form lacks removed items. They stay, for the case that the removal is undone.
    unseen = saved.items - {item.id for item in rubric.offered}
    return Mark(
        items=frozenset() if whole else unseen.union(form.getlist("item", type=int)),
        whole=whole,
        adjustment=read_number(form.get("adjustment", "")),
        comments=tuple(dict.fromkeys(comments)),
        keep="keep" in form,
    )


def read_items(form: Form, rubric: Rubric) -> list[Item]:
    """The rows of the rubric's form. The last one is for a new item, and may be empty."""
    removed = form.getlist("remove", type=int)
    rows = zip(
        form.getlist("id", type=int), form.getlist("text"), form.getlist("points"), strict=False
    )
    known = {item.id for item in rubric.items}
    return [
        Item(
            id=number,
            text=read_text(text),
            points=read_number(points) or 0.0,
            removed=number in removed,
        )
        for number, text, points in rows
        if number in known or text.strip() or points.strip()
    ]


def read_text(typed: str) -> str:
    if len(typed) > _LONGEST_TEXT:
        raise GraderError(f"A text has at most {_LONGEST_TEXT:,} characters.")
    return with_plain_newlines(typed).strip()


def read_number(typed: str) -> float | None:
    """Also with a decimal comma, or the minus sign that the pages show."""
    if not typed.strip():
        return None
    try:
        points = float(typed.replace(",", ".").replace("−", "-"))
    except ValueError:
        points = math.nan
    if not abs(points) <= _LARGEST_NUMBER:
        raise GraderError(f"Give a number such as 1 or -0.5, not “{typed[:20]}”.")
    return round(points, 6)


def _decoded(text: str, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise GraderError("The form is incomplete. Load the page again.") from error
