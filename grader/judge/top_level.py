"""Runs a program's top-level statements in a guest, each under a time limit of its own."""

import dis
import marshal
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from grader.sandbox import Budget, Cause, GuestProcess, Raised, Stopped
from grader.source import Program, Statement

# After one time limit has been run out, more of the same code gets this share of it.
SHORT_SHARE = 0.1
# In units of the assignment's time limit. A demo is a statement that no graded name reaches. Demos
# are left out once top-level code has taken the first of these, and all else after the second.
_LONGEST_DEMOS = 15
_LONGEST_LOAD = 60
# All that it takes to bind a name to a constant or a plain function, in any version of Python.
_INERT_OPERATIONS = """
    RESUME CACHE NOP LOAD_CONST LOAD_SMALL_INT MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE STORE_NAME
    RETURN_VALUE RETURN_CONST
"""
_INERT_OPCODES = {dis.opmap.get(name) for name in _INERT_OPERATIONS.split()}


class TopLevel:
    """It outlives the program's guests, so that no later one waits for the same endless loop."""

    def __init__(self, cpu_seconds: float, stopped: dict[Statement, Cause]) -> None:
        self.stopped = stopped
        self.raised: dict[Statement, Raised] = {}
        # The time of the statement that is running, if one is.
        self.budget: Budget | None = None
        self._limit = cpu_seconds
        # What the guests that had to be stopped have taken.
        self._wasted_seconds = 0.0
        # The statement that is running, and those of the modules that it is importing.
        self._running: list[Statement] = []

    def run(self, process: GuestProcess, statements: Sequence[Statement]) -> None:
        """If a statement has to be stopped, this notes it and ends the process."""
        budget = self.budget = Budget(self._limit)
        try:
            batch: list[Statement] = []
            ended_cell = None
            for statement in statements:
                is_left_out = statement in self.stopped or statement.label == ended_cell
                if not is_left_out and self._allow_time(statement, budget):
                    batch.append(statement)
                    self._running = [statement]
                # Inert statements travel with the next one that is not, which saves round trips.
                if batch and (statement is statements[-1] or not _is_inert(statement)):
                    self.execute(process, batch, budget)
                    batch = []
                if statement.ends_cell and statement in self.raised:
                    ended_cell = statement.label
        except Stopped as stop:
            self.stopped[self._running[-1]] = stop.cause
            # Even a quick crash counts, or thousands of them could each force a restart.
            self._wasted_seconds += max(budget.restart(), self._limit * SHORT_SHARE)
            process.close()
        finally:
            self.budget = None

    def execute(self, process: GuestProcess, batch: list[Statement], budget: Budget) -> None:
        """Only the last statement of the batch may raise or take time."""
        codes = tuple(marshal.dumps(statement.code) for statement in batch)
        statement, raised = batch[-1], process.request("execute", codes, budget).raised
        if raised:
            if raised.builtin == "MemoryError":
                raise Stopped(Cause.MEMORY)
            self.raised[statement] = raised
        if not statement.is_definition and process.scratch.is_overfull():
            raise Stopped(Cause.DISK)

    def finish(self, process: GuestProcess, program: Program) -> None:
        """End the last cell, and note what the statements of the submission's modules raised."""
        failures = process.request("finish", (), Budget(_LONGEST_DEMOS * self._limit)).value
        for failure in failures if isinstance(failures, list) else ():
            match failure:
                case str(path), int(number), str(name), str(builtin), str(text):
                    for statement in program.modules.get(path, ())[number : number + 1]:
                        self.raised[statement] = Raised(name, builtin, text, ())

    def announce(self, statement: Statement, has_ended: bool) -> bool:
        """A guest says that a module's statement starts or has ended. Returns whether to run it."""
        budget = self.budget
        if budget is None or statement in self.stopped:
            return statement not in self.stopped
        if budget.restart() > _LONGEST_LOAD * self._limit:
            raise Stopped(Cause.CPU)
        if has_ended:
            self._running = self._running[:-1] or self._running
            return self._allow_time(self._running[-1], budget)
        if starts := self._allow_time(statement, budget):
            self._running.append(statement)
        return starts

    def _allow_time(self, statement: Statement, budget: Budget) -> bool:
        """Give a statement its time, unless all top-level code together has had enough."""
        if _is_inert(statement):
            return True
        is_demo = not (statement.is_definition or statement.is_reached)
        longest = (_LONGEST_DEMOS if is_demo else _LONGEST_LOAD) * self._limit
        if self._wasted_seconds + budget.restart() > longest:
            self.stopped[statement] = Cause.CPU
            return False
        is_hurried = is_demo and Cause.CPU in self.stopped.values()
        budget.cpu_seconds = self._limit * SHORT_SHARE if is_hurried else self._limit
        return True


def modules_to_send(program: Program, given: Mapping[str, bytes]) -> dict[str, Any]:
    """For each own module, its file's checksum, and each statement with whether to announce it."""
    contents = {**program.files, **{path: given[name] for path, name in program.links.items()}}
    return {
        path: (
            zlib.crc32(contents[path]),
            [(marshal.dumps(one.code), program.is_whole and not _is_inert(one)) for one in module],
        )
        for path, module in program.modules.items()
    }


def _is_inert(statement: Statement) -> bool:
    """Whether it can neither raise nor take time."""
    return _INERT_OPCODES.issuperset(statement.code.co_code[::2])
