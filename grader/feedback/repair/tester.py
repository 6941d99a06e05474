"""Runs the checks on edited code, in the sandbox, and keeps count of what that costs."""

import __future__

import ast
import contextlib
import dataclasses
import functools
import sys
import time
from types import CodeType, FrameType
from typing import Any

from grader.feedback.evidence import Evidence
from grader.feedback.evidence.calls import RecordedCall, arguments_of
from grader.feedback.evidence.student_code import OwnDefinition, altered
from grader.feedback.evidence.values import count
from grader.feedback.judged import SHORT_SHARE, Check, LoadedProgram, StudentError, TestFaultError
from grader.feedback.repair.edit import (
    Loop,
)
from grader.sandbox import Stopped
from grader.source import Statement

# Effort is counted in the reference's lines and the arguments' numbers, and not in seconds, so
# that a busy machine gives the same diagnosis. Time only stops what that count cannot see.
_MOST_EFFORT = 400_000
_EFFORT_A_CALL = 100
_LINES_A_ROUND = 3
_MOST_STOPS = 3
_LONGEST_SECONDS = 10
# A round that was really run may have called a test's function, which is slow.
_EFFORT_A_ROUND = 20
# A check that the student fails is so much likelier to turn an edit down.
_FAILED_WEIGHT = 8

_REFUEL, _BURN = ast.parse("__fuel__ = iter(range(__rounds__))\nnext(__fuel__)").body


class EditTester:
    """Holds a process until it is closed."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._loaded = evidence.judged.load(evidence.program)
        self._effort = self._stops = 0
        self._deadline = time.monotonic() + _LONGEST_SECONDS
        self._edited: OwnDefinition | None = None
        calls = evidence.cache.calls(evidence.exercise, 0)
        self._efforts = {check: list(map(_effort, calls)) for check, calls in calls.items()}
        failed = {verdict.check for verdict in evidence.verdicts if verdict.error}
        self._checks = sorted(
            self._efforts,
            key=lambda check: (
                sum(self._efforts[check]) / (_FAILED_WEIGHT if check in failed else 1)
            ),
        )

    def close(self) -> None:
        self._loaded.close()

    @property
    def is_spent(self) -> bool:
        is_late = time.monotonic() > self._deadline
        return is_late or self._effort > _MOST_EFFORT or self._stops >= _MOST_STOPS

    def screens(self, code: OwnDefinition, tree: ast.stmt) -> bool:
        """Whether the checks pass with `tree` in place of `code`, on the first feedback seed."""
        # Back to the student's own definition, if the last edit was in another.
        pending = [self._edited.tree] if self._edited and self._edited is not code else []
        pending.append(_metered(tree))
        program = self._evidence.program
        for check in self._checks:
            rounds = max(self._efforts[check], default=0)
            try:
                self._loaded.extend(program, _statement(code, [*pending, _allowance(rounds)]))
            except SyntaxError:
                return False
            except Stopped:
                self._stops += 1
                return False
            self._edited, pending, program = code, [], self._loaded.program
            if not self._passes(check, self._loaded, 0, SHORT_SHARE):
                return False
        return True

    def confirms(self, code: OwnDefinition, tree: ast.stmt) -> bool:
        """The same for the whole edited program, in a process of its own and on further seeds."""
        program, edited = self._evidence.program, _statement(code, [tree])
        statements = tuple(
            edited if each is code.statement else each for each in program.statements
        )
        runs = [(check, 1) for check in self._checks if check.hidden]
        failed_on = self._evidence.session.failed_on
        runs += [(check, spare) for check, spare in failed_on.items() if spare > 1]
        loaded = self._evidence.judged.load(dataclasses.replace(program, statements=statements))
        with contextlib.closing(loaded):
            return all(self._passes(check, loaded, spare, 1) for check, spare in runs)

    def _passes(self, check: Check, loaded: LoadedProgram, spare: int, share: float) -> bool:
        try:
            verdict = self._evidence.judged.checks.run(check, loaded, spare, share=share)
        except TestFaultError:
            self._stops += 1
            return False
        self._effort += sum(self._efforts[check][: len(verdict.calls)])
        if isinstance(verdict.error, StudentError) and verdict.error.raised.name == "StopIteration":
            self._effort += _EFFORT_A_ROUND * max(self._efforts[check], default=0)
        self._stops += isinstance(verdict.error, Stopped)
        return verdict.error is None


@functools.lru_cache(maxsize=4096)
def _effort(recorded: RecordedCall) -> int:
    """More than the loops of a right answer are likely to need, in rounds."""
    lines = 0

    def trace(frame: FrameType, _event: str, _argument: Any) -> Any:
        nonlocal lines
        lines += 1
        return None if "site-packages" in frame.f_code.co_filename else trace

    assert recorded.reference
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with contextlib.suppress(Exception):
            recorded.put(recorded.reference.lookup)
    finally:
        sys.settrace(earlier)
    return _EFFORT_A_CALL + lines // _LINES_A_ROUND + count(arguments_of(recorded.call))


def _metered(node: Any) -> Any:
    """With loops that raise when a call has had its rounds: many edits make one endless."""
    if not hasattr(node, "body"):
        return node
    first = [_BURN] * isinstance(node, Loop) + [_REFUEL] * isinstance(node, ast.FunctionDef)
    blocks = {"body": [*first, *map(_metered, node.body)]}
    if getattr(node, "orelse", None):
        blocks["orelse"] = [*map(_metered, node.orelse)]
    return altered(node, **blocks)


@functools.lru_cache(maxsize=256)
def _allowance(rounds: int) -> ast.stmt:
    return ast.parse(f"__rounds__ = {rounds}").body[0]


def _statement(code: OwnDefinition, body: list[ast.stmt]) -> Statement:
    label, flags = code.statement.code.co_filename, __future__.annotations.compiler_flag
    compiled: CodeType = compile(ast.Module(body, []), label, "exec", flags, dont_inherit=True)
    names = (node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return dataclasses.replace(code.statement, code=compiled, binds=frozenset(names))
