"""What a library's module in this package can tell the sandbox."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Form(NamedTuple):
    """How the values of one type cross the sandbox's boundary as plain data."""

    # The class's dotted name. It also names the form in a message.
    kind: str
    # A value's parts, which may be anything that crosses. None if this value cannot.
    parts: Callable[[Any], tuple[Any, ...] | None]
    # The value with these parts. Student code chooses them, so whatever the library would follow
    # unchecked must be refused by an exception.
    build: Callable[..., Any]
    # The value as a numpy array, if it is to be compared like one.
    as_array: Callable[[Any], Any] | None = None


class Support(NamedTuple):
    """Nothing here may import the library before it is called."""

    # It applies once this module has been imported.
    module: str
    forms: tuple[Form, ...] = ()
    # Seeds the library's global generator.
    seed: Callable[[int], object] | None = None
    # Runs once in a fork server, before any guest is forked.
    prepare: Callable[[], object] | None = None
