"""One program at work in the sandbox, started afresh whenever it has been stopped."""

import dataclasses
import dis
import marshal
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.assignment import Assignment
from grader.judge.failures import InvalidSyntax, NoAnswer
from grader.result import Outcome
from grader.sandbox.launcher import Launcher
from grader.sandbox.policy import MEGABYTE
from grader.sandbox.process import Handle, Process
from grader.sandbox.watch import Budget, Cause, Stopped
from grader.sandbox.wire import Raised
from grader.source import Program, Statement

# After one limit has been run out, more of the same gets this share of it.
SHORT_SHARE = 0.1
# In units of the assignment's time limit: top-level code that no answer is bound by gets the
# short share after the first, and no top-level code is run after the second.
_PATIENT_LOAD = 1
_LONGEST_LOAD = 15
# All that it takes to bind a name to a constant or a plain function, in any version of Python.
_INERT_OPERATIONS = """
    RESUME CACHE NOP LOAD_CONST LOAD_SMALL_INT MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE STORE_NAME
    RETURN_VALUE RETURN_CONST
"""
_INERT_OPCODES = {dis.opmap.get(name) for name in _INERT_OPERATIONS.split()}


def outcome_of(cause: Cause) -> Outcome:
    return Outcome.TIMEOUT if cause in (Cause.CPU, Cause.IDLE) else Outcome.CRASHED


class Attempt:
    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        program: Program,
        *,
        stand_ins: Mapping[str, Any] | None = None,
        stopped: dict[Statement, Cause] | None = None,
    ) -> None:
        self.program = program
        self.stand_ins = stand_ins or {}
        # Top-level statements that had to be stopped. They are not run again.
        self.stopped = {} if stopped is None else stopped
        self.raised: dict[Statement, Raised] = {}
        self._launcher = launcher
        self._assignment = assignment
        self._process: Process | None = None
        self._memory_megabytes = 0
        self._functions: dict[str, Handle] = {}
        # The simple variables, as they were after that many exchanges with the process.
        self._variables: dict[str, Any] = {}
        self._surveyed_after = -1
        self._load_seconds = 0.0

    def varied(self, stand_ins: Mapping[str, Any]) -> "Attempt":
        """The same program in a process of its own."""
        stopped = self.stopped
        if stand_ins:
            # An answer that was worked out with an endless function gets another chance.
            names = self._assignment.names
            stopped = {key: cause for key, cause in stopped.items() if not key.binds & names}
        return Attempt(
            self._launcher, self._assignment, self.program, stand_ins=stand_ins, stopped=stopped
        )

    def process(self, memory_megabytes: int, operate: Callable[..., Any]) -> Process:
        """The running program. `operate` is what using one of its handles will do."""
        if memory_megabytes != self._memory_megabytes:
            self.close()
            self._memory_megabytes = memory_megabytes
        while self._process is None or not self._process.is_alive:
            self._functions, self._surveyed_after = {}, -1
            watched = sorted({name for names in self._assignment.forbid.values() for name in names})
            self._process = self._launcher.launch(
                self.program.files,
                imports=[*self.program.imports, *watched],
                memory_bytes=memory_megabytes * MEGABYTE,
            )
            self._process.operate = operate
            self._load(self._process, watched)
        self._process.operate = operate
        return self._process

    def extend(self, program: Program, statement: Statement) -> None:
        """Go on as `program` and then `statement`, without the cost of a new process."""
        self.program = dataclasses.replace(program, statements=(*program.statements, statement))
        if self._process and self._process.is_alive:
            for name in statement.binds:
                self._functions.pop(name, None)
            self._execute(self._process, [statement], Budget(self._assignment.cpu_seconds))

    def is_overfull(self) -> bool:
        process = self._process
        return process is not None and process.is_alive and process.scratch.is_overfull()

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _load(self, process: Process, watched: list[str]) -> None:
        """Run the statements one by one. If one has to be stopped, note it and end the process."""
        limit = self._assignment.cpu_seconds
        budget = Budget(limit)
        file = PurePosixPath(self.program.path).name
        reply = process.request("prepare", (file, self.stand_ins, watched), Budget(60), {"seed": 0})
        if reply.raised:
            raise RuntimeError(f"the sandbox could not be prepared: {reply.raised.text}")
        self.raised = {}
        waiting = (each for each in self.program.statements if each not in self.stopped)
        for batch in _batches(waiting):
            statement = batch[-1]
            spent = self._load_seconds + budget.restart()
            if spent > _LONGEST_LOAD * limit:
                self.stopped |= dict.fromkeys(batch, Cause.CPU)
                continue
            is_answer = statement.is_definition or statement.binds & self._assignment.names
            is_hurried = self._load_seconds >= _PATIENT_LOAD * limit and not is_answer
            budget.cpu_seconds = limit * SHORT_SHARE if is_hurried else limit
            try:
                self._execute(process, batch, budget)
            except Stopped as stop:
                self.stopped[statement] = stop.cause
                # Even a quick crash counts, or thousands of them could each force a restart.
                self._load_seconds += max(budget.restart(), limit * SHORT_SHARE)
                process.close()
                return

    def _execute(self, process: Process, batch: list[Statement], budget: Budget) -> None:
        codes = tuple(marshal.dumps(statement.code) for statement in batch)
        statement, raised = batch[-1], process.request("execute", codes, budget).raised
        if raised:
            if raised.builtin == "MemoryError":
                raise Stopped(Cause.MEMORY)
            self.raised[statement] = raised
        if not statement.is_definition and process.scratch.is_overfull():
            raise Stopped(Cause.DISK)

    def lookup(self, name: str, operate: Callable[..., Any]) -> Any:
        if name not in self._functions:
            self._survey(operate)
            if name in self._variables:
                return self._variables[name]
        if name in self._functions:
            return self._functions[name]
        match operate("lookup", name, self._assignment.further_modules):
            case (value,) if value is not Ellipsis:
                if isinstance(value, Handle):
                    self._functions[name] = value
                return value
        raise self.why_no(name)

    def _survey(self, operate: Callable[..., Any]) -> None:
        """Look up most names at once, unless no code has run since the last time."""
        assert self._process
        if self._surveyed_after == self._process.exchanges:
            return
        values = operate("survey", *sorted(self._assignment.names - self._functions.keys()))
        self._surveyed_after = self._process.exchanges
        self._variables = {}
        for name, value in values.items() if isinstance(values, dict) else ():
            (self._functions if isinstance(value, Handle) else self._variables)[name] = value

    def why_no(self, name: str) -> NoAnswer:
        """Why `name` is undefined or blank."""
        for broken in reversed(self.program.broken):
            if name in broken.binds:
                place = f"{broken.label}, line {broken.line}"
                return InvalidSyntax(f"Syntax error in {place}: {broken.message}")
        for statement in reversed(self.program.statements):
            place = f"The code at {statement.code.co_filename}, line {statement.line}"
            if name in statement.binds and (cause := self.stopped.get(statement)):
                return NoAnswer(outcome_of(cause), f"{place} {cause.value}.")
            if name in statement.binds and (raised := self.raised.get(statement)):
                # Top-level code runs before any check, so only a stand-in could be quoted here.
                error = "an exception" if self.stand_ins else f"{raised.name}: {raised.text}"
                return NoAnswer(Outcome.RAISED, f"{place} raised {error}")
        message = self.program.misplaced.get(name, f"{name} has not been written yet.")
        return NoAnswer(Outcome.NOT_ATTEMPTED, message)


def _batches(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Runs of statements of which only the last can raise or take time."""
    batch = []
    for statement in statements:
        batch.append(statement)
        if not _INERT_OPCODES.issuperset(statement.code.co_code[::2]):
            yield batch
            batch = []
    if batch:
        yield batch
