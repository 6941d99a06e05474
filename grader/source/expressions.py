"""What can be told about a value from the code that makes it."""

import ast
from collections.abc import Iterator

from grader.source import libraries

# `x.a[0].b` is ("x", "a", "[]", "b"). It starts with "" if not with a name, as `f().b` does.
# ("x", "()") is anything that was worked out from x.
Chain = tuple[str, ...]
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_NEW = (
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.Dict,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.Lambda,
)


def chain(node: ast.expr) -> Chain:
    parts = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        parts.append(node.attr if isinstance(node, ast.Attribute) else "[]")
        node = node.value
    return (node.id if isinstance(node, ast.Name) else "", *reversed(parts))


def last_name(node: ast.expr) -> str:
    return chain(node)[-1]


def is_immutable(node: ast.expr) -> bool:
    match node:
        case ast.Constant() | ast.JoinedStr():
            return True
        case ast.UnaryOp(operand=operand):
            return is_immutable(operand)
        case ast.BinOp(left=left, right=right):
            return is_immutable(left) and is_immutable(right)
        case ast.Tuple(elts=elements):
            return all(map(is_immutable, elements))
        case ast.Attribute(value=value, attr=name) if name in libraries.NUMBERS:
            return last_name(value) in ("np", "numpy", "math") or is_immutable(value)
        case ast.Call(func=callee):
            return last_name(callee) in libraries.MAKES_IMMUTABLE
    return False


def is_new(node: ast.expr) -> bool:
    """Whether changing the value itself, as opposed to its elements, can change nothing else."""
    if isinstance(node, ast.Call) and last_name(node.func) in libraries.MAKES_NEW:
        return not any(keyword.arg in ("copy", "out") for keyword in node.keywords)
    return isinstance(node, _NEW) or is_immutable(node)


def carried(node: ast.AST) -> Iterator[str]:
    """The names whose values this one may be, hold or be part of."""
    match node:
        case ast.Name(id=name):
            yield name
        case ast.Subscript(value=value):
            yield from carried(value)
        # Of all operators, only those of lists and dictionaries keep their operands' elements.
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.MatMult() | ast.Pow()):
            pass
        case ast.Constant() | ast.Compare() | ast.UnaryOp() | ast.JoinedStr():
            pass
        case ast.Call(func=callee) if last_name(callee) in libraries.MAKES_IMMUTABLE:
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from carried(child)


def is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(args=signature, decorator_list=decorators):
            plain = all(last_name(one) in ("property", "staticmethod") for one in decorators)
            return plain and not mutable_defaults(signature)
        case ast.ClassDef(body=body):
            return all(map(is_inert, body))
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Expr(value=value):
            return value is None or is_immutable(value)
    return isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)


def objects_of(node: ast.expr) -> list[Chain]:
    """What an expression may refer to."""
    found = chain(node)
    return [found] if found[0] else [(name, "()") for name in carried(node)]


def mutable_defaults(signature: ast.arguments) -> list[str]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return [parameter.arg for parameter, value in pairs if value and not is_immutable(value)]


def copied_at_once(node: Function) -> set[str]:
    """The names that a function's opening lines bind anew, as `beta = beta.copy()` does."""
    copied = set()
    for statement in [] if isinstance(node, ast.Lambda) else node.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if is_new(value):
                copied.add(name)
            case ast.Expr(ast.Constant()):
                pass
            case _:
                break
    return copied


def is_writing_mode(node: ast.expr) -> bool:
    value = node.value if isinstance(node, ast.Constant) else None
    return isinstance(value, str) and value.strip("bt") in ("w", "a", "x", "w+", "r+", "a+")
