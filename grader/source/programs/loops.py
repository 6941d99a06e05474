"""The `while` loops of which a guest can prove that they never end, and what it has to compare."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.libraries import PLAIN_LIBRARIES, REPEATABLE_LIBRARIES
from grader.source.reading.statement import Statement, last_line

_CHANCE = frozenset({"random", "matlib", "datetime64", "input", "id"})
# From Python 3.12 on these run in the function's own frame, with an iterator that no name shows.
_INLINED = (ast.ListComp, ast.SetComp, ast.DictComp)


class Loop(NamedTuple):
    label: str
    first_line: int
    last_line: int
    # The names that can steer it, and those that it only adds to, such as a list of costs.
    steering: list[str]
    tallies: list[str]


def is_repeatable(statements: Collection[Statement]) -> bool:
    """Whether self-contained code goes by nothing but its arguments: no chance, and no clock."""
    for facts in (statement.facts for statement in statements):
        words = facts.reads | facts.attributes
        for module, name, _ in facts.imports:
            if module.partition(".")[0] in PLAIN_LIBRARIES - REPEATABLE_LIBRARIES:
                return False
            words |= {*module.split("."), name}
        if words & _CHANCE:
            return False
    return True


def loops_in(statement: Statement) -> Iterator[Loop]:
    for node in ast.walk(statement.node) if "while" in statement.text else ():
        if not isinstance(node, ast.While):
            continue
        parts = list(ast.walk(node))
        if not any(_hides_progress(part, node) for part in parts):
            uses = Counter(part.id for part in parts if isinstance(part, ast.Name))
            steering = uses - Counter(name for part in parts for name in _added_to(part))
            lines = node.lineno + statement.offset, last_line(node.body[-1]) + statement.offset
            yield Loop(statement.label, *lines, sorted(steering), sorted(uses.keys() - steering))


def _hides_progress(part: ast.AST, loop: ast.While) -> bool:
    if isinstance(part, _INLINED):
        return part.lineno == loop.lineno
    return isinstance(part, ast.Yield | ast.YieldFrom | ast.Await)


def _added_to(part: ast.AST) -> list[str]:
    """The name that this statement adds to, as often as that takes to write."""
    match part:
        case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub()):
            return [name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))):
            return [name]
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), ast.Add() | ast.Sub())):
            return [name, same] if name == same else []
    return []
