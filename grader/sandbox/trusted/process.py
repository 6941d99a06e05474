"""The trusted end of one confined process. Nothing that it receives is believed unchecked."""

import itertools
import re
import socket
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

import msgspec

from grader.sandbox.crossing.codec import CodecError, Decoder, Encoder, Parts
from grader.sandbox.crossing.portable import Portable
from grader.sandbox.crossing.wire import (
    RECEIVERS,
    SENDERS,
    Observed,
    Raised,
    Request,
    Response,
    Wire,
    arguments_of,
    builtin_base,
    request_of,
    response_of,
    value_of,
)
from grader.sandbox.policy import SandboxError
from grader.sandbox.trusted.callbacks import call_back, with_readable
from grader.sandbox.trusted.scratch import Scratch, remove_folder
from grader.sandbox.trusted.watch import TICK_SECONDS, Budget, Cause, Stopped, Watch

_CALLBACK_DEPTH = 20
_MOST_NOTES = 1000
_WRONG_ARGUMENTS = re.compile(r"[\w.<>]+\(\) ")


class Reply(msgspec.Struct, frozen=True):
    value: Any = None
    raised: Raised | None = None
    observed: Observed = Observed()


class Handle:
    """An object that stays in the sandbox. It equals nothing, and has no truth value."""

    __slots__ = ("_kind", "_number", "_process")
    _process: "GuestProcess"
    _number: int
    _kind: str

    def __init__(self, process: "GuestProcess", number: int, kind: str) -> None:
        for name, value in ("_process", process), ("_number", number), ("_kind", kind):
            object.__setattr__(self, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # A callback may call student code in turn, and watching that code takes files.
        return with_readable(None, self._process.operate, "call", self, *args, **kwargs)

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
        return _items_of(self._process.operate("iter", self))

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


def is_same_object(first: Handle, second: Handle) -> bool:
    return (first._process, first._number) == (second._process, second._number)


def _items_of(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            yield next(iterator)
        except StopIteration:
            return


class GuestProcess:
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
        given: Collection[str],
    ) -> None:
        connection.settimeout(TICK_SECONDS)
        self.scratch = scratch
        self.is_alive = True
        # What its replies have noted. Whoever owns the process may put a shared set here.
        self.notes: set[tuple[str, str]] = set()
        # Student code has not run for as long as this stays the same, but for its threads.
        self.exchanges = 0
        self._connection = connection
        self._kill = kill
        # The handed-out files, which a test's functions may open for student code.
        self._given = given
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
        options: dict[str, int] | None = None,
        keywords: dict[str, Any] | None = None,
    ) -> Reply:
        """Raises Stopped, after ending the process, if it breaks a limit or the protocol."""
        if not self.is_alive:
            raise Stopped(Cause.ENDED)
        if budget is not self._watch.budget:
            self._watch.start(budget)
        encoder = Encoder(self._link)
        encoded = request_of(encoder, operation, operands, keywords or {}, options or {})
        self._depth += 1
        try:
            message, decoder = self._exchange(encoded)
            if isinstance(message, Request):
                with self._watch.holding_callbacks():
                    while isinstance(message, Request):
                        message, decoder = self._exchange(self._call_back(message, decoder))
            if message.observed.notes and len(self.notes) < _MOST_NOTES:
                self.notes.update(
                    (k, text[:300]) for k, text in message.observed.notes[:_MOST_NOTES]
                )
            return Reply(value_of(message, decoder, encoder), message.raised, message.observed)
        except BaseException as error:
            self.close()
            if isinstance(error, CodecError | ConnectionError):
                raise Stopped(
                    Cause.GARBLED if isinstance(error, CodecError) else Cause.ENDED
                ) from None
            raise
        finally:
            self._depth -= 1

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._kill()
            self._connection.close()
            remove_folder(self.scratch.path)

    def _exchange(self, encoded: Parts) -> tuple[Request | Response, Decoder]:
        self.exchanges += 1
        self._watch.look(waiting=False)
        self._wire.send(encoded)
        message, buffer = self._wire.receive()
        return message, Decoder(self._follow, buffer)

    def _call_back(self, request: Request, decoder: Decoder) -> Parts:
        started = time.thread_time()
        operands, keywords = arguments_of(request, decoder)
        # Only a function that was given to this process decodes to something that can be called.
        if not operands or isinstance(operands[0], Handle) or not callable(operands[0]):
            raise CodecError
        try:
            if self._depth > _CALLBACK_DEPTH:
                raise RecursionError("maximum recursion depth exceeded")
            value = call_back(operands[0], operands[1:], keywords, self._given)
            return response_of(Encoder(self._link), value, decoder)
        except SandboxError:
            raise
        except Exception as error:
            raised = Raised("", builtin_base(error), _without_names(error), ())
            return response_of(Encoder(self._link), None, decoder, raised)
        finally:
            self._watch.budget.spent_seconds += time.thread_time() - started

    def _link(self, value: Any) -> Any:
        if isinstance(value, Handle) and value._process is self:
            return RECEIVERS, value._number
        if not callable(value):
            raise TypeError(f"A {type(value).__name__} cannot be sent to student code.")
        number = next(self._numbers)
        self._callbacks[number] = value
        return SENDERS, number, value.pickled if isinstance(value, Portable) else b""

    def _follow(self, token: Any) -> Any:
        match token:
            case [holder, number] if holder == RECEIVERS and type(number) is int:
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
    return text.encode(errors="replace").decode()
