"""A student's subclass of a container, such as a named tuple or a `datascience.Table`.

It arrives as a real list, tuple, set or dict, so that it is compared as data. Its own methods and
attributes are those of the object in the guest.
"""

import copy
import functools
import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any

from grader.sandbox.crossing.handle import Handle

_BASES = (list, tuple, set, dict)
_SPECIAL = {"__getitem__", "__setitem__", "__delitem__", "__missing__", "__repr__", "__str__"}
# Comparing a dict rests on these, so they always give its content.
_NEVER_OVERRIDDEN = {"keys", "items"}
_HANDLE = "the guest's object"


class Extended:
    _base_class: Any
    _overridden: tuple[str, ...]
    _fields: tuple[str, ...]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or (handle := handle_in(self)) is None:
            raise AttributeError(name)
        return getattr(handle, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(handle_in(self), name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        handle = handle_in(self)
        kind = None if handle is None else handle.__class__
        return kind if kind and issubclass(kind, (self._base_class, Mapping)) else type(self)

    def __deepcopy__(self, memo: Any) -> Any:
        return type(self)(copy.deepcopy(plain(self), memo))  # type: ignore[call-arg]

    def __reduce_ex__(self, _protocol: Any) -> Any:
        return self._base_class, (plain(self),)


def handle_in(container: Extended) -> Handle | None:
    """None for a copy, and once the check is over."""
    handle: Handle | None = vars(container).get(_HANDLE)
    return handle if handle is not None and handle._held_by.is_usable else None


def plain(value: Any) -> Any:
    """An extended container's content, and any other value as it is."""
    if not issubclass(type(value), Extended):
        return value
    base = value._base_class
    return dict(dict.items(value)) if base is dict else base(base.__iter__(value))


def has_own_class(value: Any, is_exact: bool) -> bool:
    """Those of the standard library are taken for their base class, except by exact tests."""
    kind = type(value)
    if kind in _BASES or not issubclass(kind, (*_BASES, Mapping)) or callable(value):
        return False
    package = str(kind.__module__).partition(".")[0]
    is_standard = package in sys.stdlib_module_names
    return package != "grader" and (is_exact or not is_standard or bool(fields_of(value)))


def fields_of(value: Any) -> tuple[str, ...]:
    return tuple(getattr(type(value), "_fields", ())) if isinstance(value, tuple) else ()


def overridden_by(value: Any) -> tuple[str, ...]:
    """The methods of the base class for which the value's class has its own."""
    if issubclass(type(value), Extended):
        return tuple(value._overridden)
    base = next((one for one in _BASES if isinstance(value, one)), dict)
    own = {name for one in type(value).__mro__ if one not in base.__mro__ for name in vars(one)}
    return tuple(sorted(own & _overridable(base)))


def _overridable(base: type) -> set[str]:
    return _SPECIAL.union(name for name in vars(base) if name[0] != "_") - _NEVER_OVERRIDDEN


def extend(content: Any, handle: Any, overridden: Any, fields: Any) -> Any:
    """The other end chooses all four."""
    if type(content) not in _BASES or (handle is not None and type(handle) is not Handle):
        raise TypeError("not a container")
    if fields and not (type(content) is tuple and len(fields) == len(content)):
        raise TypeError("not a named tuple")
    name = type(content).__name__ if handle is None else handle._kind
    base: Any = type(content)
    container = _extended_class(base, name, overridden, fields)(content)
    vars(container)[_HANDLE] = handle
    return container


@functools.lru_cache(maxsize=100)
def _extended_class(
    base: type, name: str, overridden: tuple[str, ...], fields: tuple[str, ...]
) -> type:
    parts: dict[str, Any] = {
        one: _method(base, one) for one in _overridable(base).intersection(overridden)
    }
    for index, field in enumerate(fields):
        if not field.startswith("_"):
            parts[field] = property(operator.itemgetter(index))
    parts |= {"_base_class": base, "_overridden": overridden}
    return type(name, (Extended, base), parts | ({"_fields": fields} if fields else {}))


def _method(base: type, name: str) -> Callable[..., Any]:
    def method(container: Extended, /, *args: Any, **kwargs: Any) -> Any:
        if (handle := handle_in(container)) is not None:
            return handle._held_by.use("getattr", handle, name)(*args, **kwargs)
        if name == "__missing__":
            raise KeyError(*args)
        return getattr(base, name)(container, *args, **kwargs)

    return method
