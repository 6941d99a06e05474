"""An exercise's rubric: the author's until marking begins, and the markers' from then on."""

from sqlite3 import Connection

from msgspec import json

from grader.marking.model import Item, Rubric
from grader.result import ExerciseOutline, RubricItem


def read_rubric(database: Connection, exercise: ExerciseOutline) -> Rubric:
    return stored_rubric(database, exercise.name) or _first_rubric(exercise)


def stored_rubric(database: Connection, exercise: str) -> Rubric | None:
    row = database.execute("SELECT record FROM rubrics WHERE exercise = ?", (exercise,)).fetchone()
    return row and json.decode(row[0], type=Rubric)


def store_rubric(database: Connection, exercise: str, rubric: Rubric) -> None:
    database.execute("REPLACE INTO rubrics VALUES (?, ?)", (exercise, json.encode(rubric)))


def _first_rubric(exercise: ExerciseOutline) -> Rubric:
    if not exercise.by_hand:
        return Rubric(items=())
    given = exercise.by_hand.rubric or (RubricItem("Partly right", exercise.max_score / 2),)
    points = [item.points for item in given]
    return Rubric(
        items=tuple(Item(id=n, text=i.text, points=i.points) for n, i in enumerate(given, 1)),
        counts_down=max(points) <= 0 and min(points) < 0,
    )
