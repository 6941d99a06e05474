"""An assignment's tests: collected by pytest once, then run for any number of submissions."""

import functools
import inspect
import os
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pytest

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.judge import fixtures
from grader.judge.check_run import current_run

Result = TypeVar("Result")

MARKER = "check(exercise, points): a test that counts towards an exercise"
# Reports, capture and history are of no use here, and would cost more than the checks do.
_UNUSED_PLUGINS = """
    terminal cacheprovider capture logging warnings faulthandler unraisableexception doctest
    threadexception junitxml pastebin stepwise debugging unittest setuponly setupplan
"""


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    # Where the author has it, for error messages.
    place: str
    # The same on every machine, since the check's seed is derived from it.
    key: str
    name: str
    exercise: str
    hidden: bool
    points: float
    cpu_seconds: float
    memory_megabytes: int
    # Runs it within the current CheckRun, and raises whatever it raises.
    run: Callable[[], None]
    # The author's test function, unless the check comes from an imported notebook.
    function: Callable[..., Any] | None = None
    plot: Callable[..., Any] | None = None
    # It runs just before the statement that first binds this name, and not at the file's end.
    before: str | None = None
    # It needs no fixture but ours, and so runs without pytest.
    is_direct: bool = True


def with_checks(assignment: Assignment, action: Callable[[list[Check]], Result]) -> Result:
    """Collect the checks and pass them to `action`, for whose length pytest's session lasts."""
    if not (assignment.public_tests or assignment.hidden_tests):
        # Given no file, pytest would search the current folder.
        return action([])
    session = _Session(assignment, action)
    # pytest names a test's module by its path from the root, which must not hide the reference.
    root = assignment.course or assignment.folder
    solutions = assignment.folder.parent if assignment.course else root
    arguments = [
        *("-c", os.devnull, f"--rootdir={root}", f"--confcutdir={solutions}"),
        *("--import-mode=importlib", "--disable-plugin-autoload"),
        # A rewritten assertion would quote the hidden test's source.
        "--assert=plain",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        *map(str, (*assignment.public_tests, *assignment.hidden_tests)),
    ]
    for name in "PYTEST_ADDOPTS", "PYTEST_PLUGINS":
        os.environ.pop(name, None)
    pytest.main(arguments, plugins=[session, fixtures])
    if session.error:
        raise session.error
    if not session.results:
        raise GraderError(
            f"{assignment.folder}: pytest cannot load the tests or their conftest.py."
        )
    result: Result = session.results[0]
    return result


def where(error: BaseException, assignment: Assignment) -> str:
    """The author's line at which `error` arose, and the error."""
    root = str(assignment.folder.parent)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(root)]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {' '.join(str(error).split())}"


def describe_checks(
    items: Sequence[pytest.Function],
    assignment: Assignment,
    through_pytest: Callable[[pytest.Function], None],
) -> list[Check]:
    cases = Counter((item.path, item.cls, item.originalname) for item in items)
    checks = []
    for item in items:
        mark = item.get_closest_marker("check")
        if mark is None or mark.kwargs["exercise"] not in assignment.exercises:
            raise GraderError(
                f'{item.path}, {item.name}: put @check("<exercise>") above it, with one of '
                f"{', '.join(assignment.exercises)}."
            )
        options = {key: value for key, value in mark.kwargs.items() if value is not None}
        hidden = item.path not in assignment.public_tests
        points = options.get("points", int(hidden))
        if not isinstance(points, int | float) or not 0 <= points < float("inf"):
            raise GraderError(f"{item.path}, {item.name}: points must be a number, 0 or more.")
        title = (inspect.getdoc(item.obj) or "").partition("\n")[0]
        title = title or item.originalname.removeprefix("test_").replace("_", " ")
        direct_run = _direct_run(item)
        checks.append(
            Check(
                place=f"{item.path}, {item.name}",
                function=item.obj,
                key=f"{Path(item.path).name}::{item.nodeid.partition('::')[2]}",
                name=f"{title} ({item.callspec.id})" if hasattr(item, "callspec") else title,
                exercise=options["exercise"],
                hidden=hidden,
                points=points / cases[item.path, item.cls, item.originalname],
                cpu_seconds=options.get("cpu_seconds", assignment.cpu_seconds),
                memory_megabytes=options.get("memory_megabytes", assignment.memory_megabytes),
                plot=options.get("plot"),
                before=options.get("before"),
                run=direct_run or functools.partial(through_pytest, item),
                is_direct=direct_run is not None,
            )
        )
    return checks


def _direct_run(item: pytest.Function) -> Callable[[], None] | None:
    """A plain call, for a test that needs nothing of pytest's, whose set-up outweighs a check."""
    marks = list(item.iter_markers())
    if item.cls or any(
        mark.name not in ("check", "parametrize") or mark.kwargs.get("indirect") for mark in marks
    ):
        return None
    # pytest has no public way to ask whose fixture a name is. If this one goes, so does only speed.
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    makers = {}
    for name in item.fixturenames:
        owner = definitions[name][-1].func.__module__ if name in definitions else ""
        if owner == fixtures.__name__:
            makers[name] = fixtures.MAKERS[name]
        elif name not in parameters or not owner.startswith("_pytest"):
            return None
    function = item.obj
    if inspect.iscoroutinefunction(function):
        return None

    def run() -> None:
        check_run = current_run()
        function(**parameters, **{name: make(check_run) for name, make in makers.items()})

    return run


class _Session:
    """The pytest plugin that takes the place of its loop over the tests."""

    def __init__(self, assignment: Assignment, action: Callable[[list[Check]], Any]) -> None:
        self.results: list[Any] = []
        self.error: BaseException | None = None
        self._assignment = assignment
        self._action = action
        self._raised: list[BaseException] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", MARKER)

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo and not self.error:
            text = where(call.excinfo.value.__cause__ or call.excinfo.value, self._assignment)
            is_placed = text.startswith(str(self._assignment.folder.parent))
            self.error = GraderError(text if is_placed else f"{node.path}: {text}")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.error = GraderError(f"{report.fspath} is skipped, so its points cannot be earned.")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                items = [item for item in session.items if isinstance(item, pytest.Function)]
                self.results.append(
                    self._action(describe_checks(items, self._assignment, self._run))
                )
        except BaseException as error:
            # pytest would turn it into an exit code.
            self.error = error
        return True

    def _run(self, item: pytest.Function) -> None:
        self._raised = []
        # With the session as the next item, all but its own fixtures are torn down.
        item.ihook.pytest_runtest_protocol(item=item, nextitem=item.session)
        if self._raised:
            raise self._raised[0]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        # pytest's own report formats a traceback, which takes longer than a whole submission.
        if call.excinfo:
            self._raised.append(call.excinfo.value)
        assert call.when != "collect"
        place = item.nodeid, ("", 0, "")
        return pytest.TestReport(
            *place, {}, "failed" if call.excinfo else "passed", None, call.when
        )
