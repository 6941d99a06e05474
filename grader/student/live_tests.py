"""The visible tests of an imported assignment, on a notebook's variables as they are right now."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from grader.assignment import Assignment
from grader.assignment.notebooks import tests_of
from grader.judge.imported.tests import check_here


def run_live(assignment: Assignment, namespace: Mapping[str, Any], exercises: Iterable[str]) -> str:
    """They run in the student's own process, as they did under Otter."""
    # A test may use what an earlier one defines, and none replaces a variable of the student's.
    names = dict(namespace)
    return "\n".join(line for one in exercises for line in _run(assignment, one, names))


def _run(assignment: Assignment, exercise: str, names: dict[str, Any]) -> Iterator[str]:
    tests = [test for test in tests_of(assignment.notebooks) if test.exercise == exercise]
    failures = [(test, why) for test in tests if (why := check_here(test, names)) is not None]
    if not tests:
        yield f"{exercise}  - has no public test"
    elif not failures:
        yield f"{exercise}  ✓ passes"
    else:
        yield f"{exercise}  ✗ fails {len(failures)} of {len(tests)}"
    for test, why in failures:
        yield textwrap.indent(f"{test.name}: {why}", "  ")
