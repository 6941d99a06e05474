"""Source for a function that a check passes as an argument."""

import ast
import builtins
import functools
import inspect
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.feedback.evidence.literals import exact
from grader.feedback.evidence.values import numbers
from grader.sandbox import Portable

_MOST_POINTS = 24
_DEEPEST = 3


def numpy_name(function: Any) -> str | None:
    name = getattr(function, "__name__", "")
    for prefix, module in ("np", np), ("np.linalg", np.linalg):
        if vars(module).get(name) is function:
            return f"{prefix}.{name}"
    return None


def portable_source(name: str, function: Any) -> list[str] | None:
    if not isinstance(function, Portable):
        return None
    call = function.partial
    literals = [exact(value) for value in (*call.args, *call.keywords.values())]
    if not all(literals):
        return None
    keywords = map("{}={}".format, call.keywords, literals[len(call.args) :])
    arguments = ", ".join(map(str, [*literals[: len(call.args)], "point", *keywords]))
    return [f"{name} = lambda point: {numpy_name(call.func)}({arguments})"]


def public_source(
    name: str, function: Any, public_files: Sequence[Path], depth: int = 0
) -> list[str] | None:
    """Statements that bind `name` to `function`, if all of it stands in the public tests."""
    if known := numpy_name(function):
        return [f"{name} = {known}"]
    if not isinstance(function, FunctionType) or depth > _DEEPEST:
        return None
    is_public = Path(function.__code__.co_filename) in public_files
    node = _node(function.__code__) if is_public else None
    if node is None or not all(isinstance(value, ast.Constant) for value in node.args.defaults):
        return None
    statements = []
    held = inspect.getclosurevars(function)
    for other, value in {**held.globals, **held.nonlocals}.items():
        if isinstance(value, ModuleType):
            statements += [] if other == "np" else [f"import {value.__name__} as {other}"]
        elif callable(value):
            if (source := public_source(other, value, public_files, depth + 1)) is None:
                return None
            statements += source
        elif (literal := exact(value)) is None or hasattr(builtins, other):
            return None
        else:
            statements.append(f"{other} = {literal}")
    if isinstance(node, ast.Lambda):
        return [*statements, f"{name} = {ast.unparse(node)}"]
    return [*statements, ast.unparse(node), *[f"{name} = {node.name}"] * (name != node.name)]


@functools.lru_cache(maxsize=64)
def _node(code: Any) -> ast.Lambda | ast.FunctionDef | None:
    places = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    around = [
        node
        for node in ast.walk(ast.parse(Path(code.co_filename).read_bytes()))
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and node.lineno == code.co_firstlineno
        and all(
            (node.lineno, node.col_offset) <= place <= (node.end_lineno, node.end_col_offset)
            for place in places
        )
    ]
    return around[-1] if around else None


class Recorder:
    """Takes a function's place, and keeps its values."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self._entries: dict[str, None] = {}
        self._is_tabular = True

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_point = len(args) == 1 and not kwargs and numbers(args[0]) is not None
        self._is_tabular &= is_point and len(self._entries) <= _MOST_POINTS
        point = exact(args[0]) if self._is_tabular else None
        value = self._function(*args, **kwargs)
        if point and (literal := exact(value)):
            self._entries[f"({point}, {literal})"] = None
        else:
            self._is_tabular = False
        return value

    def source(self, name: str) -> list[str] | None:
        """A function with the same values at the same points, if they are few."""
        if not (self._is_tabular and self._entries):
            return None
        lines = [
            f"def {name}(point):",
            '    """The check\'s function, as a table of the points at which it was called."""',
            "    table = [",
            *(f"        {entry}," for entry in self._entries),
            "    ]",
            "    rows = [row for row in table if np.shape(row[0]) == np.shape(point)]",
            "    return min(rows, key=lambda row: np.abs(np.subtract(row[0], point)).sum())[1]",
        ]
        return ["\n".join(lines)]
