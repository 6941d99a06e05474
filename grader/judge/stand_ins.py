"""The reference in place of an earlier exercise.

Student code chooses the arguments, so the reference answers from a confined process of its own.
"""

import inspect
from collections.abc import Iterable
from typing import Any

from grader.judge.bench import Bench
from grader.judge.trial import current_trial
from grader.sandbox.codec import CodecError, Encoder
from grader.sandbox.watch import Budget
from grader.sandbox.wire import builtin_exception


class StandIns:
    def __init__(self, bench: Bench) -> None:
        # Those in use since the last `of`. Reading a variable cannot be seen, so it counts.
        self.called: set[str] = set()
        self._bench = bench
        self._reference = bench.reference
        self._attempt = bench.attempt(bench.reference.program) if bench.reference else None

    def exists_for(self, exercise: str) -> bool:
        if self._reference is None or exercise not in self._bench.assignment.names:
            return False
        value = self._value(exercise)
        # A class would have to be code in the student's process, and so would any other object.
        return not isinstance(value, type) and (callable(value) or _is_plain(value))

    def of(self, exercises: Iterable[str]) -> dict[str, Any]:
        values = {name: self._value(name) for name in exercises}
        self.called = {name for name, value in values.items() if not callable(value)}
        return {
            name: self._callback(name, value) if callable(value) else value
            for name, value in values.items()
        }

    def close(self) -> None:
        if self._attempt:
            self._attempt.close()

    def _value(self, name: str) -> Any:
        assert self._reference
        return self._reference.lookup(name)

    def _callback(self, name: str, function: Any) -> Any:
        signature = inspect.getfullargspec(function)
        most = None if signature.varargs else len(signature.args)

        def call(*args: Any, **kwargs: Any) -> Any:
            assert self._attempt
            self.called.add(name)
            self._process()
            # Parameters that a student added to their own version mean nothing to the reference.
            return self._attempt.lookup(name, self._operate)(*args[:most], **kwargs)

        return call

    def _process(self) -> Any:
        assert self._attempt
        return self._attempt.process(self._bench.assignment.memory_megabytes, self._operate)

    def _operate(self, operation: str, *operands: Any) -> Any:
        budget: Budget = current_trial().budget
        reply = self._process().request(operation, operands, budget, {"exact": True})
        if reply.raised:
            raise builtin_exception(reply.raised.builtin)(reply.raised.text)
        return reply.value


def _is_plain(value: Any) -> bool:
    def refuse(_: Any) -> None:
        raise CodecError

    try:
        Encoder(refuse).encode(value)
    except CodecError:
        return False
    return True
