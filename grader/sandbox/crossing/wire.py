"""Messages over a socket. Either end may ask the other, also in the middle of answering."""

import builtins
import copy
import operator
import socket
import struct
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec
import numpy as np

from grader.sandbox.crossing.codec import CodecError, Decoder, Encoder, Parts
from grader.sandbox.policy import ARRAY_BYTES, STRUCTURE_BYTES

# The first part of a link's token says which end holds the object.
SENDERS, RECEIVERS = range(2)
# What can be done with an object behind a link.
OBJECT_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "iter": iter,
    "next": next,
    "len": len,
    # Copied, since a function may fill the same array anew at each call.
    "repeat": lambda f, times, *args: [copy.copy(f(*args)) for _ in range(times)],
}

_HEADER = struct.Struct("<II")
_CHUNK_BYTES = 2**16

Read = TypeVar("Read", bytes, int)


class Frame(msgspec.Struct, frozen=True, array_like=True):
    file: str
    line: int | None
    function: str


class Raised(msgspec.Struct, frozen=True, array_like=True):
    name: str
    # The nearest built-in class.
    builtin: str
    text: str
    frames: tuple[Frame, ...]


class Observed(msgspec.Struct, frozen=True, omit_defaults=True):
    printed: str = ""
    # The positions of the arguments that the call changed.
    changed: tuple[int, ...] = ()
    # The watched library functions that it called.
    used: tuple[str, ...] = ()
    lines: int = 0
    # What the code has tried that an instructor may want to know: a kind, and a path or a name.
    notes: tuple[tuple[str, str], ...] = ()
    # For each parameter of the function, its default if that is a number.
    defaults: tuple[float | None, ...] = ()


class Request(msgspec.Struct, array_like=True, tag=0):
    """The operands and the keywords' values are the codec's trees."""

    operation: str
    operands: list[Any]
    keywords: dict[str, Any]
    options: dict[str, int]


class Response(msgspec.Struct, array_like=True, tag=1):
    """The value, and the states of the request's generators, are the codec's trees."""

    value: Any
    states: list[Any]
    raised: Raised | None = None
    observed: Observed = Observed()


_unpack = msgspec.msgpack.Decoder(Request | Response).decode


def request_of(
    encoder: Encoder,
    operation: str,
    operands: Iterable[Any],
    keywords: dict[str, Any],
    options: dict[str, int],
) -> Parts:
    trees = list(map(encoder.tree, operands))
    named = keywords and {name: encoder.tree(value) for name, value in keywords.items()}
    return encoder.pack(Request(operation, trees, named, options))


def arguments_of(request: Request, decoder: Decoder) -> tuple[list[Any], dict[str, Any]]:
    operands, named = list(map(decoder.decode, request.operands)), request.keywords
    return operands, named and {name: decoder.decode(tree) for name, tree in named.items()}


def response_of(encoder: Encoder, value: Any, request: Decoder, *details: Any) -> Parts:
    """`details` are the remaining fields of a Response."""
    tree, states = encoder.tree(value), []
    for generator in request.generators:
        # Children are not part of the state, and the next call must not spawn the same ones.
        if getattr(generator.bit_generator.seed_seq, "n_children_spawned", 0):
            generator.random()
        states.append(encoder.tree(generator.bit_generator.state))
    return encoder.pack(Response(tree, states, *details))


def value_of(response: Response, decoder: Decoder, request: Encoder) -> Any:
    """Also moves the request's generators on to where the other end left them."""
    value = decoder.decode(response.value)
    try:
        for generator, state in zip(request.generators, response.states, strict=True):
            generator.bit_generator.state = decoder.decode(state)
    except Exception as error:
        raise CodecError("not a generator's state") from error
    return value


class Wire:
    """`waiting` is called whenever the socket's timeout passes or a message takes long."""

    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None):
        self._connection = connection
        self._waiting = waiting
        self._unread = b""

    def send(self, parts: Parts) -> None:
        size, structure_bytes = sum(map(len, parts)), len(parts[0])
        parts = [_HEADER.pack(structure_bytes, size - structure_bytes), *parts]
        # Copying a small part costs less than sending it on its own.
        for rest in [b"".join(parts)] if size < _CHUNK_BYTES * len(parts) else parts:
            while True:
                try:
                    sent = self._connection.send(rest)
                except TimeoutError:
                    sent = 0
                if sent == len(rest):
                    break
                rest = memoryview(rest)[sent:]
                self._waiting()

    def receive(self) -> tuple[Request | Response, memoryview]:
        data = self._unread
        while len(data) < _HEADER.size:
            data += self._patiently(self._connection.recv, _CHUNK_BYTES)
        structure_bytes, buffer_bytes = _HEADER.unpack_from(data)
        if structure_bytes > STRUCTURE_BYTES or buffer_bytes > ARRAY_BYTES:
            raise CodecError("the message is too large")
        middle = _HEADER.size + structure_bytes
        end = middle + buffer_bytes
        self._unread = data[end:]
        view = memoryview(data) if len(data) >= end else self._complete(data, end)
        try:
            return _unpack(view[_HEADER.size : middle]), view[middle:end]
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            raise CodecError("the bytes are not a message") from error

    def _complete(self, start: bytes, size: int) -> memoryview:
        # Unlike a bytearray, it takes memory only as it is filled, and in huge pages.
        view = np.empty(size, np.uint8).data
        filled = len(start)
        view[:filled] = start
        while filled < size:
            filled += self._patiently(self._connection.recv_into, view[filled:])
            self._waiting()
        return view

    def _patiently(self, read: Callable[[Any], Read], argument: Any) -> Read:
        while True:
            try:
                result = read(argument)
            except TimeoutError:
                self._waiting()
                continue
            if not result:
                raise ConnectionResetError
            return result


def builtin_base(error: BaseException) -> str:
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")


def builtin_exception(name: str) -> type[Exception]:
    """The built-in class of that name, if it is an ordinary one that takes a message."""
    kind = getattr(builtins, name, None)
    if not (isinstance(kind, type) and issubclass(kind, Exception)):
        return Exception
    if issubclass(kind, UnicodeError):
        return UnicodeError
    return Exception if issubclass(kind, ExceptionGroup) else kind
