"""What tests, mistakes and alternatives declare, read without running them."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.author_files import parse_file
from grader.assignment.model import Variant
from grader.assignment.native.master import Definition
from grader.errors import GraderError


@dataclass
class Mentions:
    """Names in the tests, each with the place where it first stands."""

    checked: dict[str, str] = field(default_factory=dict)
    read: dict[str, str] = field(default_factory=dict)
    # False when only running the tests can tell which exercises have checks.
    complete: bool = True


def read_mentions(tests: Sequence[Path]) -> Mentions:
    mentions = Mentions()
    for path in tests:
        nodes = list(ast.walk(parse_file(path)))
        fixtures = {"student", "compare"} & {n.arg for n in nodes if isinstance(n, ast.arg)}
        for node in nodes:
            match node:
                case ast.Call() if is_call_of(node, "check"):
                    if exercise := _named_exercise(node):
                        mentions.checked.setdefault(exercise, f"{path}, line {node.lineno}")
                    else:
                        mentions.complete = False
                case ast.Attribute(ast.Name(owner) | ast.Call(ast.Name(owner))) if (
                    owner in fixtures and not node.attr.startswith("__")
                ):
                    mentions.read.setdefault(node.attr, f"{path}, line {node.lineno}")
                case ast.alias(name, renamed) if (
                    name == "*" or name.startswith("test_") or (name == "check" and renamed)
                ):
                    mentions.complete = False
    return mentions


def read_variants(path: Path, decorator: str) -> Iterator[Variant]:
    if not path.exists():
        return
    lines: dict[str, int] = {}
    for node in parse_file(path).body:
        if not isinstance(node, Definition):
            continue
        for mark in node.decorator_list:
            if not is_call_of(mark, decorator) and ast.unparse(mark) != decorator:
                continue
            place = f"{path}, line {mark.lineno}"
            if not isinstance(mark, ast.Call) or not (exercise := _named_exercise(mark)):
                raise GraderError(f'{place}: name the exercise, as in @{decorator}(of="name").')
            if lines.setdefault(node.name, node.lineno) != node.lineno:
                raise GraderError(
                    f"{place}: {node.name} is also defined on line {lines[node.name]}. Rename one."
                )
            yield Variant(name=node.name, exercise=exercise, path=path, line=mark.lineno)


def is_call_of(node: ast.AST, function: str) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("grader"), name)):
            return name == function
    return False


def _named_exercise(call: ast.Call) -> str | None:
    keywords = [keyword.value for keyword in call.keywords if keyword.arg in ("of", "exercise")]
    match [*call.args, *keywords]:
        case [ast.Constant(str(name)), *_]:
            return name
    return None
