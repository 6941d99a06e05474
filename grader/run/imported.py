"""Grades one submission of an assignment that was imported from nbgrader or Otter."""

import re

from msgspec.structs import replace

from grader.assignment import Reveal
from grader.errors import GraderError
from grader.feedback import explain, unexplained
from grader.judge.check_runner import CheckRunner, Verdict
from grader.judge.failures import InvalidSyntax, NoAnswer
from grader.judge.imported.course_notebook import CourseNotebook, NotebookCache
from grader.judge.imported.outline import PlacedTest
from grader.judge.imported.scoring import NotebookScorer, NotebookSearch
from grader.judge.reference import ReferenceCache
from grader.judge.scoring import Scored
from grader.judge.search import Found, Search
from grader.result import ExerciseResult, Flag, Place
from grader.run.near_misses import NearMiss
from grader.run.submission import SubmissionGrader
from grader.run.work import Survey, Work
from grader.sandbox import Stopped, builtin_exception
from grader.source import SubmissionCode


class ImportedGrader(SubmissionGrader):
    def __init__(self, runner: CheckRunner) -> None:
        self._notebooks = [CourseNotebook(runner, one) for one in runner.assignment.notebooks]
        checks = (check for notebook in self._notebooks for check in notebook.checks.values())
        runner.checks += (check for check in checks if check.exercise)
        super().__init__(runner)

    def prove(self, seed: int) -> ReferenceCache:
        if not self.runner.assignment.solution:
            return ReferenceCache()
        cache = NotebookCache()
        failures = self._survey(seed, cache).failures
        for check in (check for check in self.runner.checks if check.name in failures):
            raise GraderError(f"{check.place}: the reference does not pass: {failures[check.name]}")
        return cache

    def survey(self) -> Survey:
        return self._survey(self.runner.assignment.seed, NotebookCache())

    def _survey(self, seed: int, cache: NotebookCache) -> Survey:
        failures, errors, steps = {}, {}, [0.0]
        for notebook in self._notebooks:
            spent, path = 0.0, notebook.outline.notebook.path
            for test, verdict, loaded in notebook.run_reference(seed, cache):
                # Partial credit is what the reference gets from nbgrader too.
                if verdict.error and not verdict.score:
                    ending = loaded.endings.get(test)
                    reason = test.compiled.reason(ending) if ending else f"It {verdict.error}."
                    failures[test.name] = " ".join(reason.split())
                for one, raised in loaded.raised.items():
                    errors[f"{path}, {one.label}"] = f"{raised.name}: {raised.text}"
                for one, cause in loaded.stopped.items():
                    errors[f"{path}, {one.label}"] = f"It {cause.value}."
                steps.append(max(loaded.cpu_seconds() - spent, 0))
                spent += steps[-1]
        return Survey(failures, errors, max(steps), sum(steps))

    def _search(self, work: Work, submission: SubmissionCode) -> Search:
        seed = self.runner.assignment.seed if work.seed is None else work.seed
        self.cache = self.cache or self.prove(seed)
        return NotebookSearch(self._stand_ins, submission, seed, self.cache, self._notebooks)

    def _near_misses(self, search: Search, graded: list[Found], work: Work) -> dict[str, NearMiss]:
        return {}

    def _explained(self, found: Found) -> tuple[ExerciseResult, list[Flag]]:
        scored, scorer = found.scored, found.scorer
        result = unexplained(scored)
        if not isinstance(scorer, NotebookScorer):
            return result, []
        tests = scorer.notebook.outline.exercises[scored.exercise].tests
        checks = tuple(
            replace(check, message=self._message(scorer, test, verdict) or check.message)
            for test, verdict, check in zip(tests, scored.verdicts, result.checks, strict=True)
        )
        failed = {
            test for test, verdict in zip(tests, scored.verdicts, strict=True) if verdict.error
        }
        explained = None if scored.is_blank else self._diagnosed(scorer, scored, failed)
        kept = {name: getattr(result, name) for name in ("name", "score", "max_score", "stand_ins")}
        return replace(explained or result, **kept, checks=checks, notes=()), []

    def _message(self, scorer: NotebookScorer, test: PlacedTest, verdict: Verdict) -> str:
        compiled, ending = test.compiled, scorer.runs[test.exercise].endings.get(test)
        if verdict.error is None:
            return "" if verdict.counts else "It counts only if all tests of this question pass."
        if ending is None or isinstance(verdict.error, NoAnswer | Stopped):
            return ""
        if not compiled.is_visible(ending):
            is_told = self.runner.assignment.reveal is not Reveal.SCORE
            return compiled.message(ending, with_values=False) if is_told else ""
        showable = scorer.showable_ending(test)
        return compiled.message(showable or ending, with_values=showable is not None)

    def _diagnosed(
        self, scorer: NotebookScorer, scored: Scored, failed: set[PlacedTest]
    ) -> ExerciseResult | None:
        exercises = scorer.notebook.outline.exercises
        if cause := _unfinished_code(scorer, scored, failed):
            return cause
        if not (isinstance(self.cache, NotebookCache) and exercises[scored.exercise].functions):
            return None
        functions = scorer.notebook.functions(scored.exercise, self.cache)
        standing_in = {name for one in scored.stand_ins for name in exercises[one].functions}
        wrong = functions.wrong_function(scorer.candidate, failed, standing_in, scorer.seed)
        return explain(*wrong)[0] if wrong else None

    def _located(self, result: ExerciseResult, found: Found, file: str) -> ExerciseResult:
        if not isinstance(found.scorer, NotebookScorer) or found.scored.is_blank:
            return result
        return replace(result, code=found.scorer.layout.text_of(found.scored.exercise))


def _unfinished_code(
    scorer: NotebookScorer, scored: Scored, failed: set[PlacedTest]
) -> ExerciseResult | None:
    """The student's line that was to give the failed tests one of their names, and did not."""

    def at(label: str, line: int, diagnosis: str, mistake: str) -> ExerciseResult:
        cell = re.search(r"cell (\d+)$", label)
        place = Place(file=scorer.program.path, cell=int(cell[1]) if cell else None, line=line)
        return replace(unexplained(scored), diagnosis=diagnosis, mistake=mistake, place=place)

    for error in (verdict.error for verdict in scored.verdicts):
        if isinstance(error, InvalidSyntax):
            return at(error.broken.label, error.broken.line, str(error), "syntax error")
    run = scorer.runs[scored.exercise]
    own = {(one.label, one.line) for one in scorer.layout.work_on(scored.exercise)}
    reads = {name for test in failed for name in test.compiled.reads}
    for statement in scorer.program.statements:
        if (statement.label, statement.line) in own and (names := statement.binds & reads):
            if raised := run.raised.get(statement):
                # Its own text could carry out what a hidden test has passed in.
                what = f"raised {builtin_exception(raised.builtin).__name__}"
            elif cause := run.stopped.get(statement):
                what = cause.value
            else:
                continue
            text = f"Your code for {min(names)} in {statement.label}, line {statement.line} {what}."
            return at(statement.label, statement.line, text, what)
    return None
