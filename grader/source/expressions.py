"""What can be told about a value from the code that makes it."""

import ast
from typing import Any

from grader.source import libraries

# `x.a[0].b` is ("x", "a", "[]", "b"). It starts with "" if not with a name, as `f().b` does.
# ("x", "()") is anything that was worked out from x.
Chain = tuple[str, ...]
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Named = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Access = ast.Attribute | ast.Subscript

# Of all operators, only those of lists and dictionaries keep their operands' elements.
_ARITHMETIC = (ast.Sub, ast.Div, ast.MatMult, ast.Pow)
_HOLDS_NOTHING = (ast.Constant, ast.Compare, ast.UnaryOp, ast.JoinedStr)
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


def parts(node: ast.AST) -> list[Any]:
    """A node's children without operators and contexts, which are nearly half of all nodes."""
    found = []
    for field in node._fields:
        if field in ("ctx", "op", "ops"):
            continue
        value = getattr(node, field, None)
        if isinstance(value, list):
            found += [part for part in value if isinstance(part, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


def chain(node: ast.expr) -> Chain:
    steps = []
    while isinstance(node, Access):
        steps.append(node.attr if isinstance(node, ast.Attribute) else "[]")
        node = node.value
    steps.append(node.id if isinstance(node, ast.Name) else "")
    return tuple(steps[::-1])


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else chain(node)[-1]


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


def carried(node: ast.AST) -> list[str]:
    """The names whose values this one may be, hold or be part of."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, Access):
        return carried(node.value)
    if isinstance(node, ast.BinOp):
        return [] if isinstance(node.op, _ARITHMETIC) else carried(node.left) + carried(node.right)
    if isinstance(node, _HOLDS_NOTHING):
        return []
    if isinstance(node, ast.Call) and last_name(node.func) in libraries.MAKES_IMMUTABLE:
        return []
    return [name for part in parts(node) for name in carried(part)]


def changed_by_keyword(call: ast.Call, arguments: list[ast.expr]) -> list[ast.expr]:
    """`out=a` changes a, and `inplace=True` may change any argument."""
    changed = []
    for keyword in call.keywords:
        if keyword.arg and libraries.CHANGING_KEYWORD.fullmatch(keyword.arg):
            changed += arguments if is_immutable(keyword.value) else [keyword.value]
    return changed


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


def defaults_of(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {parameter.arg: value for parameter, value in pairs if value}


def mutable_defaults(signature: ast.arguments) -> list[str]:
    return [name for name, value in defaults_of(signature).items() if not is_immutable(value)]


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
