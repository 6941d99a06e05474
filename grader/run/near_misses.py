"""Work under a near name, or with a parameter too many. It earns nothing, but is listed."""

import contextlib
import dataclasses
import json
import shlex
from typing import NamedTuple

from grader.assignment.course import SETTINGS
from grader.errors import AmbiguousError
from grader.judge.search import Found, Search
from grader.run.near_answers import near_names, with_parameters_filled
from grader.source import SubmissionCode


class NearMiss(NamedTuple):
    score: float
    for_instructor: str = ""
    for_student: str = ""


def near_misses(search: Search, graded: list[Found], student: str) -> dict[str, NearMiss]:
    """By exercise. Found by grading again as if such work counted."""
    submission, task = search.submission, search.submission.task
    names = {name for found in graded if not found.scored.is_full for name in found.scored.names}
    near = {name: written for name in sorted(names) if (written := near_names(submission, name))}
    if not near and not any(
        any(with_parameters_filled(submission, found.candidate, name))
        for found in graded
        for name in names & found.scored.names
    ):
        return {}
    second_names = {
        name: (*task.second_names.get(name, ()), *near.get(name, ())) for name in task.names
    }
    lenient = SubmissionCode(submission.files, dataclasses.replace(task, second_names=second_names))
    again = Search(search.stand_ins, lenient, search.seed, search.answers)
    with contextlib.closing(again), contextlib.suppress(AmbiguousError):
        regraded = again.exercises()
        better = [
            _better(again, real, found, regraded[:number], near, student)
            for number, (real, found) in enumerate(zip(graded, regraded, strict=True))
        ]
        total = sum(miss.score for miss in better)
        ending = f" With all such work counted, the total would be {total:g}."
        return {
            found.scored.exercise: miss._replace(for_instructor=miss.for_instructor + ending)
            for found, miss in zip(graded, better, strict=True)
            if miss.for_instructor
        }
    return {}


def _better(
    search: Search,
    real: Found,
    found: Found,
    earlier: list[Found],
    near: dict[str, list[str]],
    student: str,
) -> NearMiss:
    """The score that an exercise would get, and why if that is more than it has."""
    exercise, best, filled = found.scored.exercise, found, ""
    for name in sorted(found.scored.names):
        for candidate, values in with_parameters_filled(search.submission, found.candidate, name):
            if not best.scored.is_full:
                tried = search.grade(exercise, candidate, earlier)
                if tried.scored.score > best.scored.score:
                    best, filled = tried, f"{name} has a parameter too many. With {values},"
    if best.scored.score <= real.scored.score:
        return NearMiss(real.scored.score)
    would = f"would score {best.scored.score:g} of {best.scored.max_score:g}"
    overrule = f"grade overrule {shlex.quote(student)} {best.scored.score:g} --exercise {exercise}"
    spelling = found.candidate.spelling
    for name in sorted(found.scored.names):
        if (written := spelling.get(name)) in near.get(name, ()) and not filled:
            accept = f"`{name} = {json.dumps([written], ensure_ascii=False)}`"
            place = found.candidate.definition(name).place
            guess = (
                f"Your answer seems to be named {written}, in {place}. It counts only as {name}."
            )
            return NearMiss(
                best.scored.score,
                f"{exercise} {would} with {written}, in {place}. To count "
                f"that name for everyone, put {accept} under [second_names] in {SETTINGS}.",
                # Any function may pass a check by chance.
                guess if best.scored.score > best.scored.max_score / 2 else "",
            )
    cause = filled or "With earlier exercises under their near names,"
    return NearMiss(
        best.scored.score,
        f"{cause} {exercise} {would}. To count it, run `{overrule} --reason TEXT`.",
    )
