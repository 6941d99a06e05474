"""A statement's `while` loops, with what a guest compares to see that one of them never ends."""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grader.source.reading.facts import nested
from grader.source.reading.statement import Statement, last_line

# From Python 3.12 on these run in the function's own frame, with an iterator that no name shows.
_INLINED = (ast.ListComp, ast.SetComp, ast.DictComp)


class Loop(NamedTuple):
    label: str
    first_line: int
    last_line: int
    # The names and attributes that can steer it, and the names that it only adds to.
    steering: list[str]
    tallies: list[str]
    # The instructions of the statement and its functions, since other code may have these lines.
    codes: list[bytes]


def loops_in(statement: Statement) -> Iterator[Loop]:
    for node in ast.walk(statement.node) if "while" in statement.text else ():
        if not isinstance(node, ast.While):
            continue
        parts = list(ast.walk(node))
        if not any(_hides_progress(part, node) for part in parts):
            uses = Counter(getattr(part, "id", getattr(part, "attr", "")) for part in parts)
            added = Counter(name for part in parts for name in _added_to(part))
            steering = (uses - added).keys() - {""}
            yield Loop(
                statement.label,
                node.lineno + statement.offset,
                last_line(node.body[-1]) + statement.offset,
                sorted(steering),
                sorted(added.keys() - steering),
                [code.co_code for code in nested(statement.code)],
            )


def _hides_progress(part: ast.AST, loop: ast.While) -> bool:
    if isinstance(part, _INLINED):
        return part.lineno == loop.lineno
    return isinstance(part, ast.Yield | ast.YieldFrom | ast.Await | ast.alias)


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
