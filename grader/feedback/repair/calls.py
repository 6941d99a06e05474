"""Edits to calls: the wrong function, or a step that is missing, misplaced or too much."""

import ast
from collections.abc import Iterator

from grader.feedback.evidence.student_code import OwnDefinition, altered, called_name
from grader.feedback.repair.edit import Edit, Odds, edited
from grader.feedback.repair.patterns import filled

# Besides the plain opposites of `swaps`.
_CONFUSED = [
    *(("max", "maximum"), ("min", "minimum"), ("min", "argmin"), ("max", "argmax")),
    *(("sort", "argsort"), ("median", "mean"), ("std", "var"), ("sqrt", "square")),
    *(("abs", "sign"), ("abs", "square"), ("empty", "zeros"), ("log", "log2"), ("log", "log10")),
    *(("hstack", "vstack"), ("hstack", "column_stack"), ("append", "extend"), ("inv", "pinv")),
    *(("dot", "outer"), ("dot", "multiply"), ("set", "list")),
]
_REDUCING = ("sum", "mean", "std", "var", "min", "max", "any", "all", "norm", "median", "prod")
_WITH_AXIS = (*_REDUCING, "argmin", "argmax", "concatenate", "insert", "append", "stack", "cumsum")
_DROPPABLE = (
    *("square", "exp", "log", "round", "int", "float", "sort"),
    *("squeeze", "flatten", "reshape", "astype", "diag", "sum", "mean"),
)
_STEPS = [
    ("missing square", Odds.LOW, "A ** 2"),
    ("missing sqrt", Odds.LOW, "np.sqrt(A)"),
    ("missing sum", Odds.LOW, "np.sum(A)"),
    ("missing sign", Odds.REMOTE, "np.sign(A)"),
    ("missing cut-off", Odds.REMOTE, "np.maximum(0, A)"),
    ("missing factor", Odds.FAIR, "A / 2"),
    ("missing factor", Odds.FAIR, "2 * A"),
]


def call_edits(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Call):
        yield from _other_function(code, node, called_name(node))
        yield from _arguments(node, called_name(node))
    for odds, new in _in_other_order(code, node):
        yield Edit("order of steps", odds, {node: new})
    yield from _missing_steps(code, node)


def _subject(code: OwnDefinition, node: ast.AST) -> ast.expr | None:
    """`x`, in each of `sum(x)`, `np.sum(x)` and `x.sum()`."""
    match node:
        case ast.Call(ast.Attribute(owner), arguments):
            if ast.unparse(owner).partition(".")[0] not in (code.numpy, "math"):
                return owner
            return arguments[0] if arguments else None
        case ast.Call(_, [first, *_]):
            return first
    return None


def _other_function(code: OwnDefinition, node: ast.Call, name: str) -> Iterator[Edit]:
    others = [pair[name == pair[0]] for pair in _CONFUSED if name in pair]
    for other in ["mean"] if name == "sum" and isinstance(node.func, ast.Name) else others:
        function = filled(other if other in ("min", "max", "list") else f"np.{other}", code.numpy)
        if isinstance(node.func, ast.Attribute):
            function = altered(node.func, attr=other)
        yield Edit(
            f"{name} for {other}", Odds.GOOD, {node: altered(node, func=function)}, habit=name
        )
    subject = _subject(code, node)
    if subject and name in ("sum", "mean", "max", "abs"):
        length = filled("np.linalg.norm(A)", code.numpy, A=subject)
        yield Edit(f"{name} for norm", Odds.FAIR, {node: length})
    if subject and name in _DROPPABLE:
        yield Edit(f"surplus {name}", Odds.GOOD, {node: subject})
    if name in ("eig", "eigh", "lstsq"):
        yield Edit("several results", Odds.GOOD, {node: filled("A[0]", A=node)})


def _arguments(node: ast.Call, name: str) -> Iterator[Edit]:
    arguments, keywords = node.args, node.keywords

    def given(keyword: str, value: str) -> ast.Call:
        return altered(node, keywords=[*keywords, ast.keyword(keyword, filled(value))])

    if name in _WITH_AXIS and all(each.arg != "axis" for each in keywords):
        for axis in "01":
            yield Edit("axis", Odds.FAIR, {node: given("axis", axis)}, habit=f"none for {axis}")
    for keyword in keywords:
        new = altered(node, keywords=[each for each in keywords if each is not keyword])
        yield Edit(f"surplus {keyword.arg}", Odds.FAIR, {node: new})
    if name.endswith("_like") or name in ("array", "asarray", "full"):
        yield Edit("integers", Odds.FAIR, {node: given("dtype", "float")})
    if len(arguments) == 2 and name.endswith(("stack", "concatenate", "zeros", "ones", "empty")):
        new = altered(node, args=[ast.Tuple(arguments, ast.Load())])
        yield Edit("one argument", Odds.HIGH, {node: new}, habit="brackets")
    for index in range(len(arguments) - 1):
        pair = arguments[index + 1], arguments[index]
        new = altered(node, args=[*arguments[:index], *pair, *arguments[index + 2 :]])
        yield Edit("order of arguments", Odds.FAIR, {node: new})


def _in_other_order(code: OwnDefinition, node: ast.AST) -> Iterator[tuple[Odds, ast.AST]]:
    """A step outside a call that belongs inside it, or the reverse."""
    match node:
        case ast.BinOp(ast.Call(args=[one]) as first, op, ast.Call(args=[other]) as second):
            if called_name(first) == called_name(second):
                yield Odds.FAIR, altered(first, args=[ast.BinOp(one, op, other)])
        case ast.BinOp(ast.BinOp(right=ast.Call(args=[one]) as last) as start, op, ast.Name()):
            longer = altered(last, args=[ast.BinOp(one, op, node.right)])
            yield Odds.LOW, altered(start, right=longer)
    match node:
        case ast.BinOp(ast.Call() as inner) | ast.Compare(ast.Call() as inner):
            if subject := _subject(code, inner):
                odds = Odds.GOOD if called_name(inner) in _REDUCING else Odds.LOW
                yield odds, edited(code, inner, {subject: altered(node, left=subject)})
        case ast.Call():
            match subject := _subject(code, node):
                case ast.BinOp(left) | ast.Compare(left):
                    yield Odds.LOW, altered(subject, left=edited(code, node, {subject: left}))
                case ast.Call() if core := _subject(code, subject):
                    inside = edited(code, node, {subject: core})
                    yield Odds.FAIR, edited(code, subject, {core: inside})


def _missing_steps(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    values: list[ast.expr] = []
    match node:
        case ast.Compare(left, _, [right]) | ast.BinOp(left, ast.Div(), right):
            values = [left, right]
        case ast.BinOp(_, ast.MatMult() | ast.Sub(), right):
            values = [right]
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(ast.expr() as value):
            values = [] if isinstance(value, ast.Tuple | ast.List | ast.Compare) else [value]
        case ast.Call() if called_name(node) in _REDUCING and (subject := _subject(code, node)):
            values = [subject]
    for value in (each for each in values if not isinstance(each, ast.Constant)):
        is_difference = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Sub)
        steps = [("missing abs", Odds.GOOD if is_difference else Odds.LOW, "abs(A)"), *_STEPS]
        for kind, odds, step in steps:
            yield Edit(kind, odds, {value: filled(step, code.numpy, A=value)})
