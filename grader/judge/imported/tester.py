"""The program of the guest in which imported tests run, beside the student's guest.

It makes the two look like the one process for which the tests were written.
"""

import builtins
import contextlib
import functools
import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import cloudpickle
import msgspec
import numpy as np

from grader.judge.imported.ending import Recorder
from grader.judge.imported.namespace import OBJECTS, NameRules, Namespace
from grader.libraries.numpy import restore_old_aliases
from grader.sandbox import Handle, RemoteProgram

# Tests replace these to feed or watch the student's code.
_PATCHED_BUILTINS = ("input", "print", "open")
_MOST_RECORDED_CALLS = 24
_MOST_RECORDED_BYTES = 2**20
# Made in the student's guest: it sets the global generators, or with None gives their states.
_GENERATORS = """lambda states: (
    (__import__("random").getstate(), __import__("numpy").random.get_state()) if states is None
    else (__import__("random").setstate(states[0]), __import__("numpy").random.set_state(states[1]))
)"""


class Surroundings(msgspec.Struct, kw_only=True):
    # The working folder, within the student's, and the folder of the files as they were handed out.
    home: str
    given: str
    # Modules that only the student's guest imports: those that students write.
    students_modules: frozenset[str]
    has_old_aliases: bool


class Start(msgspec.Struct, kw_only=True):
    """What the guest is told before each test."""

    rules: NameRules
    # Otter runs each test on a copy of the names. nbgrader's keep theirs, but for the stale ones.
    is_apart: bool
    stale: frozenset[str]
    shares_random: bool
    # The functions whose calls are to be recorded.
    recorded: frozenset[str]


class Student(RemoteProgram):
    """Around each call, it hands over what a shared process would have in common."""

    def __init__(self, relay: Callable[[Any], Any]) -> None:
        super().__init__(relay)
        self.names_of_test = Namespace(self)
        self.start: Start | None = None
        self.calls: list[bytes] = []
        self._builtins = {name: vars(builtins)[name] for name in _PATCHED_BUILTINS}
        self._states: Any = None

    def expects_object(self, handle: Handle) -> bool:
        return self.names_of_test.allows(OBJECTS)

    def operate(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        if operation != "call" or self.start is None:
            return self.apply(operation, *operands, **keywords)
        if self.start.recorded:
            self._record(operands[0], operands[1:], keywords)
        patched = [
            name for name, real in self._builtins.items() if vars(builtins)[name] is not real
        ]
        patched = [one for one in patched if self.names_of_test.hand_over(one, vars(builtins)[one])]
        self.give_random_states()
        try:
            return self.apply(operation, *operands, **keywords)
        finally:
            for name in patched:
                self.delete(name)
            self.take_random_states()

    def give_random_states(self) -> None:
        if self.start and self.start.shares_random:
            states = random.getstate(), np.random.get_state()
            if _comparable(states) != self._states:
                self.apply("call", self._generators, states)

    def take_random_states(self) -> None:
        if self.start and self.start.shares_random:
            states = self.apply("call", self._generators, None)
            own: Any = np.random.get_state()
            # numpy would follow a position past the end of its state unchecked.
            if 0 <= states[1][2] <= len(own[1]):
                random.setstate(states[0])
                np.random.set_state(states[1])
            self._states = _comparable(states)

    @functools.cached_property
    def _generators(self) -> Any:
        evaluate = self.apply("getattr", self.module("builtins"), "eval")
        return self.apply("call", evaluate, _GENERATORS, {})

    def _record(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        assert self.start
        fetched = self.names_of_test.fetched
        for name in (name for name in self.start.recorded if fetched.get(name) is function):
            # A call that holds an object of the student's guest cannot be made anywhere else.
            with contextlib.suppress(Exception):
                if len(self.calls) < _MOST_RECORDED_CALLS:
                    call = cloudpickle.dumps((name, args, kwargs))
                    self.calls += [call] if len(call) < _MOST_RECORDED_BYTES else []


class Tester:
    def __init__(self, relay: Callable[[Any], Any], surroundings: bytes) -> None:
        told = msgspec.msgpack.decode(surroundings, type=Surroundings)
        self._student = student = Student(relay)
        self._shared = student.names_of_test
        if told.home:
            os.chdir(told.home)
        sys.path.append(told.given)
        if told.has_old_aliases:
            restore_old_aliases()
        sys.meta_path.insert(0, _StudentsModules(student, told.students_modules))
        sys.modules["__main__"] = _Main(student)
        # Figures are the student's, and pyplot is what holds the current one.
        if "matplotlib.pyplot" in sys.modules:
            pyplot = _RemoteModule(student, "matplotlib.pyplot")
            sys.modules[pyplot.__name__] = vars(sys.modules["matplotlib"])["pyplot"] = pyplot

    def start(self, encoded: bytes) -> None:
        start = msgspec.msgpack.decode(encoded, type=Start)
        student = self._student
        names = student.names_of_test = Namespace(student) if start.is_apart else self._shared
        student.start, student.calls = start, []
        names.rules, names.needed = start.rules, set()
        for name in start.stale:
            dict.pop(names, name, None)
        self._recorder = Recorder(names)
        student.take_random_states()

    def run(self, code: bytes, function: str, is_hidden: bool) -> bool:
        earlier = len(self._student.calls)
        goes_on = self._recorder.run(code, function)
        self._recorder.ending.calls += ((call, is_hidden) for call in self._student.calls[earlier:])
        return goes_on

    def finish(self, handed_over: list[str], with_values: bool) -> bytes:
        """`handed_over` are the test's names that later cells read."""
        student, names = self._student, self._student.names_of_test
        ending = self._recorder.finish(with_values=with_values)
        ending.needed = frozenset(names.needed)
        with contextlib.suppress(Exception):
            student.give_random_states()
            for name in filter(names.bound_by_tests, handed_over):
                names.hand_over(name, names[name])
            # Changes that the test made in place travel with any message.
            if student.shared.entries:
                names.fetched.clear()
                student.apply("defines", "")
        names.fetched.clear()
        return msgspec.msgpack.encode(ending)


def start_tester(relay: Callable[[Any], Any], surroundings: bytes) -> dict[str, Any]:
    """The worker's way in: the methods that it calls for each test."""
    tester = Tester(relay, surroundings)
    return {"start": tester.start, "run": tester.run, "finish": tester.finish}


class _RemoteModule(ModuleType):
    def __init__(self, student: Student, name: str) -> None:
        super().__init__(name)
        handle = functools.cache(lambda: student.module(name))
        vars(self).update(__handle__=handle, __path__=[], __spec__=ModuleSpec(name, None))

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [one for one in self.__handle__().__dict__ if not one.startswith("_")]
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__handle__(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or isinstance(value, ModuleType):
            vars(self)[name] = value
        else:
            setattr(self.__handle__(), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__handle__(), name)


class _StudentsModules:
    """A finder and loader, with which a test's import of a student's module runs in their guest."""

    def __init__(self, student: Student, packages: frozenset[str]) -> None:
        self._student, self._packages = student, packages

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name.partition(".")[0] in self._packages else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _RemoteModule(self._student, spec.name)

    def exec_module(self, module: ModuleType) -> None:
        module.__handle__()


class _Main(ModuleType):
    """For `mock.patch("__main__.f")`."""

    def __init__(self, student: Student) -> None:
        super().__init__("__main__")
        vars(self).update(__student__=student)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.__student__.names_of_test:
            raise AttributeError(name)
        return self.__student__.names_of_test[name]

    def __setattr__(self, name: str, value: Any) -> None:
        names = self.__student__.names_of_test
        names.hand_over(name, value)
        dict.__setitem__(names, name, value)

    def __delattr__(self, name: str) -> None:
        self.__student__.delete(name)
        del self.__student__.names_of_test[name]


def _comparable(states: Any) -> Any:
    python, (_, key, *rest) = states
    return python, key.tobytes(), rest
