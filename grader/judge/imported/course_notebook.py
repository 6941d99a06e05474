"""One notebook of an assignment, with all that stays the same from one submission to the next."""

import contextlib
import dataclasses
import functools
import json
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.assignment.notebooks import Notebook
from grader.judge.check_run import current_run
from grader.judge.check_runner import CheckRunner, Verdict
from grader.judge.imported import tester
from grader.judge.imported.ending import KeptCall
from grader.judge.imported.functions import ExerciseFunctions
from grader.judge.imported.layout import Layout
from grader.judge.imported.loaded import LoadedNotebook
from grader.judge.imported.outline import NotebookOutline, PlacedTest
from grader.judge.imported.shortcuts import Arranged, without_demos
from grader.judge.imported.tests import FailedTestError
from grader.judge.reference import ReferenceCache, identify
from grader.judge.suite import Check
from grader.libraries import HEAVY_LIBRARIES
from grader.sandbox import MEGABYTE, Cause, student_error
from grader.source import Program, Statement, SubmissionCode

# Every worker holds a copy of all the reference's variables that may have to stand in.
_MOST_VARIABLE_BYTES = 128 * MEGABYTE
_NOSE = "grader.judge.imported.nose_tools"


@dataclass
class NotebookCache(ReferenceCache):
    """What running the solved notebooks has shown, by the names of tests and exercises."""

    # What each test needed of all that a student's run can be refused.
    allowed: dict[str, frozenset[str]] = field(default_factory=dict)
    calls: dict[str, list[KeptCall]] = field(default_factory=dict)
    # The variables that each exercise leaves for later ones, pickled.
    variables: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # By the path of each notebook that may take shortcuts: see `reads` of `without_demos`.
    shortcuts: dict[str, dict[str, frozenset[str]]] = field(default_factory=dict)


class CourseNotebook:
    def __init__(self, runner: CheckRunner, notebook: Notebook) -> None:
        self.runner = runner
        self.outline = NotebookOutline(notebook, runner.assignment)
        self.checks = {test: self._check(test) for test in self.outline.tests}
        self._functions: dict[str, ExerciseFunctions] = {}
        libraries = {*runner.assignment.libraries, *sys.stdlib_module_names}
        modules = (name for name in self.outline.modules if name.partition(".")[0] in libraries)
        self._preload = frozenset({tester.__name__, _NOSE, *modules})

    def program_of(self, arranged: Arranged) -> Program:
        return dataclasses.replace(
            self._preloaded(arranged.candidate.whole), places=arranged.places
        )

    def _preloaded(self, program: Program) -> Program:
        """Students who import no more than the master does all get the same fork server."""
        imports = program.imports | {name.partition(".")[0] for name in self._preload}
        return dataclasses.replace(program, imports=imports, preload=self._preload)

    def on_known_server(self, program: Program) -> Program:
        """To start a further fork server would cost more than to share a larger one."""
        return self._preloaded(program) if program.imports & HEAVY_LIBRARIES.keys() else program

    def load(
        self,
        program: Program,
        cache: ReferenceCache | None,
        stopped: dict[Statement, Cause],
        *,
        skips_hidden: bool = False,
    ) -> LoadedNotebook:
        return LoadedNotebook(
            self.runner.launcher,
            self.runner.assignment,
            program,
            outline=self.outline,
            allowed=cache.allowed if isinstance(cache, NotebookCache) else None,
            stopped=stopped,
            skips_hidden=skips_hidden,
        )

    def functions(self, exercise: str, cache: NotebookCache) -> ExerciseFunctions:
        if exercise not in self._functions:
            self._functions[exercise] = ExerciseFunctions(self, exercise, cache.calls)
        return self._functions[exercise]

    def run_reference(
        self, seed: int, cache: NotebookCache
    ) -> Iterator[tuple[PlacedTest, Verdict, LoadedNotebook]]:
        """Gives each test's verdict in turn, and fills in `cache`."""
        exercises = self.outline.exercises
        with contextlib.closing(self.load(self.program_of(self.solved), None, {})) as loaded:
            loaded.is_recording = True
            for test, check in self.checks.items():
                verdict = self.runner.run(check, loaded, seed)
                if ending := loaded.endings.get(test):
                    cache.allowed[test.name], cache.calls[test.name] = ending.needed, ending.calls
                    if test.exercise and test is exercises[test.exercise].tests[-1]:
                        self._keep_variables(test, loaded, cache)
                yield test, verdict, loaded
        self._try_shortcuts(loaded, seed, cache)

    def run_for_marking(self) -> LoadedNotebook | None:
        """The whole reference, if it has code to mark by hand: students' plots are drawn so."""
        by_hand = {exercise.name for exercise in self.runner.assignment.by_hand}
        cells = self.outline.notebook.cells
        last = max((test.cell for test in self.outline.tests), default=-1)
        if not any(cell.kind == "code" and cell.exercise in by_hand for cell in cells[last + 1 :]):
            return None
        with contextlib.closing(self.load(self.program_of(self.solved), None, {})) as loaded:
            loaded.process(self.runner.assignment.memory_megabytes, lambda *_: None)
        return loaded

    def _try_shortcuts(self, whole: LoadedNotebook, seed: int, cache: NotebookCache) -> None:
        reads = {
            test.name: ending.names_read
            for test, ending in whole.endings.items()
            if ending.names_read and "*" not in ending.names_read and not test.shares_random
        }
        if not self.checks:
            return
        short, later = without_demos(self._solved.arranged(draws=False), reads)
        ran = self.solved.candidate.script.statements[: max(self.solved.places.values())]
        if [one.shape for one in short.candidate.script.statements] != [one.shape for one in ran]:
            with contextlib.closing(self.load(self.program_of(short), cache, {})) as loaded:
                for test, check in self.checks.items():
                    has_passed = test in whole.endings and not whole.endings[test].error
                    if self.runner.run(check, loaded, seed).error and has_passed:
                        return
        cache.shortcuts[self.outline.notebook.path] = {name: reads[name] for name in later}

    def _keep_variables(
        self, last: PlacedTest, loaded: LoadedNotebook, cache: NotebookCache
    ) -> None:
        later = self.outline.tests[self.outline.tests.index(last) + 1 :]
        wanted = last.read_later.union(*(test.compiled.reads for test in later))
        room = _MOST_VARIABLE_BYTES - sum(
            len(value) for values in cache.variables.values() for value in values.values()
        )
        kept = cache.variables[last.exercise] = {}
        for name in sorted(self.outline.exercises[last.exercise].results & wanted):
            # An object that is not plain data stays the student's own.
            with contextlib.suppress(Exception):
                value = loaded.variable(name)
                if identify(value)[1] and len(pickled := pickle.dumps(value)) <= room:
                    kept[name] = pickled
                    room -= len(pickled)

    @functools.cached_property
    def solved(self) -> Arranged:
        return self._solved.arranged()

    @functools.cached_property
    def _solved(self) -> Layout:
        """The reference, as a submission in which every cell is known by its id."""
        assignment, notebook = self.runner.assignment, self.outline.notebook
        cells = [
            {
                "cell_type": master.kind,
                "source": master.solved,
                "metadata": {"nbgrader": {"grade_id": cell.id}},
            }
            for master, cell in zip(notebook.cells, self.outline.handout, strict=True)
        ]
        files = {**assignment.solution, notebook.path: json.dumps({"cells": cells}).encode()}
        entries = SubmissionCode(files, assignment.task, notebook.path).entries
        entry = next(entry for entry in entries if entry.path == notebook.path)
        return Layout(self.outline, entry)

    def _check(self, test: PlacedTest) -> Check:
        cell, assignment = test.compiled.cell, self.runner.assignment
        return Check(
            place=cell.place,
            key=cell.name,
            name=cell.name,
            exercise=cell.exercise,
            hidden=bool(cell.hidden_lines),
            points=cell.points,
            cpu_seconds=assignment.cpu_seconds,
            memory_megabytes=assignment.memory_megabytes,
            run=functools.partial(_run, test),
        )


def _run(test: PlacedTest) -> None:
    check_run = current_run()
    assert isinstance(check_run.loaded, LoadedNotebook)
    check_run.asked |= test.compiled.reads & check_run.names
    ending = check_run.loaded.run_test(test)
    if ending.raised:
        raise student_error(ending.raised)
    if (share := test.compiled.share(ending)) < 1:
        raise FailedTestError(test.compiled, ending, share)
