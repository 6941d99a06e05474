"""Messages over a socket. Either end may ask the other, also in the middle of answering."""

import builtins
import operator
import socket
import struct
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from grader.sandbox.codec import CodecError, Decoder, Encoder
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
}

_HEADER = struct.Struct("<II")
_CHUNK_BYTES = 2**16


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
) -> tuple[bytes, bytes]:
    trees = [encoder.tree(operand) for operand in operands]
    named = {name: encoder.tree(value) for name, value in keywords.items()}
    return encoder.pack(Request(operation, trees, named, options))


def arguments_of(request: Request, decoder: Decoder) -> tuple[list[Any], dict[str, Any]]:
    operands = [decoder.decode(tree) for tree in request.operands]
    return operands, {name: decoder.decode(tree) for name, tree in request.keywords.items()}


def response_of(
    encoder: Encoder, value: Any, request: Decoder, *details: Any
) -> tuple[bytes, bytes]:
    """`details` are the remaining fields of a Response."""
    tree = encoder.tree(value)
    for generator in request.generators:
        # Children are not part of the state, and the next call must not spawn the same ones.
        if getattr(generator.bit_generator.seed_seq, "n_children_spawned", 0):
            generator.random()
    states = [encoder.tree(generator.bit_generator.state) for generator in request.generators]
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

    def send(self, structure: bytes, buffer: bytes) -> None:
        rest = memoryview(_HEADER.pack(len(structure), len(buffer)) + structure + buffer)
        while True:
            try:
                rest = rest[self._connection.send(rest) :]
            except TimeoutError:
                self._waiting()
                continue
            if not rest:
                return
            self._waiting()

    def receive(self) -> tuple[Request | Response, memoryview]:
        data = self._read(self._unread, _HEADER.size)
        structure_bytes, buffer_bytes = _HEADER.unpack_from(data)
        if structure_bytes > STRUCTURE_BYTES or buffer_bytes > ARRAY_BYTES:
            raise CodecError("the message is too large")
        middle = _HEADER.size + structure_bytes
        end = middle + buffer_bytes
        data = self._read(data, end)
        self._unread = data[end:]
        view = memoryview(data)
        try:
            return _unpack(view[_HEADER.size : middle]), view[middle:end]
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            raise CodecError("the bytes are not a message") from error

    def _read(self, start: bytes, size: int) -> bytes:
        if len(start) >= size:
            return start
        data = bytearray(start)
        while True:
            try:
                chunk = self._connection.recv(_CHUNK_BYTES)
            except TimeoutError:
                self._waiting()
                continue
            if not chunk:
                raise ConnectionResetError
            if not data and len(chunk) >= size:
                return chunk
            data += chunk
            if len(data) >= size:
                return bytes(data)
            self._waiting()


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
