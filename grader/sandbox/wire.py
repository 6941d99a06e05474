"""Messages over a socket. Both ends speak the same three kinds, and either may ask the other.

(REQUEST, operation, operands, options)
(RETURN, value, states of the generators in the request, observations)
(RAISE, (class name, nearest built-in class, text, frames), states, observations)
"""

import builtins
import socket
import struct
from collections.abc import Callable

from grader.sandbox.codec import CodecError
from grader.sandbox.policy import ARRAY_BYTES, STRUCTURE_BYTES

REQUEST, RETURN, RAISE = range(3)
# The first part of a link's token says which end holds the object.
SENDERS, RECEIVERS = range(2)

_HEADER = struct.Struct("<II")
_CHUNK_BYTES = 2**16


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

    def receive(self) -> tuple[memoryview, memoryview]:
        data = self._read(self._unread, _HEADER.size)
        structure_bytes, buffer_bytes = _HEADER.unpack_from(data)
        if structure_bytes > STRUCTURE_BYTES or buffer_bytes > ARRAY_BYTES:
            raise CodecError("the message is too large")
        middle = _HEADER.size + structure_bytes
        end = middle + buffer_bytes
        data = self._read(data, end)
        self._unread = data[end:]
        view = memoryview(data)
        return view[_HEADER.size : middle], view[middle:end]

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
