"""Grades one submission of an assignment that was imported from nbgrader or Otter."""

import hashlib
import re

from msgspec.structs import replace

from grader.assignment import Reveal
from grader.errors import GraderError
from grader.feedback import explain, unexplained
from grader.judge.check_runner import CheckRunner, Verdict
from grader.judge.failures import InvalidSyntax, NoAnswer
from grader.judge.imported.course_notebook import CourseNotebook, NotebookCache
from grader.judge.imported.loaded import LoadedNotebook
from grader.judge.imported.outline import PlacedTest
from grader.judge.imported.scoring import NotebookScorer
from grader.judge.imported.search import NotebookSearch
from grader.judge.reference import ReferenceCache
from grader.judge.scoring import Scored
from grader.judge.search import Found, Search
from grader.result import ExerciseResult, Flag, FlagKind, Outcome, Place, Remark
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
        survey = self._survey(self.runner.assignment.seed, NotebookCache())
        for notebook in self._notebooks:
            if loaded := notebook.run_for_marking():
                # Tests do not run there, so a cell that needs a test's name says nothing.
                errors = _errors(loaded, but="NameError")
                survey.errors.update(errors | survey.errors)
        return survey

    def _survey(self, seed: int, cache: NotebookCache) -> Survey:
        failures, steps = {}, [0.0]
        errors: dict[str, str] = {}
        for notebook in self._notebooks:
            spent = 0.0
            for test, verdict, loaded in notebook.run_reference(seed, cache):
                # Partial credit is what the reference gets from nbgrader too.
                if verdict.error and not verdict.score:
                    ending = loaded.endings.get(test)
                    reason = test.compiled.reason(ending) if ending else f"It {verdict.error}."
                    failures[test.name] = " ".join(reason.split())
                errors |= _errors(loaded)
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
        is_blank = scored.has(Outcome.NOT_ATTEMPTED)
        explained = None if is_blank else self._diagnosed(scorer, scored, failed)
        kept = {name: getattr(result, name) for name in ("name", "score", "max_score", "stand_ins")}
        result = replace(explained or result, **kept, checks=checks, notes=(), remarks=())
        if not is_blank:
            return self._with_hints(result, scorer, failed), []
        text = (
            f"{scorer.program.path} has neither the cell for {scored.exercise} nor its names. "
            "It may be another edition of the notebook."
        )
        flag = Flag(FlagKind.MISPLACED_ANSWER, text, exercise=scored.exercise)
        return result, [] if scorer.layout.has_cell_for(scored.exercise) else [flag]

    def _with_hints(
        self, result: ExerciseResult, scorer: NotebookScorer, failed: set[PlacedTest]
    ) -> ExerciseResult:
        """Answers whose visible tests fail on the same values count as the same mistake."""
        assignment, endings = self.runner.assignment, scorer.runs[result.name].endings
        visible = (
            one for one in failed if one in endings and one.compiled.is_visible(endings[one])
        )
        shown = list(filter(None, map(scorer.showable_ending, visible)))
        if result.mistake is None and any(ending.values for ending in shown):
            said = ascii([check.message for check in result.checks]).encode()
            result = replace(result, mistake=f"values {hashlib.sha256(said).hexdigest()[:16]}")
        key = result.name, result.mistake_digest
        hints = (hint for hint in assignment.hints if (hint.exercise, hint.mistake) == key)
        is_told = shown or assignment.reveal is not Reveal.SCORE
        return replace(result, remarks=tuple(Remark(hint.text) for hint in hints if is_told))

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
        if cause := _unfinished_code(scorer, scored, failed):
            return cause
        if scored.has(Outcome.TIMEOUT):
            text = (
                f"Your code needs more than the {self.runner.assignment.cpu_seconds:g} s that a "
                "test may take. Look for a loop that never ends, or that numpy could do at once."
            )
            return replace(unexplained(scored), diagnosis=text, mistake="time limit")
        explained = self._compared_with_reference(scorer, scored, failed)
        if explained and explained.diagnosis:
            return explained
        return _raised_in_test(scorer, scored, explained or unexplained(scored)) or explained

    def _compared_with_reference(
        self, scorer: NotebookScorer, scored: Scored, failed: set[PlacedTest]
    ) -> ExerciseResult | None:
        exercises = scorer.notebook.outline.exercises
        if not (isinstance(self.cache, NotebookCache) and exercises[scored.exercise].functions):
            return None
        functions = scorer.notebook.functions(scored.exercise, self.cache)
        standing_in = {name for one in scored.stand_ins for name in exercises[one].functions}
        endings = scorer.runs[scored.exercise].endings
        ended = {test: endings[test] for test in failed if test in endings}
        wrong = functions.wrong_function(scorer.arranged, ended, standing_in, scorer.seed)
        if wrong is None:
            return None
        result = explain(wrong.scorer, wrong.scored)[0]
        if wrong.has_one_answer:
            return result
        # What is wrong with one of the student's lines holds whichever results are right.
        return (
            replace(result, example=None, plots=()) if result.diagnosis and result.place else None
        )

    def _located(self, result: ExerciseResult, found: Found, file: str) -> ExerciseResult:
        if not isinstance(found.scorer, NotebookScorer) or found.scored.is_blank:
            return result
        return replace(result, code=found.scorer.layout.text_of(found.scored.exercise))


def _errors(loaded: LoadedNotebook, *, but: str = "") -> dict[str, str]:
    """The first of each cell, by the cell's place."""
    found = [(one, f"It {cause.value}.") for one, cause in loaded.stopped.items()]
    found += ((one, f"{e.name}: {e.text}") for one, e in loaded.raised.items() if e.name != but)
    return {f"{loaded.outline.notebook.path}, {one.label}": text for one, text in reversed(found)}


def _unfinished_code(
    scorer: NotebookScorer, scored: Scored, failed: set[PlacedTest]
) -> ExerciseResult | None:
    """The student's first line that failed, if that left the failed tests without a name."""
    result = unexplained(scored)
    for error in (verdict.error for verdict in scored.verdicts):
        if isinstance(error, InvalidSyntax):
            place = _place(scorer, error.broken.label, error.broken.line)
            return replace(result, diagnosis=str(error), mistake="syntax error", place=place)
    run = scorer.runs[scored.exercise]
    own = {(one.label, one.line) for one in scorer.layout.work_on(scored.exercise)}
    unfinished = [
        one
        for one in scorer.program.statements
        if (one.label, one.line) in own and (one in run.raised or one in run.stopped)
    ]
    reads = {name for test in failed for name in test.compiled.reads}
    if not any(one.binds & reads for one in unfinished):
        return None
    first, details = unfinished[0], "."
    if raised := run.raised.get(first):
        what = f"raised {builtin_exception(raised.builtin).__name__}"
        if (shown := scorer.showable_exception(first)) and shown.builtin == raised.builtin:
            details = f": {shown.text}" if shown.text else details
    else:
        what = run.stopped[first].value
    text = f"Your code in {first.label}, line {first.line} {what}{details}"
    place = _place(scorer, first.label, first.line)
    return replace(result, diagnosis=text, mistake=f"{what}{details}", place=place)


def _raised_in_test(
    scorer: NotebookScorer, scored: Scored, result: ExerciseResult
) -> ExerciseResult | None:
    """The student's line at which a visible test ended."""
    run = scorer.runs[scored.exercise]
    for test in scorer.notebook.outline.exercises[scored.exercise].tests:
        ending = run.endings.get(test)
        if ending and ending.raised and test.compiled.is_visible(ending):
            shown = scorer.showable_ending(test)
            frames = shown.raised.frames if shown and shown.raised else ()
            for frame in reversed(frames):
                if frame.line and frame.file in scorer.program.sources:
                    what = f"raised {ending.error}"
                    text = f"Your code in {frame.file}, line {frame.line} {what} in {test.name}."
                    place = _place(scorer, frame.file, frame.line)
                    return replace(
                        result, diagnosis=text, mistake=result.mistake or what, place=place
                    )
    return None


def _place(scorer: NotebookScorer, label: str, line: int) -> Place:
    cell = re.fullmatch(r"cell (\d+)", label)
    file = scorer.program.path if cell else label
    return Place(file=file, cell=int(cell[1]) if cell else None, line=line)
