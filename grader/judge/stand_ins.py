"""The reference in place of an earlier exercise.

Student code chooses the arguments, so the reference answers from a confined process of its own.
A *fitted* stand-in also takes them in the shapes and the order that the student's function took,
and gives its result in the form that theirs gave.
"""

import contextlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from grader.judge.check_run import CheckRun, current_run
from grader.judge.check_runner import CheckRunner
from grader.judge.reference import identify
from grader.sandbox import (
    FETCHED,
    PARAMETERS,
    GuestProcess,
    Handle,
    Parcel,
    builtin_exception,
    is_callback,
)

# For each position, the numbers of dimensions that checks pass there. None is for other values.
_Dimensions = dict[int, set[int | None]]


class StandIns:
    def __init__(self, runner: CheckRunner) -> None:
        self.runner = runner
        # The class that each handle is a method of.
        self._classes: WeakKeyDictionary[Handle, str] = WeakKeyDictionary()
        self._seeded_for: CheckRun | None = None
        self._values: dict[str, Any] = {}
        self._variables: set[str] = set()
        self._dimensions: dict[str, _Dimensions] = {}
        if runner.reference:
            self._loaded = runner.load_program(runner.reference.program)
            for name in runner.assignment.names.intersection(runner.assignment.exercises):
                value = runner.reference.lookup(name)
                if is_callback(value):
                    self._values[name] = self._callback(name, value)
                    continue
                is_data = identify(value)[1]
                self._values[name] = value if is_data else {FETCHED: self._fetcher(name)}
                if not isinstance(value, type):
                    self._variables.add(name)

    def exists_for(self, exercise: str) -> bool:
        return exercise in self._values

    def is_variable(self, exercise: str) -> bool:
        return exercise in self._variables

    def is_function(self, exercise: str) -> bool:
        return not self.is_variable(exercise) and callable(self._values[exercise])

    def of(self, exercises: Iterable[str], *, is_fitted: bool = False) -> dict[str, Any]:
        values = {name: self._values[name] for name in exercises}
        for name in values.keys() - self._dimensions.keys() if is_fitted else ():
            self._dimensions[name] = self._dimensions_in_checks(name)
        return values

    def _dimensions_in_checks(self, name: str) -> _Dimensions:
        runner = self.runner
        assert runner.reference
        found: _Dimensions = defaultdict(set)
        with contextlib.closing(runner.load_program(runner.reference.program)) as loaded:
            for check in (check for check in runner.checks if check.exercise == name):
                for call in runner.run(check, loaded, "dimensions").calls:
                    for position, value in enumerate(call.args if call.name == name else ()):
                        is_numeric = isinstance(value, np.ndarray | np.number | int | float)
                        found[position].add(np.ndim(value) if is_numeric else None)
        return found

    def _callback(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.getfullargspec(inspect.unwrap(function))
        most = None if signature.varargs else len(signature.args)
        keywords = {*signature.args, *signature.kwonlyargs}

        def call(*args: Any, **kwargs: Any) -> Any:
            current_run().loaded.called.add(name)
            self._process()
            if (names := kwargs.pop(PARAMETERS, None)) is not None:
                args = _fitted(args, names, signature.args, self._dimensions.get(name, {}))
            # Parameters that a student added to their own version mean nothing to the reference.
            kwargs = {k: value for k, value in kwargs.items() if signature.varkw or k in keywords}
            return self._loaded.lookup(name, self._find_function)(*args[:most], **kwargs)

        return call

    def _fetcher(self, name: str) -> Callable[[], Any]:
        """Student code gets a copy of an object, and of a class a stub whose methods run here."""

        def fetch() -> Any:
            self._process()
            value = self._loaded.lookup(name, self._operate)
            for part in value.parts if isinstance(value, Parcel) else ():
                if isinstance(part, Handle):
                    self._classes[part] = name
            return value

        return fetch

    def _process(self) -> GuestProcess:
        process = self._loaded.process(self.runner.assignment.memory_megabytes, self._operate)
        process.is_to_reference, process.restores = True, False
        return process

    def _find_function(self, operation: str, *names: str) -> Any:
        return self._request(operation, names, {}, {"function": 1})

    def _operate(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        return self._request(operation, operands, keywords, {})

    def _request(
        self, operation: str, operands: Any, keywords: Any, options: dict[str, int]
    ) -> Any:
        check_run = current_run()
        if operation == "call" and operands[0] in self._classes:
            check_run.loaded.called.add(self._classes[operands[0]])
        options |= {"exact": 1, "reference": 1}
        if check_run is not self._seeded_for:
            self._seeded_for = check_run
            options["seed"] = check_run.seed_for("stand-in")
        # What a demo asks of a stand-in must not use up the time of the check that loads it.
        budget = check_run.loaded.top_level.budget or check_run.budget
        reply = self._process().request(operation, operands, budget, options, keywords)
        if reply.raised:
            raise builtin_exception(reply.raised.builtin)(reply.raised.text)
        return reply.value


def _fitted(
    args: tuple[Any, ...], theirs: list[str], ours: list[str], dimensions: _Dimensions
) -> tuple[Any, ...]:
    by_name = dict(zip(theirs, args, strict=False))
    shared = [name for name in ours if name in by_name]
    # Where the student has kept the handout's names, these say more than the order does.
    if shared == ours[: len(args)]:
        args = tuple(by_name[name] for name in shared)
    return tuple(_with_dimensions(value, dimensions.get(i, set())) for i, value in enumerate(args))


def _with_dimensions(value: Any, usual: set[int | None]) -> Any:
    """A column for a flat array, a row for a table of one row, a list for an array."""
    if len(usual) != 1 or (wanted := next(iter(usual))) is None:
        return value
    if not isinstance(value, np.ndarray | list | tuple) and not (wanted and np.isscalar(value)):
        return value
    try:
        array = np.array(value, ndmin=wanted)
    except ValueError:
        return value
    while array.ndim > wanted and 1 in array.shape:
        array = array.squeeze(max(axis for axis, size in enumerate(array.shape) if size == 1))
    return value if array.dtype == object else array if wanted else array[()]
