"""Small automatic changes to the reference, each like a slip that a student could make."""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.assignment import Assignment
from grader.assignment.master import Master, bound_names, read_master
from grader.assignment.regions import Region, find_regions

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


@dataclass(frozen=True, kw_only=True)
class Change:
    # The function, class or variable that it is in.
    exercise: str
    place: str
    # The statement, or the condition or range of a compound one.
    before: str
    after: str
    files: dict[str, bytes]


def find_changes(assignment: Assignment) -> Iterator[Change]:
    for path, source in assignment.masters.items():
        master = read_master(source)
        for region in find_regions(master):
            defaults = _defaults(region)
            for statement in region.statements:
                for unit in _units(statement):
                    before = ast.unparse(unit)
                    names = (scope.name for scope in region.scopes)
                    exercise = next(names, None) or next(bound_names(statement), source.name)
                    for after in dict.fromkeys(_rewrites(unit, defaults)):
                        if after != before:
                            yield Change(
                                exercise=exercise,
                                place=f"{source.name}, {master.position(unit.lineno)}",
                                before=before,
                                after=after,
                                files={**assignment.solution, path: _splice(master, unit, after)},
                            )


def _defaults(region: Region) -> dict[str, ast.expr]:
    """The optional parameters around a region. Using the default for one is ignoring it."""
    defaults: dict[str, ast.expr] = {}
    for scope in region.scopes:
        if not isinstance(scope, ast.ClassDef):
            defaults |= _defaults_of(scope.args)
    return defaults


def _defaults_of(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {parameter.arg: value for parameter, value in pairs if value}


def _units(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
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
                yield from _units(child)


def _rewrites(unit: ast.AST, defaults: Mapping[str, ast.expr]) -> Iterator[str]:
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


def _splice(master: Master, unit: ast.stmt | ast.expr, text: str) -> bytes:
    # The tree counts columns in bytes.
    lines = [line.encode() for line in master.lines]
    last = unit.end_lineno or unit.lineno
    middle = text if isinstance(unit, ast.stmt) else f"({text})"
    line = lines[unit.lineno - 1][: unit.col_offset] + middle.encode()
    line += lines[last - 1][unit.end_col_offset :]
    return b"\n".join([*lines[: unit.lineno - 1], line, *lines[last:], b""])
