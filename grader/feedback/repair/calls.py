"""Edits to calls and arrays: the wrong function, or a step that is missing or too much."""

import ast
from collections.abc import Iterator

from grader.feedback.repair.edit import Code, Edit, Odds, altered, call, called_name, variable

_CONFUSED = {
    ("any", "all"): "`any` asks whether one entry is true, and `all` whether every one is.",
    ("min", "max"): "",
    ("argmin", "argmax"): "",
    ("minimum", "maximum"): "",
    ("max", "maximum"): "`max` gives the largest entry, and `maximum` compares entry by entry.",
    ("min", "minimum"): "`min` gives the smallest entry, and `minimum` compares entry by entry.",
    ("min", "argmin"): "`min` gives the smallest value, and `argmin` its position.",
    ("max", "argmax"): "`max` gives the largest value, and `argmax` its position.",
    ("sort", "argsort"): "`sort` gives the values in order, and `argsort` their positions.",
    ("sum", "mean"): "The mean is the sum divided by the number of terms.",
    ("median", "mean"): "",
    ("std", "var"): "The standard deviation is the square root of the variance.",
    ("sqrt", "square"): "",
    ("abs", "sign"): "",
    ("abs", "square"): "",
    ("zeros", "ones"): "",
    ("zeros_like", "ones_like"): "",
    ("empty", "zeros"): "`empty` leaves in the array whatever was in memory.",
    ("floor", "ceil"): "",
    ("hstack", "vstack"): "`hstack` joins side by side, and `vstack` one below the other.",
    ("hstack", "column_stack"): "`column_stack` takes a flat array as a column.",
    ("append", "extend"): "`append` adds one item, and `extend` each item of a list.",
    ("dot", "outer"): "",
    ("dot", "multiply"): "",
    ("inv", "pinv"): "`inv` needs a matrix that has an inverse, and `pinv` does not.",
    ("log", "log2"): "",
    ("log", "log10"): "",
}
_NOT_FINITE = ("isnan", "isinf")
_REDUCING = ("sum", "mean", "std", "var", "min", "max", "any", "all", "norm", "median", "prod")
_WITH_AXIS = (*_REDUCING, "argmin", "argmax", "concatenate", "insert", "append", "stack", "cumsum")
_DROPPABLE = (
    *("abs", "absolute", "fabs", "sqrt", "square", "sign", "exp", "log", "round", "int", "float"),
    *("sorted", "sort", "transpose", "flatten", "reshape", "astype", "diag", "sum", "mean"),
)


def call_edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Call):
            yield from _other_function(code, node)
            yield from _arguments(code, node)
        if isinstance(node, ast.expr):
            yield from _misplaced(code, node)
            yield from _sizes(node)
        yield from _missing_steps(code, node)
        yield from _arrays(code, node)


def _subject(code: Code, node: ast.AST) -> ast.expr | None:
    """`x`, in each of `sum(x)`, `np.sum(x)` and `x.sum()`."""
    match node:
        case ast.Call(ast.Attribute(owner), arguments):
            if ast.unparse(owner).partition(".")[0] not in (code.numpy, "math"):
                return owner
            return arguments[0] if arguments else None
        case ast.Call(_, [first, *_]):
            return first
    return None


def _other_function(code: Code, node: ast.Call) -> Iterator[Edit]:
    name = called_name(node)
    for pair, reason in _CONFUSED.items():
        if name in pair:
            other = pair[name == pair[0]]
            function = code.from_numpy(other)
            if isinstance(node.func, ast.Attribute):
                function = altered(node.func, attr=other)
            elif other in ("min", "max", "any", "all"):
                function = variable(other)
            new = altered(node, func=function)
            yield Edit(f"{name} for {other}", Odds.GOOD, {node: new}, reason, habit=name)
    if name in ("sum", "mean", "max", "abs") and (vector := _subject(code, node)):
        length = call(_attribute(code.from_numpy("linalg"), "norm"), vector)
        reason = f"`{name}` does not give the length of a vector."
        yield Edit(f"{name} for norm", Odds.FAIR, {node: length}, reason)
    if name in _NOT_FINITE:
        finite = altered(node, func=code.from_numpy("isfinite"))
        reason = "A value that is not finite may be NaN or infinite."
        yield Edit("not finite", Odds.GOOD, {node: ast.UnaryOp(ast.Invert(), finite)}, reason)
    if name in _DROPPABLE and (subject := _subject(code, node)):
        reason = f"`{name}` does not belong there."
        yield Edit(f"surplus {name}", Odds.GOOD, {node: subject}, reason)


def _arguments(code: Code, node: ast.Call) -> Iterator[Edit]:
    name, arguments, keywords = called_name(node), node.args, node.keywords
    if name in _WITH_AXIS and all(each.arg != "axis" for each in keywords):
        for axis in 0, 1:
            new = altered(node, keywords=[*keywords, ast.keyword("axis", ast.Constant(axis))])
            reason = "Without an axis, numpy does not treat the rows or columns one by one."
            yield Edit("axis", Odds.FAIR, {node: new}, reason, habit=f"none for {axis}")
    for keyword in keywords:
        new = altered(node, keywords=[each for each in keywords if each is not keyword])
        yield Edit(f"surplus {keyword.arg}", Odds.FAIR, {node: new})
    if name.endswith("_like") or name in ("array", "asarray", "full"):
        new = altered(node, keywords=[*keywords, ast.keyword("dtype", variable("float"))])
        yield Edit("integers", Odds.FAIR, {node: new}, "An integer array cannot store fractions.")
    if name == "asarray":
        new = altered(node, func=code.from_numpy("array"))
        yield Edit("copy", Odds.GOOD, {node: new}, "`asarray` makes no copy of an array.")
    if len(arguments) == 2 and name.endswith(("stack", "concatenate", "zeros", "ones", "empty")):
        new = altered(node, args=[ast.Tuple(arguments, ast.Load())])
        reason = f"`{name}` takes the two as one argument, in brackets of their own."
        yield Edit("one argument", Odds.HIGH, {node: new}, reason, habit="brackets")
    if name in ("eig", "eigh", "lstsq"):
        first = ast.Subscript(node, ast.Constant(0), ast.Load())
        yield Edit("several results", Odds.GOOD, {node: first}, f"`{name}` returns several things.")
    for index in range(len(arguments) - 1):
        pair = arguments[index + 1], arguments[index]
        new = altered(node, args=[*arguments[:index], *pair, *arguments[index + 2 :]])
        yield Edit("order of arguments", Odds.FAIR, {node: new}, "Two arguments are swapped.")


def _misplaced(code: Code, node: ast.expr) -> Iterator[Edit]:
    """A step outside a call that belongs inside it, or the reverse."""
    reason = "The two steps are taken in the wrong order."
    match node:
        case ast.BinOp(ast.Call(args=[one]) as first, op, ast.Call(args=[other]) as second):
            if called_name(first) == called_name(second):
                joined = altered(first, args=[ast.BinOp(one, op, other)])
                yield Edit("order of steps", Odds.FAIR, {node: joined}, reason)
        case ast.BinOp(
            ast.BinOp(right=ast.Call(args=[one]) as last) as start, op, ast.Name() as rest
        ):
            longer = altered(start, right=altered(last, args=[ast.BinOp(one, op, rest)]))
            yield Edit("order of steps", Odds.LOW, {node: longer}, reason)
    match node:
        case ast.BinOp(ast.Call() as inner) | ast.Compare(ast.Call() as inner):
            if subject := _subject(code, inner):
                new = code.edited(inner, {subject: altered(node, left=subject)})
                odds = Odds.GOOD if called_name(inner) in _REDUCING else Odds.LOW
                yield Edit("order of steps", odds, {node: new}, reason)
        case ast.Call():
            match subject := _subject(code, node):
                case ast.BinOp(left) | ast.Compare(left):
                    new = altered(subject, left=code.edited(node, {subject: left}))
                    yield Edit("order of steps", Odds.LOW, {node: new}, reason)
                case ast.Call() if core := _subject(code, subject):
                    new = code.edited(subject, {core: code.edited(node, {subject: core})})
                    yield Edit("order of steps", Odds.FAIR, {node: new}, reason)


def _sizes(node: ast.expr) -> Iterator[Edit]:
    reason = "`len` and `shape[0]` count the rows, `shape[1]` the columns, `size` all entries."
    match node:
        case ast.Call(ast.Name("len"), [array]):
            columns = ast.Subscript(_attribute(array, "shape"), ast.Constant(1), ast.Load())
            yield Edit("size", Odds.FAIR, {node: columns}, reason)
        case ast.Attribute(array, "size"):
            yield Edit("size", Odds.GOOD, {node: call("len", array)}, reason)


def _missing_steps(code: Code, node: ast.AST) -> Iterator[Edit]:
    values: list[ast.expr] = []
    match node:
        case ast.Compare(left, _, [right]):
            values = [left, right]
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(ast.expr() as value):
            values = [] if isinstance(value, ast.Tuple | ast.List | ast.Compare) else [value]
        case ast.Call() if called_name(node) in _REDUCING and (subject := _subject(code, node)):
            values = [subject]
        case ast.BinOp(above, ast.Div(), below):
            values = [above, below]
    for value in (each for each in values if not isinstance(each, ast.Constant)):
        is_difference = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Sub)
        odds = Odds.GOOD if is_difference else Odds.LOW
        yield Edit("missing abs", odds, {value: call("abs", value)}, "The sign must not count.")
        squared = ast.BinOp(value, ast.Pow(), ast.Constant(2))
        yield Edit("missing square", Odds.LOW, {value: squared}, "The square is missing.")
        for name, odds in ("sqrt", Odds.LOW), ("sum", Odds.REMOTE), ("sign", Odds.REMOTE):
            new = call(code.from_numpy(name), value)
            yield Edit(f"missing {name}", odds, {value: new}, f"`{name}` is missing.")
        for op in ast.Div(), ast.Mult():
            scaled = ast.BinOp(value, op, ast.Constant(2))
            yield Edit("missing factor", Odds.REMOTE, {value: scaled}, "A factor is missing.")


def _arrays(code: Code, node: ast.AST) -> Iterator[Edit]:
    shared = "Without a copy both are the same array, so a change to one changes the other."
    factors: list[ast.expr] = []
    match node:
        case ast.Attribute(matrix, "T"):
            yield Edit("transpose", Odds.GOOD, {node: matrix}, "It must not be transposed.")
        case ast.BinOp(left, ast.MatMult(), right):
            factors = [left, right]
        case ast.Call(args=[*_, last]) if called_name(node) in ("dot", "matmul"):
            factors = [_subject(code, node) or last, last]
        case ast.BinOp(ast.List([ast.BinOp() | ast.List() | ast.Call() as row]), ast.Mult(), count):
            each = ast.comprehension(ast.Name("_", ast.Store()), call("range", count), [], 0)
            reason = "`*` repeats one and the same row, so a change to one row shows in all."
            yield Edit("shared rows", Odds.HIGH, {node: ast.ListComp(row, [each])}, reason)
        case ast.Assign(value=ast.Name() as kept) | ast.Call(
            ast.Attribute(attr="append"), [ast.Name() as kept]
        ):
            yield Edit("copy", Odds.GOOD, {kept: call(_attribute(kept, "copy"))}, shared)
        case ast.Tuple([first, second, *rest], ast.Load()) | ast.List([first, second, *rest]):
            new = altered(node, elts=[second, first, *rest])
            yield Edit("order of items", Odds.FAIR, {node: new}, "Two items are swapped.")
        case ast.Subscript(slice=ast.Name() | ast.Constant(int()) as index):
            column = altered(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
            reason = "A single index picks a row, not a column."
            yield Edit("row for column", Odds.LOW, {node: column}, reason)
    for factor in (each for each in factors if isinstance(each, ast.Name | ast.Subscript)):
        transposed = _attribute(factor, "T")
        yield Edit("transpose", Odds.FAIR, {factor: transposed}, "A transpose is missing.")


def _attribute(owner: ast.expr, name: str) -> ast.expr:
    return ast.Attribute(owner, name, ast.Load())
