"""The commonest slips of the pen, each a change of one node.

`grade verify --mutate` makes them in the reference, and repair undoes them in students' code.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence

from grader.feedback.evidence.student_code import altered, called_name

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
# With or without equality, then the other way round.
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


def swaps(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """The kind of each slip, and what takes the node's place."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            for other in _OPERATORS.get(type(op), ()):
                yield "operator", altered(node, op=other())
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert() as sign, operand):
            yield "sign" if isinstance(sign, ast.USub) else "not", operand
        case ast.BoolOp(joint):
            yield "and, or", altered(node, op=ast.Or() if type(joint) is ast.And else ast.And())
        case ast.Compare(_, ops):
            for place, comparison in enumerate(ops):
                for rank, new in enumerate(others := _COMPARISONS[type(comparison)]):
                    kind = "equality" if rank == 0 and others[1:] else "comparison"
                    yield kind, altered(node, ops=[*ops[:place], new(), *ops[place + 1 :]])
        case ast.Constant(bool(truth)):
            yield "true, false", ast.Constant(not truth)
        case ast.Constant(int(whole)):
            yield "constant", number(whole + 1)
            yield "constant", number(whole - 1)
        case ast.Constant(float(real)):
            yield "constant", number(2 * real or 1.0)
        case ast.Attribute(matrix, "T", ast.Load()):
            yield "transpose", matrix
        case ast.Call():
            yield from _other_calls(node, called_name(node))


def number(value: float) -> ast.expr:
    return ast.UnaryOp(ast.USub(), ast.Constant(-value)) if value < 0 else ast.Constant(value)


def _other_calls(call: ast.Call, name: str) -> Iterator[tuple[str, ast.AST]]:
    is_plain = isinstance(call.func, ast.Name)
    # Python has no `mean` of its own, so that change could only be a NameError.
    if (other := _OPPOSITES.get(name)) and not (is_plain and name == "sum"):
        function = altered(call.func, **{"id" if is_plain else "attr": other})
        yield f"{name} for {other}", altered(call, func=function)
    match call:
        case ast.Call(_, [inner]) | ast.Call(ast.Attribute(inner), []) if name in _DROPPABLE:
            yield f"surplus {name}", inner
        case ast.Call(_, [_, *_] as bounds) if name == ("range" if is_plain else "arange"):
            stop = min(1, len(bounds) - 1)
            for step in ast.Add(), ast.Sub():
                moved = ast.BinOp(bounds[stop], step, ast.Constant(1))
                yield "off by one", altered(call, args=[*bounds[:stop], moved, *bounds[stop + 1 :]])
