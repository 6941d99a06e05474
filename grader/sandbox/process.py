"""The trusted end of one confined process. Nothing that it receives is believed unchecked."""

import contextlib
import itertools
import re
import socket
import time
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from grader.sandbox.codec import CodecError, Decoder, Encoder
from grader.sandbox.scratch import Scratch, remove_folder
from grader.sandbox.watch import TICK_SECONDS, Budget, Cause, Stopped, Watch
from grader.sandbox.wire import RAISE, RECEIVERS, REQUEST, RETURN, SENDERS, Wire, builtin_base

_CALLBACK_DEPTH = 20
_WRONG_ARGUMENTS = re.compile(r"[\w.<>]+\(\) ")


class Frame(msgspec.Struct, frozen=True, array_like=True):
    file: str
    line: int | None
    function: str


class Raised(msgspec.Struct, frozen=True, array_like=True):
    name: str
    builtin: str
    text: str
    frames: tuple[Frame, ...]


class Observed(msgspec.Struct, frozen=True):
    printed: str = ""
    # The positions of the arguments that the call changed.
    changed: tuple[int, ...] = ()
    # The watched library functions that it called.
    used: tuple[str, ...] = ()
    lines: int = 0


class Reply(msgspec.Struct, frozen=True):
    value: Any = None
    raised: Raised | None = None
    observed: Observed = Observed()


class Handle:
    """An object that stays in the sandbox. It equals nothing, and has no truth value."""

    __slots__ = ("_kind", "_number", "_process")
    _process: "Process"
    _number: int
    _kind: str

    def __init__(self, process: "Process", number: int, kind: str) -> None:
        for name, value in ("_process", process), ("_number", number), ("_kind", kind):
            object.__setattr__(self, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._process.operate("call", self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        # numpy probes for special names, and would follow a pointer in `__array_interface__`.
        if name.startswith("__"):
            raise AttributeError(name)
        return self._process.operate("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._process.operate("setattr", self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._process.operate("getitem", self, key)

    def __iter__(self) -> Iterator[Any]:
        return iter_items(self._process.operate("iter", self))

    def __next__(self) -> Any:
        return self._process.operate("next", self)

    def __len__(self) -> int:
        length: int = self._process.operate("len", self)
        return length

    def __bool__(self) -> bool:
        raise TypeError(f"{self!r} is neither true nor false")

    def __deepcopy__(self, _memo: Any) -> "Handle":
        return self

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


def iter_items(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            yield next(iterator)
        except StopIteration:
            return


class Process:
    # What using a handle does. Whoever owns the process sets it.
    operate: Callable[..., Any]

    def __init__(
        self,
        connection: socket.socket,
        *,
        pid: int,
        scratch: Scratch,
        memory_bytes: int,
        kill: Callable[[], None],
    ) -> None:
        connection.settimeout(TICK_SECONDS)
        self.scratch = scratch
        self.is_alive = True
        self._connection = connection
        self._kill = kill
        self._watch = Watch(pid, scratch, memory_bytes)
        self._wire = Wire(connection, lambda: self._watch.look(waiting=True))
        self._callbacks: dict[int, Callable[..., Any]] = {}
        self._numbers = itertools.count()
        self._depth = 0

    def request(
        self,
        operation: str,
        operands: tuple[Any, ...],
        budget: Budget,
        options: dict[str, Any] | None = None,
    ) -> Reply:
        """Raises Stopped, after ending the process, if it breaks a limit or the protocol."""
        if not self.is_alive:
            raise Stopped(Cause.ENDED)
        if budget is not self._watch.budget:
            self._watch.start(budget)
        encoder = Encoder(self._link)
        encoded = encoder.encode((REQUEST, operation, operands, options or {}))
        self._depth += 1
        try:
            self._send(encoded)
            message, generators = self._receive()
            if message[0] == REQUEST:
                with self._watch.holding_callbacks():
                    while message[0] == REQUEST:
                        self._call_back(message[2], generators)
                        message, generators = self._receive()
            return _reply(message, encoder.generators)
        except BaseException:
            self.close()
            raise
        finally:
            self._depth -= 1

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._kill()
            self._connection.close()
            remove_folder(self.scratch.path)

    def _send(self, encoded: tuple[bytes, bytes]) -> None:
        try:
            self._wire.send(*encoded)
        except OSError:
            raise Stopped(Cause.ENDED) from None

    def _receive(self) -> tuple[tuple[Any, ...], list[np.random.Generator]]:
        self._watch.look(waiting=False)
        decoder = Decoder(self._follow)
        try:
            encoded = self._wire.receive()
            started = time.thread_time()
            message = decoder.decode(*encoded)
        except CodecError:
            raise Stopped(Cause.GARBLED) from None
        except OSError:
            raise Stopped(Cause.ENDED) from None
        self._watch.budget.spent_seconds += time.thread_time() - started
        if type(message) is not tuple or len(message) != 4 or type(message[0]) is not int:
            raise Stopped(Cause.GARBLED)
        return message, decoder.generators

    def _call_back(self, call: Any, generators: list[np.random.Generator]) -> None:
        match call:
            case int(number), tuple(args), dict(kwargs) if number in self._callbacks:
                function = self._callbacks[number]
            case _:
                raise Stopped(Cause.GARBLED)
        started = time.thread_time()
        try:
            if self._depth > _CALLBACK_DEPTH:
                raise RecursionError("maximum recursion depth exceeded")
            value = function(*args, **kwargs)
            states = [generator.bit_generator.state for generator in generators]
            encoded = Encoder(self._link).encode((RETURN, value, states, None))
        except Exception as error:
            raised = "", builtin_base(error), _without_names(error)
            encoded = Encoder(self._link).encode((RAISE, raised, (), None))
        self._watch.budget.spent_seconds += time.thread_time() - started
        self._send(encoded)

    def _link(self, value: Any) -> Any:
        if isinstance(value, Handle) and value._process is self:
            return RECEIVERS, value._number
        if not callable(value):
            raise TypeError(f"A {type(value).__name__} cannot be sent to student code.")
        number = next(self._numbers)
        self._callbacks[number] = value
        return SENDERS, number

    def _follow(self, token: Any) -> Any:
        match token:
            case [holder, int(number)] if holder == RECEIVERS:
                return self._callbacks[number]
            case [holder, int(number), str(kind)] if holder == SENDERS:
                return Handle(self, number, kind[:80])
        raise CodecError


def _without_names(error: Exception) -> str:
    """Python's own messages can quote a hidden function's name, parameters or variables."""
    text = str(error)[:1000]
    if isinstance(error, TypeError) and _WRONG_ARGUMENTS.match(text):
        return "the given function was called with the wrong arguments"
    if isinstance(error, NameError | AssertionError | KeyError):
        return "the given function cannot work with these arguments"
    return text


def _reply(message: tuple[Any, ...], generators: list[np.random.Generator]) -> Reply:
    kind, value, states, seen = message
    with contextlib.suppress(Exception):
        if type(states) is list and type(seen) is dict:
            for generator, state in zip(generators, states, strict=True):
                generator.bit_generator.state = state
            observed = msgspec.convert(seen, Observed)
            if kind == RETURN:
                return Reply(value, None, observed)
            if kind == RAISE:
                return Reply(None, msgspec.convert(value, Raised), observed)
    raise Stopped(Cause.GARBLED)
