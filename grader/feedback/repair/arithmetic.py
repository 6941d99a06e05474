"""Edits to operators, comparisons, brackets and numbers."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from grader.feedback.repair.edit import Code, Edit, Odds, altered, call, called_name

_OPERATORS: Mapping[type[ast.AST], Sequence[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.MatMult, ast.Div, ast.Pow, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_PRODUCTS = "`*` multiplies entry by entry, and `@` is the matrix or dot product."
_OPERATOR_REASONS: Mapping[tuple[type[ast.AST], type[ast.AST]], str] = {
    (ast.Add, ast.Sub): "The sign is the wrong one.",
    (ast.Sub, ast.Add): "The sign is the wrong one.",
    (ast.Mult, ast.MatMult): _PRODUCTS,
    (ast.MatMult, ast.Mult): _PRODUCTS,
    (ast.Mult, ast.Pow): "`*` multiplies, and `**` is the power.",
    (ast.BitXor, ast.Pow): "In Python `^` is not a power.",
    (ast.FloorDiv, ast.Div): "`//` rounds down to a whole number.",
}
# With or without equality, then the other way round, then the opposite.
_COMPARISONS: Mapping[type[ast.AST], Sequence[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.Is: [ast.IsNot, ast.Eq],
    ast.IsNot: [ast.Is, ast.NotEq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_ORDERS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_COUNTING = ("range", "arange")


def arithmetic_edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        yield from _operators(node)
        yield from _conditions(node)
        yield from _numbers(code, node)
        yield from _bounds(node)
        if isinstance(node, ast.BinOp):
            yield from _operands(node)
        for grouped in _regrouped(node):
            reason = "The brackets decide what is worked out first."
            yield Edit("brackets", Odds.GOOD, {node: grouped}, reason)


def _operators(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            for index, other in enumerate(_OPERATORS.get(type(op), ())):
                odds = Odds.LOW if index else Odds.GOOD
                reason = _OPERATOR_REASONS.get((type(op), other), "")
                habit = reason if ast.Add not in (type(op), other) else ""
                yield Edit("operator", odds, {node: altered(node, op=other())}, reason, habit=habit)
        case ast.UnaryOp(ast.USub(), operand):
            yield Edit("sign", Odds.GOOD, {node: operand}, "The minus does not belong there.")
        case ast.Return(ast.BinOp() | ast.Call() as value) | ast.Assign(value=ast.BinOp() as value):
            yield Edit("sign", Odds.LOW, {value: _negated(value)}, "A minus is missing.")


def _negated(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div | ast.MatMult):
        return altered(node, left=_negated(node.left))
    return ast.UnaryOp(ast.USub(), node)


def _conditions(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Compare(_, ops, sides):
            for place, op in enumerate(ops):
                for index, other in enumerate(_COMPARISONS[type(op)]):
                    new = altered(node, ops=[*ops[:place], other(), *ops[place + 1 :]])
                    reason = "The comparison points the wrong way."
                    if not index:
                        reason = "It matters what happens when both sides are equal."
                    odds = Odds.GOOD if index < 2 else Odds.FAIR
                    yield Edit("comparison", odds, {node: new}, reason * isinstance(op, _ORDERS))
            if isinstance(sides[-1], ast.Name):
                yield Edit("sign", Odds.FAIR, {sides[-1]: _negated(sides[-1])})
        case ast.BoolOp(op, values):
            other_way = ast.Or() if isinstance(op, ast.And) else ast.And()
            reason = "`and` needs both conditions to hold, and `or` only one."
            yield Edit("and, or", Odds.GOOD, {node: altered(node, op=other_way)}, reason)
            for value in values:
                rest = [each for each in values if each is not value]
                shorter = altered(node, values=rest) if rest[1:] else rest[0]
                yield Edit("surplus condition", Odds.LOW, {node: shorter})
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield Edit("not", Odds.GOOD, {node: operand}, "The condition is the wrong way round.")
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Return(ast.Call() as test):
            if not isinstance(test, ast.Compare | ast.UnaryOp | ast.Constant):
                opposite = ast.UnaryOp(ast.Not(), test)
                yield Edit("not", Odds.FAIR, {test: opposite}, "It is the wrong way round.")


def _operands(node: ast.BinOp) -> Iterator[Edit]:
    left, op, right = node.left, node.op, node.right
    if isinstance(op, ast.Sub | ast.Div | ast.MatMult | ast.Pow):
        swapped = ast.BinOp(right, op, left)
        yield Edit("order of operands", Odds.FAIR, {node: swapped}, "The two sides are swapped.")
    for term in (left, right) if isinstance(op, ast.Add | ast.Sub) else ():
        if isinstance(term, ast.Call):
            doubled = ast.BinOp(ast.Constant(2), ast.Mult(), term)
            yield Edit("missing factor", Odds.LOW, {term: doubled}, "A factor is missing.")
    for kept, dropped in (left, right), (right, left):
        is_number = isinstance(dropped, ast.Constant)
        if is_number and isinstance(op, ast.Add | ast.Sub) and ast.unparse(dropped) == "1":
            yield Edit("off by one", Odds.HIGH, {node: kept}, "It is off by one.")
        elif dropped is right or isinstance(op, ast.Add | ast.Mult):
            yield Edit("surplus term", Odds.GOOD if is_number else Odds.LOW, {node: kept})


def _regrouped(node: ast.AST) -> Iterator[ast.expr]:
    """The same symbols in the same order, with other brackets."""
    if isinstance(node, ast.UnaryOp) and isinstance(inner := node.operand, ast.BinOp):
        yield altered(inner, left=altered(node, operand=inner.left))
    if not isinstance(node, ast.BinOp):
        return
    left, op, right = node.left, node.op, node.right
    if isinstance(left, ast.UnaryOp) and isinstance(op, ast.Add | ast.Sub | ast.Pow):
        yield altered(left, operand=ast.BinOp(left.operand, op, right))
    if isinstance(left, ast.BinOp) and not _associates(left.op, op):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp) and not _associates(op, right.op):
        yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        if isinstance(first := right.left, ast.BinOp):
            # From a - b * c / d to (a - b) * c / d.
            start = ast.BinOp(ast.BinOp(left, op, first.left), first.op, first.right)
            yield altered(right, left=start)


def _associates(first: ast.operator, second: ast.operator) -> bool:
    return (type(first), type(second)) in {
        (ast.Add, ast.Add),
        (ast.Add, ast.Sub),
        (ast.Mult, ast.Mult),
        (ast.Mult, ast.Div),
        (ast.MatMult, ast.MatMult),
    }


def _number(value: float) -> ast.expr:
    return _negated(ast.Constant(-value)) if value < 0 else ast.Constant(value)


def _numbers(code: Code, node: ast.AST) -> Iterator[Edit]:
    parent = code.parents.get(node)
    match node:
        case ast.Constant(bool(truth)):
            yield Edit("true, false", Odds.GOOD, {node: ast.Constant(not truth)})
        case ast.Constant(int(value) | float(value)) if not isinstance(parent, ast.UnaryOp):
            yield from _other_numbers(node, parent, value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
            yield from _other_numbers(node, parent, -value)
        case ast.Attribute(attr="inf") | ast.Call(ast.Name("float"), [ast.Constant(str())]):
            if not isinstance(parent, ast.UnaryOp):
                yield Edit("start value", Odds.GOOD, {node: _negated(node)})


def _other_numbers(node: ast.AST, parent: ast.AST | None, value: float) -> Iterator[Edit]:
    if isinstance(parent, ast.Assign | ast.Tuple):
        for side, word in ("inf", "above"), ("-inf", "below"):
            reason = f"The start value must lie {word} every value that it is compared with."
            yield Edit("start value", Odds.GOOD, {node: call("float", ast.Constant(side))}, reason)
    kind, reason = "constant", ""
    if isinstance(parent, ast.keyword) and parent.arg == "axis":
        kind, reason = "axis", "`axis=0` works down the columns, and `axis=1` along the rows."
    elif isinstance(parent, ast.Subscript):
        kind, reason = "index", "It picks the wrong entry."
    elif isinstance(parent, ast.Slice) or called_name(parent or node) in _COUNTING:
        kind, reason = "index", "Positions count from 0, and a range stops before its end."
    near = [value - 1, value + 1] if value % 1 == 0 else []
    others = [0, 1, 2, 2 * value, -value] + ([0.5] if kind == "constant" else [-1, -2])
    for other in dict.fromkeys(near + others):
        if other != value:
            odds = Odds.GOOD if other in near else Odds.LOW
            habit = f"{value} for {other}" if kind == "axis" and other in (0, 1) else ""
            yield Edit(kind, odds, {node: _number(other)}, reason, habit=habit)


def _bounds(node: ast.AST) -> Iterator[Edit]:
    bounds: list[ast.expr | None] = []
    odds = Odds.GOOD
    match node:
        case ast.Call(args=[_, *_] as arguments) if called_name(node) in _COUNTING:
            bounds = [*arguments[:2]]
            yield from _other_starts(node)
        case ast.Slice(lower, upper):
            bounds = [lower, upper]
            for field in (name for name in ("lower", "upper") if getattr(node, name)):
                yield Edit("index", Odds.FAIR, {node: altered(node, **{field: None})})
        case ast.Subscript(slice=ast.Name() as index):
            bounds, odds = [index], Odds.LOW
        case ast.BinOp(left, ast.Div() | ast.Pow(), right):
            bounds, odds = [each for each in (left, right) if isinstance(each, ast.Name)], Odds.LOW
    for bound in (each for each in bounds if each and not isinstance(each, ast.Constant)):
        for step in ast.Add(), ast.Sub():
            moved = ast.BinOp(bound, step, ast.Constant(1))
            yield Edit("off by one", odds, {bound: moved}, "It is off by one.")


def _other_starts(counting: ast.Call) -> Iterator[Edit]:
    match counting.args:
        case [stop]:
            reason, one = "`range(n)` counts from 0 to n - 1.", ast.Constant(1)
            for end in ast.BinOp(stop, ast.Add(), one), stop:
                new = altered(counting, args=[one, end])
                yield Edit("off by one", Odds.GOOD, {counting: new}, reason)
        case [_, stop]:
            for end in [stop, stop.left] if isinstance(stop, ast.BinOp) else [stop]:
                new = altered(counting, args=[end])
                yield Edit("off by one", Odds.HIGH, {counting: new}, "The count must start at 0.")
