"""Edits to one expression or statement, each like a slip of the pen."""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence

_OPERATORS: Mapping[type[ast.AST], Sequence[type[ast.operator]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS: Mapping[type[ast.AST], Sequence[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_PAIRS = {
    "min": "max",
    "argmin": "argmax",
    "minimum": "maximum",
    "any": "all",
    "sum": "mean",
    "zeros": "ones",
    "zeros_like": "ones_like",
    "floor": "ceil",
}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
_DROPPABLE = ("abs", "absolute", "fabs", "sqrt", "sign", "copy", "deepcopy", "sorted", "transpose")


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
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in _OPERATORS.get(type(op), ()))
        case ast.AugAssign(target, op, value):
            for other in _OPERATORS.get(type(op), ()):
                yield ast.AugAssign(target, other(), value)
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.BoolOp(op, values):
            yield ast.BoolOp(ast.Or() if isinstance(op, ast.And) else ast.And(), values)
        case ast.Compare(left, ops, rest):
            for index, comparison in enumerate(ops):
                for swapped in _COMPARISONS[type(comparison)]:
                    yield ast.Compare(left, [*ops[:index], swapped(), *ops[index + 1 :]], rest)
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(whole)):
            yield ast.Constant(whole + 1)
            yield ast.Constant(whole - 1) if whole else ast.UnaryOp(ast.USub(), ast.Constant(1))
        case ast.Constant(float(number)):
            yield ast.Constant(2 * number or 1.0)
        case ast.Return(ast.Constant(str())):
            yield ast.Return(ast.Constant(""))
        case ast.Assign(targets, ast.Constant(str())):
            yield ast.copy_location(ast.Assign(targets, ast.Constant("")), node)
        case ast.Name(name, ast.Load()) if name in defaults:
            yield defaults[name]
        case ast.Attribute(matrix, "T", ast.Load()):
            yield matrix
        case ast.Call():
            yield from _other_calls(node)


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    function: ast.expr
    match call.func:
        # Python has no `mean` of its own, so that change could only be a NameError.
        case ast.Name(name) if name in _OPPOSITES and name != "sum":
            function = ast.Name(_OPPOSITES[name])
            yield ast.Call(function, call.args, call.keywords)
        case ast.Attribute(owner, name) if name in _OPPOSITES:
            function = ast.Attribute(owner, _OPPOSITES[name])
            yield ast.Call(function, call.args, call.keywords)
    match call:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [inner]) if name in _DROPPABLE:
            yield inner
        case ast.Call(ast.Attribute(inner, name), []) if name in _DROPPABLE:
            yield inner
        case ast.Call(ast.Name("range") | ast.Attribute(attr="arange"), [_, *_] as bounds):
            stop = min(1, len(bounds) - 1)
            for step in (ast.Add(), ast.Sub()):
                moved = ast.BinOp(bounds[stop], step, ast.Constant(1))
                yield ast.Call(
                    call.func, [*bounds[:stop], moved, *bounds[stop + 1 :]], call.keywords
                )
