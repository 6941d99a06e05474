"""A test's object that has gone to the guest acts as a handle on its copy there.

So the test sees what student code draws on its Axes or fits with its estimator, and nothing has to
be unpickled for that. The object's own attributes stay as they were.
"""

import functools
from typing import Any

from grader.sandbox.crossing.handle import SPECIAL_METHODS, Handle

# Py_TPFLAGS_HEAPTYPE. Only such a class's instances can be given another.
_MADE_IN_PYTHON = 1 << 9

# By the id of each moved object, which its endpoint keeps alive.
_handles: dict[int, Handle] = {}


def can_move(value: Any) -> bool:
    """Not what is told apart by its content, nor what a pickle only names, such as a logger."""
    kind: Any = type(value)
    return (
        hasattr(value, "__dict__")
        and not isinstance(value, type | tuple)
        and kind.__hash__ in (object.__hash__, None)
        and kind.__reduce__ is object.__reduce__
        and kind.__reduce_ex__ is object.__reduce_ex__
        and bool(kind.__flags__ & _MADE_IN_PYTHON)
        and not kind.__module__.startswith("unittest.")
        and not hasattr(kind, "__next__")
    )


def move(value: Any, handle: Handle) -> None:
    kind: Any = type(value)
    object.__setattr__(value, "__class__", _moved_class(kind))
    _handles[id(value)] = handle


def bring_back(value: Any) -> None:
    del _handles[id(value)]
    object.__setattr__(value, "__class__", type(value).__bases__[0])


def handle_for(value: Any) -> Handle | None:
    """The value itself if it is a handle, and the one that it acts as if it has moved."""
    return value if type(value) is Handle else _handles.get(id(value))


@functools.lru_cache(maxsize=100)
def _moved_class(kind: type) -> type:
    def attribute(value: Any, name: str) -> Any:
        return kind if name == "__class__" else getattr(_handles[id(value)], name)

    def passed_on(name: str) -> Any:
        return lambda value, /, *args, **kwargs: vars(Handle)[name](
            _handles[id(value)], *args, **kwargs
        )

    own = {name for one in kind.__mro__[:-1] for name in vars(one)} | {"__setattr__", "__delattr__"}
    methods = {name: passed_on(name) for name in own & SPECIAL_METHODS}
    parts = {"__slots__": (), "__module__": kind.__module__, "__hash__": kind.__hash__}
    return type(kind.__name__, (kind,), {**parts, **methods, "__getattribute__": attribute})
