"""What of a notebook need not run: given plots that nothing looks at, and demos among functions.

A notebook gets these shortcuts only once its reference has passed its tests with them.
"""

import ast
import copy
import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from grader.source import Candidate, Statement

_DRAWING_MODULES = ("matplotlib.pyplot", "seaborn")
_MAKES_AXES = {"figure", "subplots", "subplot", "axes", "gca", "gcf", "add_subplot", "twinx"}
# These outlast the cell's figures: a file, and a module's settings.
_SAVING = ("savefig", "imsave")
_SETTING = re.compile(r"rc\w*|style|use|xkcd|set(?:_\w+)?")


class Arranged(NamedTuple):
    candidate: Candidate
    # By each test's name, the number of statements that run before it.
    places: Mapping[str, int]


class Undrawn(NamedTuple):
    """A cell without its drawing. It still works out what it would have drawn."""

    statements: list[Statement]
    # The figures and axes that it no longer binds.
    names: frozenset[str]


def undrawn(cell: list[Statement], earlier: Iterable[Statement]) -> Undrawn | None:
    """None unless the cell draws, and uses its figures for nothing else."""
    modules = {
        one.bound
        for statement in (*earlier, *cell)
        for one in statement.facts.imports
        if f"{one.module}.{one.name}".rstrip(".") in _DRAWING_MODULES
    }
    if not any(one.facts.reads & modules for one in cell):
        return None
    eraser, statements = _Eraser(modules), []
    for old in cell:
        node: Any = ast.fix_missing_locations(eraser.visit(copy.deepcopy(old.node)))
        if not isinstance(node, ast.Pass):
            statements.append(Statement.of(node, old.text).moved("", old.offset))
    if any(one.facts.reads & eraser.names for one in statements):
        return None
    return Undrawn(statements, frozenset(eraser.names - modules))


class _Eraser(ast.NodeTransformer):
    def __init__(self, modules: set[str]) -> None:
        self._modules = modules
        self.names = set(modules)

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return node
            case ast.Expr(ast.Call() as call) if self._draws(call):
                return _only_arguments(call)
            case ast.Assign([target], ast.Call(ast.Attribute(attr=name)) as call):
                is_plain = not any(
                    isinstance(n, ast.Attribute | ast.Subscript) for n in ast.walk(target)
                )
                if name in _MAKES_AXES and is_plain and self._draws(call):
                    self.names.update(n.id for n in ast.walk(target) if isinstance(n, ast.Name))
                    return _only_arguments(call)
        return self.generic_visit(node)

    def _draws(self, call: ast.Call) -> bool:
        part = call.func
        attributes: list[str] = []
        if any(isinstance(inner, ast.Call) for inner in ast.walk(part)):
            return False
        while isinstance(part, ast.Attribute | ast.Subscript):
            part, attributes = part.value, [getattr(part, "attr", ""), *attributes]
        root = getattr(part, "id", "")
        if root not in self.names or not attributes or attributes[-1] in _SAVING:
            return False
        return not (root in self._modules and _SETTING.fullmatch(attributes[0]))


def _only_arguments(call: ast.Call) -> ast.stmt:
    """They may call the student's functions, or draw random numbers."""
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    is_fixed = not any(isinstance(n, ast.Name) for value in values for n in ast.walk(value))
    return ast.copy_location(
        ast.Pass() if is_fixed else ast.Expr(ast.Tuple(values, ast.Load())), call
    )


def without_demos(
    whole: Arranged, reads: Mapping[str, frozenset[str]]
) -> tuple[Arranged, set[str]]:
    """After the last test that needs more than self-contained names, only what those reach runs.

    `reads` has the names of each test that needs nothing but names. Also gives the tests after it.
    """
    candidate, places = whole
    candidate = candidate.varied(candidate.script.statements[: max(places.values())], {})
    needs_all = (
        place
        for test, place in places.items()
        if test not in reads or not all(map(candidate.is_self_contained, reads[test]))
    )
    start = max(needs_all, default=0)
    later = {test for test, place in places.items() if place > start}
    names = {name for test in later for name in reads[test]}
    reached = {one for name in names for one in candidate.reached(name).statements}
    statements = candidate.script.statements
    runs = [number < start or one in reached for number, one in enumerate(statements)]
    if all(runs):
        return Arranged(candidate, places), later
    counts = [0, *itertools.accumulate(runs)]
    shorter = candidate.varied(list(itertools.compress(statements, runs)), {})
    return Arranged(shorter, {test: counts[place] for test, place in places.items()}), later
