"""Edits to one expression or statement, each like a slip of the pen."""

import ast
import copy
from collections.abc import Iterator, Mapping

from grader.feedback.repair.swaps import swaps


def units(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """The simple statements, and the expressions in the heads of compound ones."""
    match node:
        case ast.Raise() | ast.Assert() | ast.Expr(ast.Constant()) | ast.arg():
            # Messages, docstrings and annotations are not what a check is about.
            return
        case ast.expr():
            yield node
        case ast.stmt() if not hasattr(node, "body") and not isinstance(node, ast.Match):
            yield node
        case _:
            for child in ast.iter_child_nodes(node):
                yield from units(child)


def rewrites(unit: ast.AST, defaults: Mapping[str, ast.expr]) -> Iterator[str]:
    if isinstance(unit, ast.AugAssign | ast.Break | ast.Continue | ast.Expr):
        yield "pass"
    for node in ast.walk(unit):
        for replacement in _replacements(node, defaults):
            # deepcopy takes what its memo has for a node as that node's copy.
            yield ast.unparse(copy.deepcopy(unit, {id(node): replacement}))


def _replacements(node: ast.AST, defaults: Mapping[str, ast.expr]) -> Iterator[ast.AST]:
    yield from (new for _, new in swaps(node))
    match node:
        case ast.Return(ast.Constant(str())):
            yield ast.Return(ast.Constant(""))
        case ast.Assign(targets, ast.Constant(str())):
            yield ast.copy_location(ast.Assign(targets, ast.Constant("")), node)
        case ast.Name(name, ast.Load()) if name in defaults:
            yield defaults[name]
