"""One program at work in the sandbox, started afresh whenever it has been stopped."""

import dataclasses
import dis
import marshal
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from grader.assignment import Assignment
from grader.judge.failures import InvalidSyntax, Misplaced, NeedsWholeRun, NoAnswer
from grader.result import Outcome
from grader.sandbox import (
    MEGABYTE,
    Budget,
    Cause,
    GuestLauncher,
    GuestProcess,
    Handle,
    Raised,
    SandboxError,
    Setup,
    Stopped,
)
from grader.source import Program, Statement
from grader.source.magics import IDLE_MAGICS

# After one limit has been run out, more of the same gets this share of it.
SHORT_SHARE = 0.1
# In units of the assignment's time limit. Top-level code that no graded name reaches gets the short
# share once a statement has run out its time, and is left out after the first of these. All other
# top-level code is left out after the second.
_LONGEST_DEMOS = 15
_LONGEST_LOAD = 60
# All that it takes to bind a name to a constant or a plain function, in any version of Python.
_INERT_OPERATIONS = """
    RESUME CACHE NOP LOAD_CONST LOAD_SMALL_INT MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE STORE_NAME
    RETURN_VALUE RETURN_CONST
"""
_INERT_OPCODES = {dis.opmap.get(name) for name in _INERT_OPERATIONS.split()}


def outcome_of(cause: Cause) -> Outcome:
    return Outcome.TIMEOUT if cause in (Cause.CPU, Cause.IDLE) else Outcome.CRASHED


class LoadedProgram:
    def __init__(
        self,
        launcher: GuestLauncher,
        assignment: Assignment,
        program: Program,
        *,
        stand_ins: Mapping[str, Any] | None = None,
        is_fitted: bool = False,
        stopped: dict[Statement, Cause] | None = None,
    ) -> None:
        self.program = program
        self.stand_ins = stand_ins or {}
        self.is_fitted = is_fitted
        # Top-level statements that had to be stopped. They are not run again.
        self.stopped = {} if stopped is None else stopped
        self.raised: dict[Statement, Raised] = {}
        # What its processes have noted of the code's doings.
        self.notes: set[tuple[str, str]] = set()
        # The time of the top-level statement that is running, if one is.
        self.load_budget: Budget | None = None
        # That statement, and those of the modules that it is importing.
        self._running: list[Statement] = []
        self._launcher = launcher
        self._assignment = assignment
        self._process: GuestProcess | None = None
        self._memory_megabytes = 0
        self._functions: dict[str, Handle] = {}
        # The simple variables, as they were after that many exchanges with the process.
        self._variables: dict[str, Any] = {}
        self._surveyed_after = -1
        self._load_seconds = 0.0

    def varied(self, stand_ins: Mapping[str, Any], is_fitted: bool) -> "LoadedProgram":
        """The same program in a process of its own."""
        stopped = self.stopped
        if stand_ins:
            # An answer that was worked out with an endless function gets another chance.
            stopped = {key: cause for key, cause in stopped.items() if not key.is_reached}
        other = LoadedProgram(
            self._launcher,
            self._assignment,
            self.program,
            stand_ins=stand_ins,
            is_fitted=is_fitted,
            stopped=stopped,
        )
        other.notes = self.notes
        return other

    def process(self, memory_megabytes: int, operate: Callable[..., Any]) -> GuestProcess:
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
                links=self.program.links,
            )
            self._process.operate, self._process.notes = operate, self.notes
            try:
                self._load(self._process, watched)
            finally:
                self.load_budget = None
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

    def _load(self, process: GuestProcess, watched: list[str]) -> None:
        """Run the statements one by one. If one has to be stopped, note it and end the process."""
        limit = self._assignment.cpu_seconds
        budget = self.load_budget = Budget(limit)
        self._prepare(process, watched)
        self.raised = {}
        for batch in _batches(each for each in self.program.statements if each not in self.stopped):
            if not self._starts(batch[-1], budget) and not (batch := batch[:-1]):
                continue
            self._running = batch[-1:]
            try:
                self._execute(process, batch, budget)
            except Stopped as stop:
                self.stopped[self._running[-1]] = stop.cause
                # Even a quick crash counts, or thousands of them could each force a restart.
                self._load_seconds += max(budget.restart(), limit * SHORT_SHARE)
                process.close()
                return
        if self.program.is_whole or self.program.modules:
            self._finish(process)

    def _starts(self, statement: Statement, budget: Budget) -> bool:
        """Give a statement its time, unless all top-level code together has had enough."""
        limit = self._assignment.cpu_seconds
        is_demo = not (statement.is_definition or statement.is_reached)
        longest = (_LONGEST_DEMOS if is_demo else _LONGEST_LOAD) * limit
        if self._load_seconds + budget.restart() > longest:
            self.stopped[statement] = Cause.CPU
            return False
        is_hurried = is_demo and Cause.CPU in self.stopped.values()
        budget.cpu_seconds = limit * SHORT_SHARE if is_hurried else limit
        return True

    def _announce(self, path: str, number: int, has_ended: bool) -> bool:
        """The guest tells of each statement of a module, which so gets a limit of its own."""
        statement, budget = self.program.modules[path][number], self.load_budget
        if budget is None or statement in self.stopped:
            return statement not in self.stopped
        if budget.restart() > _LONGEST_LOAD * self._assignment.cpu_seconds:
            raise Stopped(Cause.CPU)
        if has_ended:
            self._running = self._running[:-1] or self._running
            return self._starts(self._running[-1], budget)
        if starts := self._starts(statement, budget):
            self._running.append(statement)
        return starts

    def _prepare(self, process: GuestProcess, watched: list[str]) -> None:
        program, given = self.program, self._assignment.given
        modules = {
            path: (
                zlib.crc32(
                    given[program.links[path]] if path in program.links else program.files[path]
                ),
                [
                    (marshal.dumps(one.code), program.is_whole and not _is_inert(one))
                    for one in statements
                ],
            )
            for path, statements in program.modules.items()
        }
        stand_ins = {
            written: value
            for name, value in self.stand_ins.items()
            for written in (name, program.spelling.get(name, name))
        }
        setup = Setup(
            path=program.path,
            home=program.home,
            import_folders=program.import_folders,
            is_notebook=program.is_notebook,
            modules=modules,
            announce=self._announce,
            idle_magics=sorted(IDLE_MAGICS) if program.needs_ipython else [],
            stand_ins=stand_ins,
            is_fitted=self.is_fitted,
            watched=watched,
            has_old_aliases=self._assignment.has_old_aliases,
        )
        reply = process.request("prepare", (setup,), Budget(60), {"seed": 0})
        if reply.raised:
            process.close()
            raise SandboxError(f"the sandbox could not be prepared: {reply.raised.text}")

    def _finish(self, process: GuestProcess) -> None:
        """Note what the statements of the submission's modules raised."""
        budget = Budget(_LONGEST_DEMOS * self._assignment.cpu_seconds)
        failures = process.request("finish", (), budget).value
        for failure in failures if isinstance(failures, list) else ():
            match failure:
                case str(path), int(number), str(name), str(builtin), str(text):
                    for statement in self.program.modules.get(path, ())[number : number + 1]:
                        self.raised[statement] = Raised(name, builtin, text, ())

    def _execute(self, process: GuestProcess, batch: list[Statement], budget: Budget) -> None:
        codes = tuple(marshal.dumps(statement.code) for statement in batch)
        statement, raised = batch[-1], process.request("execute", codes, budget).raised
        if raised:
            if raised.builtin == "MemoryError":
                raise Stopped(Cause.MEMORY)
            self.raised[statement] = raised
        if not statement.is_definition and process.scratch.is_overfull():
            raise Stopped(Cause.DISK)

    def require(self, name: str) -> None:
        """Raise unless it is worth starting the program for this name."""
        if name not in self.program.covers:
            raise NeedsWholeRun(name)
        if name in self.program.untouched and name not in self.stand_ins:
            raise self.why_no(name)

    def lookup(self, name: str, operate: Callable[..., Any]) -> Any:
        if name not in self._functions:
            self._survey(operate)
            if name in self._variables:
                return self._variables[name]
        if name in self._functions:
            return self._functions[name]
        match operate("lookup", self.program.spelling.get(name, name)):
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
        names = self._assignment.names - self._functions.keys() - self.program.spelling.keys()
        values = operate("survey", *sorted(names))
        self._surveyed_after = self._process.exchanges
        self._variables = {}
        for name, value in values.items() if isinstance(values, dict) else ():
            (self._functions if isinstance(value, Handle) else self._variables)[name] = value

    def why_no(self, name: str) -> NoAnswer:
        """Why `name` is undefined or blank."""
        written = self.program.spelling.get(name, name)
        for broken in reversed(self.program.broken):
            if written in broken.binds:
                place = f"{broken.label}, line {broken.line}"
                return InvalidSyntax(f"Syntax error in {place}: {broken.message}")
        for statement in reversed(self.program.statements):
            place = f"The code at {statement.code.co_filename}, line {statement.line}"
            if written in statement.binds and (cause := self.stopped.get(statement)):
                return NoAnswer(outcome_of(cause), f"{place} {cause.value}.")
            if written in statement.binds and (raised := self.raised.get(statement)):
                # Top-level code runs before any check, so only a stand-in could be quoted here.
                error = "an exception" if self.stand_ins else f"{raised.name}: {raised.text}"
                return NoAnswer(Outcome.RAISED, f"{place} raised {error}")
        if name in self.program.misplaced:
            return Misplaced(self.program.misplaced[name])
        return NoAnswer(Outcome.NOT_ATTEMPTED, f"{name} has not been written yet.")


def _is_inert(statement: Statement) -> bool:
    return _INERT_OPCODES.issuperset(statement.code.co_code[::2])


def _batches(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Runs of statements of which only the last can raise or take time."""
    batch = []
    for statement in statements:
        batch.append(statement)
        if not _is_inert(statement):
            yield batch
            batch = []
    if batch:
        yield batch
