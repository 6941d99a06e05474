"""Grades one submission, from its files to its result."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.errors import AmbiguousError, GraderError, UnreadableError
from grader.feedback import explain, top_level_flags, unexplained
from grader.judge.bench import Bench, TestFaultError, quietly
from grader.judge.reference import Answers, Reference, importable
from grader.judge.scoring import Scored, Scorer, work_out_answers
from grader.judge.stand_ins import StandIns
from grader.judge.suite import with_checks
from grader.result import (
    ExerciseOutline,
    ExerciseResult,
    Flag,
    FlagKind,
    Outline,
    Status,
    SubmissionResult,
)
from grader.run.libraries import require_libraries
from grader.run.work import Work, withheld
from grader.sandbox.launcher import Launcher
from grader.source import Program, definition_source, find_programs, read_program

Result = TypeVar("Result")


def with_marker(
    assignment: Assignment,
    launcher: Launcher,
    action: Callable[["Marker"], Result],
) -> Result:
    """Load the reference and the tests, and keep them for as long as `action` runs."""
    with importable(assignment) as folder, contextlib.chdir(folder), quietly():
        reference = Reference(assignment, folder) if assignment.solution else None
        return with_checks(
            assignment,
            lambda checks: action(Marker(Bench(assignment, launcher, reference, checks))),
        )


class Marker:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._stand_ins = StandIns(bench)
        assignment = bench.assignment
        # For the assignment's own seed.
        self.answers: Answers | None = None
        points = dict.fromkeys(assignment.exercises, 0.0)
        for check in bench.checks:
            points[check.exercise] += check.points
        self.outline = Outline(
            assignment=assignment.name,
            title=assignment.title,
            exercises=tuple(ExerciseOutline(name, round(most, 6)) for name, most in points.items()),
        )

    def prove(self, seed: int) -> Answers:
        """Grade the reference. A test that it does not pass could be nobody's fault but ours."""
        if self.bench.reference is None:
            return Answers()
        try:
            answers, failed = work_out_answers(self.bench, seed)
        except TestFaultError as fault:
            raise GraderError(f"A test is broken: {fault}") from fault
        for verdict in failed:
            reason = " ".join(str(verdict.error).split()) or "an assertion fails"
            raise GraderError(f"{verdict.check.place}: the reference does not pass: {reason}")
        return answers

    def grade(self, work: Work) -> SubmissionResult:
        try:
            return self._grade(work, programs_of(work, self.bench.assignment))
        except UnreadableError as error:
            return withheld(work, self.outline, Status.UNREADABLE, str(error))
        except AmbiguousError as error:
            return withheld(work, self.outline, Status.AMBIGUOUS, str(error))
        except Exception as error:
            is_expected = isinstance(error, TestFaultError | GraderError)
            reason = str(error) if is_expected else f"{type(error).__name__}: {error}"
            return withheld(work, self.outline, Status.GRADER_ERROR, reason)

    def _grade(self, work: Work, programs: list[Program]) -> SubmissionResult:
        seed, answers = self.bench.assignment.seed, self.answers
        if work.seed not in (None, seed):
            assert work.seed is not None
            seed, answers = work.seed, self.prove(work.seed) if work.feedback else None
        with contextlib.ExitStack() as stack:
            graded = []
            for program in programs:
                scorer = Scorer(self._stand_ins, program, seed, answers)
                stack.callback(scorer.close)
                exercises = list(scorer.exercises(stop_early=work.stop_early))
                graded.append((round(sum(s.score for s in exercises), 6), scorer, exercises))
                scorer.close()
            # Passed checks decide where points cannot: public tests have none.
            score, scorer, exercises = max(graded, key=lambda entry: (entry[0], _passes(entry[2])))
            flags = top_level_flags(scorer)
            if score < self.outline.max_score and self.bench.reference:
                require_libraries(scorer, exercises)
                for reason in scorer.program.unread:
                    alone = f"{scorer.program.path} alone scores {score:g}"
                    raise UnreadableError(f"{reason} It may hold better work: {alone}.")
            results = [
                _with_feedback(scorer, scored, flags) if work.feedback else unexplained(scored)
                for scored in exercises
            ]
        notes = [
            f"{other.program.path} was graded too and scored {total:g}. "
            f"The better total counts, which is that of {scorer.program.path}."
            for total, other, _ in graded
            if other is not scorer
        ]
        return SubmissionResult(
            student=work.student,
            status=Status.GRADED,
            score=score,
            max_score=self.outline.max_score,
            exercises=tuple(results),
            file=scorer.program.path,
            notes=tuple(notes),
            flags=tuple(dict.fromkeys(flags)),
        )


def programs_of(work: Work, assignment: Assignment) -> list[Program]:
    names, given = assignment.names, assignment.given
    if work.path:
        return [read_program(work.path, work.files, names=names, given=given)]
    return find_programs(
        work.files, name=assignment.name, names=names, stub=assignment.stub, given=given
    )


def _passes(exercises: list[Scored]) -> int:
    return sum(not verdict.error for scored in exercises for verdict in scored.verdicts)


def _with_feedback(scorer: Scorer, scored: Scored, flags: list[Flag]) -> ExerciseResult:
    name = scored.exercise
    result = unexplained(scored)
    if any(verdict.error for verdict in scored.verdicts):
        try:
            result, raised = explain(scorer, scored)
            flags += raised
        except Exception as error:
            # The score stands without its explanation.
            text = f"The feedback on {name} could not be made: {type(error).__name__}: {error}"
            flags.append(Flag(FlagKind.GRADER_FAULT, text))
    notes = list(result.notes)
    if not scored.is_full and (earlier := scorer.earlier_score(scored)) > scored.score:
        notes.append(
            f"{name} is defined more than once. The last definition counts, as in Jupyter, but "
            f"an earlier one would have scored {earlier:g} of {scored.max_score:g}."
        )
        flags.append(Flag(FlagKind.EARLIER_DEFINITION, notes[-1]))
    return replace(result, notes=tuple(notes), code=definition_source(scorer.program, name))
