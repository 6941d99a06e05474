"""The reference in place of an earlier exercise.

Student code chooses the arguments, so the reference answers from a confined process of its own.
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from grader.judge.bench import Bench
from grader.judge.reference import identify
from grader.judge.trial import Trial, current_trial
from grader.sandbox.process import Process
from grader.sandbox.wire import builtin_exception

# The process keeps every function that it was passed, so it is replaced now and then.
_CALLS_A_PROCESS = 20_000


class StandIns:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        # The names of those that were called. Whoever wants to know clears it first.
        self.called: set[str] = set()
        self._calls = 0
        self._seeded_for: Trial | None = None
        self._values: dict[str, Any] = {}
        if bench.reference:
            self._attempt = bench.attempt(bench.reference.program)
            for name in bench.assignment.names.intersection(bench.assignment.exercises):
                value = bench.reference.lookup(name)
                # A class would have to be code in the student's process, as would any object.
                if callable(value) and not isinstance(value, type):
                    self._values[name] = self._callback(name, value)
                elif identify(value)[1]:
                    self._values[name] = value

    def exists_for(self, exercise: str) -> bool:
        return exercise in self._values

    def of(self, exercises: Iterable[str]) -> dict[str, Any]:
        if self._calls > _CALLS_A_PROCESS:
            self._calls = 0
            self._attempt.close()
        return {name: self._values[name] for name in exercises}

    def _callback(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.getfullargspec(inspect.unwrap(function))
        most = None if signature.varargs else len(signature.args)

        def call(*args: Any, **kwargs: Any) -> Any:
            self.called.add(name)
            self._calls += 1
            self._process()
            # Parameters that a student added to their own version mean nothing to the reference.
            return self._attempt.lookup(name, self._operate)(*args[:most], **kwargs)

        return call

    def _process(self) -> Process:
        return self._attempt.process(self.bench.assignment.memory_megabytes, self._operate)

    def _operate(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        trial = current_trial()
        options = {"exact": 1}
        if trial is not self._seeded_for:
            self._seeded_for = trial
            options["seed"] = trial.seed_for("stand-in")
        reply = self._process().request(operation, operands, trial.budget, options, keywords)
        if reply.raised:
            raise builtin_exception(reply.raised.builtin)(reply.raised.text)
        return reply.value
