"""What the marks come to: a student's scores and comments, and the hints for next year."""

from sqlite3 import Connection

from msgspec import json
from msgspec.structs import replace

from grader.marking.lines import commentable_lines
from grader.marking.model import Mark, Rubric
from grader.marking.rubrics import stored_rubric
from grader.result import ExerciseResult, KeptHint, Remark, RubricItem, SubmissionResult

_MARKED = (
    "FROM answers a JOIN answer_groups g ON g.id = answer_group WHERE is_current AND is_marked"
)


def with_marks(database: Connection, result: SubmissionResult) -> SubmissionResult:
    """Of what the checks found, change the exercises that have a mark. The total is not summed."""
    query = f"SELECT a.exercise, mark {_MARKED} AND student = ?"
    marks = dict(database.execute(query, (result.student,)))
    if not marks:
        return result
    exercises = (
        with_mark(exercise, json.decode(marks[exercise.name], type=Mark), rubric)
        if exercise.name in marks and (rubric := stored_rubric(database, exercise.name))
        else exercise
        for exercise in result.exercises
    )
    return replace(result, exercises=tuple(exercises))


def with_mark(exercise: ExerciseResult, mark: Mark, rubric: Rubric) -> ExerciseResult:
    score = mark.score(rubric, exercise.max_score, exercise.score)
    items = [RubricItem(item.text, item.points) for item in mark.applied(rubric)]
    if mark.adjustment and items:
        items.append(RubricItem("Adjusted by the marker", mark.adjustment))
    remarks = list(exercise.remarks)
    lines = commentable_lines(exercise) if any(c.code for c in mark.comments) else {}
    for comment in mark.comments:
        line = lines.get((comment.code, comment.occurrence))
        if line is not None or not comment.code:
            remarks.append(Remark(comment.text, line, comment.code))
    return replace(
        exercise,
        score=score,
        credit=0 if exercise.by_hand else round((score or 0) - (exercise.score or 0), 6),
        rubric_items=tuple(items),
        # A comment may be among the kept hints already.
        remarks=tuple(dict.fromkeys(remarks)),
    )


def markers_of(database: Connection, student: str) -> list[str]:
    query = f"""SELECT name FROM markers WHERE id IN (SELECT marker {_MARKED} AND student = ?)
        ORDER BY name"""
    return [name for (name,) in database.execute(query, (student,))]


def kept_hints(database: Connection) -> list[KeptHint]:
    """Without comments on a line, which quote a student's code."""
    query = f"SELECT DISTINCT a.exercise, mistake, mark {_MARKED} AND mistake != '' ORDER BY 1, 2"
    return [
        KeptHint(exercise=exercise, mistake=mistake, text=comment.text)
        for exercise, mistake, record in database.execute(query)
        if (mark := json.decode(record, type=Mark)).keep
        for comment in mark.comments
        if not comment.code
    ]
