"""Lets a test look into a program's top-level names, and replace or delete them."""

import inspect
import linecache
import re
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

Namespace = dict[str, Any]


class Names:
    def __init__(self, main: Namespace, modules: list[Namespace]) -> None:
        """`modules` will hold the namespaces of the submission's own modules."""
        self._main = main
        self._modules = modules
        # For each name that a test has changed, every place where its value stood.
        self._places: dict[str, list[tuple[Namespace, str]]] = {}

    def assign(self, name: str, value: Any) -> None:
        for names, alias in self._places_of(name):
            names[alias] = value

    def delete(self, name: str) -> None:
        for names, alias in self._places_of(name):
            names.pop(alias, None)

    def _places_of(self, name: str) -> list[tuple[Namespace, str]]:
        """Code may reach a function in the module that it was imported from, or by an alias."""
        # Kept, since a name that is deleted or mocked no longer tells where else its value stood.
        if name not in self._places:
            value = self._main.get(name)
            is_code = issubclass(type(value), FunctionType | type)
            self._places[name] = [
                (names, alias)
                for names in (self._main, *self._modules)
                for alias, other in names.items()
                if name in self._main and other is value and (is_code or alias == name)
            ] or [(self._main, name)]
        return self._places[name]


def source_of(value: Any, sources: Mapping[str, str]) -> str | None:
    """`sources` has the text of each cell and file, by the name that its code was compiled with."""
    for label, text in sources.items():
        linecache.cache[label] = len(text), None, text.splitlines(keepends=True), label
    if isinstance(value, type) and value.__module__ == "__main__":
        return _source_of_class(value, sources)
    try:
        return inspect.getsource(value)
    except (OSError, TypeError):
        return None


def _source_of_class(kind: type, sources: Mapping[str, str]) -> str | None:
    """`inspect` would look in one file only. The last definition in its methods' cell counts."""
    code = [one.__code__ for one in vars(kind).values() if type(one) is FunctionType]
    labels = [one.co_filename for one in code if one.co_filename in sources] or reversed(
        list(sources)
    )
    is_start: Callable[[str], Any] = re.compile(rf"\s*class {re.escape(kind.__name__)}\b").match
    for label in labels:
        lines = sources[label].splitlines(keepends=True)
        if starts := [number for number, line in enumerate(lines) if is_start(line)]:
            return "".join(inspect.getblock(lines[starts[-1] :]))
    return None
