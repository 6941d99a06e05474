from types import SimpleNamespace

import pytest

from grader.result import ExerciseOutline, ExerciseResult, Outline, Status, SubmissionResult

OUTLINE = Outline(
    assignment="line_fit", title="Fitting a line", exercises=(ExerciseOutline("fit", 10),)
)


@pytest.fixture
def book(tmp_path):
    """A class from rows of (first id, name, score or status, the platform's name for the work)."""

    def book(*rows):
        students, results = [], []
        for id_, name, grade, *key in rows:
            kind, _, student = id_.partition(":")
            score = None if isinstance(grade, Status) else grade
            exercise = ExerciseResult(name="fit", score=score or 0, max_score=10, checks=())
            results.append(
                SubmissionResult(
                    student=student,
                    name=name,
                    status=grade if score is None else Status.GRADED,
                    score=score,
                    max_score=10,
                    exercises=(exercise,),
                )
            )
            students.append(
                SimpleNamespace(
                    student=student,
                    name=name,
                    ids=(id_,),
                    platform=kind if key else "folder",
                    platform_key="".join(key),
                    origin="",
                    listed=None,
                    group=None,
                    has_own_work=True,
                    has_groups_name=False,
                )
            )
        return SimpleNamespace(
            folder=tmp_path / "results",
            outline=OUTLINE,
            seed=7,
            strays=("notes.txt",),
            require_complete=lambda: None,
            with_all_pictures=lambda result: result,
            results=lambda: iter(results),
            students=lambda: students,
        )

    return book
