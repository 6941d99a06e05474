"""A check that only lists comparisons makes the same ones for everybody, so its code runs once."""

import ast
import contextlib
import functools
import inspect
import pickle
import textwrap
from collections.abc import Iterator
from typing import Any

from grader.judge.assertions import keeps_arguments
from grader.judge.check_run import CheckRun
from grader.judge.comparison import expect
from grader.judge.reference import Comparison, ReferenceCache, identify
from grader.judge.suite import Check
from grader.sandbox import MEGABYTE

# Every worker holds a copy of them all.
_MOST_KEPT_BYTES = 64 * MEGABYTE


def run_check(check: Check, check_run: CheckRun) -> None:
    """Repeat its comparisons if `trial.answers` has them. Otherwise run the test."""
    answers = check_run.answers
    if answers and (comparisons := answers.comparisons.get(check_run.seed)):
        _replay(comparisons, check_run)
    elif (
        answers
        and check_run.remembers
        and check_run.seed not in answers.comparisons
        and _can_be_repeated(check)
    ):
        _record(check, check_run, answers)
    else:
        check.run()


def _record(check: Check, check_run: CheckRun, answers: ReferenceCache) -> None:
    check_run.comparisons = []
    check.run()
    answers.comparisons[check_run.seed] = None
    # What cannot be kept, such as a function or a generator, is made anew each time.
    with contextlib.suppress(Exception):
        size = answers.comparison_bytes + len(pickle.dumps(check_run.comparisons))
        if size <= _MOST_KEPT_BYTES and identify(check_run.comparisons)[1]:
            answers.comparisons[check_run.seed] = check_run.comparisons
            answers.comparison_bytes = size


def _replay(comparisons: list[Comparison], check_run: CheckRun) -> None:
    for comparison in comparisons:
        compare = functools.partial(_compare, comparison, check_run)
        if comparison.keeps_arguments:
            compare = functools.partial(keeps_arguments, compare)
        compare(*comparison.args, **comparison.kwargs)


def _compare(comparison: Comparison, check_run: CheckRun, /, *args: Any, **kwargs: Any) -> None:
    actual = check_run.function(comparison.name)(*args, **kwargs)
    expect(actual, comparison.expected, **comparison.tolerances)


@functools.cache
def _can_be_repeated(check: Check) -> bool:
    """Whether all that student code can do to this test is to end it, by failing a comparison."""
    test = check.item.obj
    if not check.is_direct or inspect.unwrap(test) is not test:
        return False
    # Through `student`, a test sees replies, and with `own_limits` the code itself.
    if "student" in inspect.signature(test).parameters:
        return False
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(test))).body[0]
    except (OSError, TypeError, SyntaxError):
        return False
    if not isinstance(definition, ast.FunctionDef):
        return False
    uses = {
        node for node in ast.walk(definition) if isinstance(node, ast.Name) and node.id == "compare"
    }
    return bool(uses) and uses <= set(_discarded_comparisons(definition.body, test.__globals__))


def _discarded_comparisons(body: list[ast.stmt], names: dict[str, Any]) -> Iterator[ast.expr]:
    """The name `compare`, wherever nothing can use its call's result or catch its failure."""
    for statement in body:
        match statement:
            case ast.For() | ast.If():
                yield from _discarded_comparisons(statement.body + statement.orelse, names)
            case ast.Expr(ast.Call(ast.Name(name), [function, *_])):
                if names.get(name) is keeps_arguments:
                    yield _owner(function)
            case ast.Expr(ast.Call(function)):
                yield _owner(function)


def _owner(function: ast.expr) -> ast.expr:
    """The `x` of `x.f` and of `x(rtol=...).f`."""
    match function:
        case ast.Attribute(ast.Call(owner)) | ast.Attribute(owner):
            return owner
    return function
