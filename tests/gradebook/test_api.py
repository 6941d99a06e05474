"""The Python API."""

import pytest
from gradebook.classroom import CLASS

import grader


def test_grading_without_an_output_folder_writes_nothing(course, monkeypatch):
    course.write(CLASS)
    monkeypatch.chdir(course.folder)
    results = grader.grade_submissions(grader.load_assignment("lab"), "class", jobs=1, seed=3)
    assert [(s.student, s.score) for s in results.submissions] == [
        ("ada", 10),
        ("ben", 6),
        ("cy", 0),
    ]
    assert results.submissions[1].exercises[1].checks[0].outcome is grader.Outcome.FAILED
    assert results.seed == 3
    assert sorted(path.name for path in course.folder.iterdir()) == ["class", "solutions"]


def test_grading_a_class_shares_the_gradebook_with_the_command(course):
    course.write(CLASS)
    assignment = grader.load_assignment("lab", course=course.folder)
    steps = []
    run = grader.grade_class(
        assignment,
        [course.folder / "class"],
        out=course.out,
        jobs=1,
        progress=lambda *step: steps.append(step),
    )
    assert (run.graded, run.summary.needs_instructor) == (3, False)
    assert steps == [(1, 3), (2, 3), (3, 3)]
    assert "Nothing to grade" in course.run("class")
    course.grade("excuse", "cy")
    statuses = [result.status for result in grader.read_results(course.out).submissions]
    assert statuses == [grader.Status.GRADED, grader.Status.GRADED, grader.Status.EXCUSED]


def test_a_wrong_call_raises_a_grader_error(tmp_path):
    with pytest.raises(grader.GraderError, match="no gradebook"):
        grader.read_results(tmp_path)
