"""Edits to terms, brackets, conditions and numbers that no single pattern can state."""

import ast
from collections.abc import Iterator

from grader.feedback.evidence.student_code import OwnDefinition, altered, called_name
from grader.feedback.repair.edit import Edit, Odds
from grader.feedback.repair.patterns import filled
from grader.feedback.repair.swaps import number, swaps

_ASSOCIATING = {
    (ast.Add, ast.Add),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Mult),
    (ast.Mult, ast.Div),
    (ast.MatMult, ast.MatMult),
}


def expression_edits(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    for kind, new in swaps(node):
        # `_numbers` knows more of a number, and a dropped copy would change the caller's data.
        if kind not in ("constant", "surplus copy", "surplus deepcopy"):
            is_whole = isinstance(getattr(new, "op", None), ast.FloorDiv)
            is_habit = is_whole or isinstance(node, ast.Call | ast.Compare | ast.Constant)
            yield Edit(kind, Odds.GOOD, {node: new}, habit=kind * is_habit)
    if isinstance(node, ast.Compare) and isinstance(code.parents[node], ast.Call | ast.BinOp):
        yield Edit("surplus condition", Odds.HIGH, {node: ast.Constant(False)})
    yield from _parts(node)
    yield from _negations(node)
    yield from _numbers(node, code.parents.get(node))
    for grouped in _regrouped(node):
        yield Edit("brackets", Odds.GOOD, {node: grouped})


def _parts(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, op, right):
            for kept, dropped in (left, right), (right, left):
                if isinstance(op, ast.Add | ast.Sub) and isinstance(kept, ast.Call):
                    yield Edit("missing factor", Odds.LOW, {kept: filled("2 * A", A=kept)})
                if dropped is right or isinstance(op, ast.Add | ast.Mult):
                    odds = Odds.GOOD if isinstance(dropped, ast.Constant) else Odds.LOW
                    yield Edit("surplus term", odds, {node: kept})
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [ast.Constant(float())]):
            yield Edit("threshold", Odds.GOOD, {node: filled("A == 0", A=left)})
        case ast.BoolOp(_, values):
            for value in values:
                rest = [each for each in values if each is not value]
                shorter = altered(node, values=rest) if rest[1:] else rest[0]
                yield Edit("surplus condition", Odds.HIGH, {node: shorter})
        case ast.Slice():
            for field in ("lower", "upper"):
                if bound := getattr(node, field):
                    whole = altered(node, **{field: None})
                    yield Edit("surplus slice", Odds.HIGH, {node: whole}, habit=field)
                for moved in (
                    ("A + 1", "A - 1") if bound and type(bound) is not ast.Constant else ()
                ):
                    yield Edit("off by one", Odds.GOOD, {bound: filled(moved, A=bound)})
        case ast.Tuple([first, second, *rest], ast.Load()) | ast.List([first, second, *rest]):
            new = altered(node, elts=[second, first, *rest])
            yield Edit("order of items", Odds.FAIR, {node: new})


def _negations(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Return(ast.BinOp() | ast.Call() as value) | ast.Assign(value=ast.BinOp() as value):
            yield Edit("sign", Odds.LOW, {value: _negated(value)})
        case ast.Compare(comparators=[*_, ast.Name() as limit]):
            yield Edit("sign", Odds.FAIR, {limit: _negated(limit)})
    match node:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Return(ast.Call() as test):
            if not isinstance(test, ast.Compare | ast.UnaryOp | ast.Constant):
                yield Edit("not", Odds.FAIR, {test: filled("not A", A=test)})


def _negated(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div | ast.MatMult):
        return altered(node, left=_negated(node.left))
    return ast.UnaryOp(ast.USub(), node)


def _regrouped(node: ast.AST) -> Iterator[ast.expr]:
    """The same symbols in the same order, with other brackets."""
    if isinstance(node, ast.UnaryOp) and isinstance(inner := node.operand, ast.BinOp):
        yield altered(inner, left=altered(node, operand=inner.left))
    if not isinstance(node, ast.BinOp):
        return
    left, op, right = node.left, node.op, node.right
    if isinstance(left, ast.UnaryOp) and isinstance(op, ast.Add | ast.Sub | ast.Pow):
        yield altered(left, operand=ast.BinOp(left.operand, op, right))
    if isinstance(left, ast.BinOp) and (type(left.op), type(op)) not in _ASSOCIATING:
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp) and (type(op), type(right.op)) not in _ASSOCIATING:
        yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        if isinstance(first := right.left, ast.BinOp):
            # From a - b * c / d to (a - b) * c / d.
            start = ast.BinOp(ast.BinOp(left, op, first.left), first.op, first.right)
            yield altered(right, left=start)


def _numbers(node: ast.AST, parent: ast.AST | None) -> Iterator[Edit]:
    match node:
        case ast.Constant(int() | float() as value) if type(value) is not bool:
            if isinstance(parent, ast.UnaryOp):
                return
        case ast.UnaryOp(ast.USub(), ast.Constant(int(size) | float(size))):
            value = -size
        case _:
            return
    for side in ("inf", "-inf") if isinstance(parent, ast.Assign | ast.Tuple) else ():
        yield Edit("start value", Odds.GOOD, {node: filled(f"float({side!r})")})
    kind = "axis" if isinstance(parent, ast.keyword) and parent.arg == "axis" else "constant"
    if isinstance(parent, ast.Subscript | ast.Slice) or called_name(parent) in ("range", "arange"):
        kind = "index"
    kind = "threshold" if isinstance(parent, ast.Compare) else kind
    near = [value - 1, value + 1] if value % 1 == 0 else []
    others = [0, 1, 2, 2 * value, -value] + ([-1, -2] if kind in ("index", "axis") else [0.5])
    for other in dict.fromkeys(near + others):
        if other != value:
            odds = Odds.GOOD if other in near or kind == "threshold" else Odds.LOW
            habit = f"{value} for {other}" if kind == "axis" and other in (0, 1) else ""
            yield Edit(kind, odds, {node: number(other)}, habit=habit)
