"""The student's own definitions as syntax trees, and their frames in a traceback."""

import ast
import copy
import textwrap
import warnings
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from grader.feedback.evidence.literals import capped
from grader.sandbox import Frame, Raised, builtin_exception
from grader.source import Program, Statement

Node = TypeVar("Node", bound=ast.AST)

_LONGEST_DEFINITION = 6000
_LINE_CHARACTERS = 200
_MESSAGE_CHARACTERS = 500
_MOST_FRAMES = 8


@dataclass(frozen=True, eq=False)
class OwnDefinition:
    """One of the student's top-level functions or classes."""

    statement: Statement
    tree: ast.FunctionDef | ast.ClassDef
    # The name under which the student has imported numpy.
    numpy: str
    # The top-level names of the file that hold data.
    global_variables: frozenset[str]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        walk = ast.walk(self.tree)
        return {child: node for node in walk for child in ast.iter_child_nodes(node)}

    @cached_property
    def nodes(self) -> list[ast.stmt | ast.expr]:
        """The statements and expressions that bear on the result, in reading order."""
        found = []
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            match node := waiting.pop():
                case ast.arg() | ast.Raise() | ast.Assert() | ast.Expr(ast.Constant()):
                    continue
                case ast.Expr(ast.Call(ast.Name("print"))):
                    continue
                case ast.stmt() | ast.expr():
                    found.append(node)
            waiting += reversed(list(ast.iter_child_nodes(node)))
        return found

    @cached_property
    def bindings(self) -> Counter[str]:
        """In how many places each variable gets a value."""
        parameters = (node.arg for node in self.parents if isinstance(node, ast.arg))
        return Counter([*parameters, *(name.id for name in names_in(self.tree, ast.Store))])

    def around(self, node: ast.AST) -> list[ast.AST]:
        """The node and all that holds it, from the inside out."""
        chain = [node]
        while chain[-1] in self.parents:
            chain.append(self.parents[chain[-1]])
        return chain

    def line(self, node: ast.stmt | ast.expr) -> int:
        return self.statement.line + node.lineno - self.tree.lineno

    def parameters(self, method: str | None) -> list[str]:
        """Those of the function, or of the class's method or constructor."""
        wanted = (method or "__init__") if isinstance(self.tree, ast.ClassDef) else self.tree.name
        functions = {node.name: node for node in self.nodes if isinstance(node, ast.FunctionDef)}
        arguments = functions[wanted].args.args if wanted in functions else []
        return [each.arg for each in arguments if each.arg not in ("self", "cls")]


def own_definitions(program: Program, name: str, graded: Collection[str]) -> list[OwnDefinition]:
    """The definition of `name`, then those of its helpers, short of other graded names."""
    latest = {bound: each for each in program.statements for bound in sorted(each.binds)}
    numpy = "numpy" if "numpy" in latest and "np" not in latest else "np"
    variables = frozenset(bound for bound, each in latest.items() if not each.is_definition)
    names, found = [program.spelling.get(name, name)], []
    for wanted in names:
        statement = latest.get(wanted)
        if not (statement and statement.is_definition) or len(statement.text) > _LONGEST_DEFINITION:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(statement.text).body[0]
        except SyntaxError:
            continue
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            found.append(OwnDefinition(statement, tree, numpy, variables))
            used = (read.id for read in names_in(tree) if read.id not in graded)
            names += dict.fromkeys(each for each in used if each not in names)
    return found


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.Load) -> list[ast.Name]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in names if isinstance(name.ctx, context)]


def altered(node: Node, **fields: Any) -> Node:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def own_frames(program: Program, raised: Raised) -> list[tuple[Frame, str]]:
    """The frames that are the student's, each with its line of source."""
    found = []
    for frame in raised.frames:
        labels = (x for x in program.sources if x == frame.file or frame.file.endswith(f"/{x}"))
        label = max(labels, key=len, default=None)
        if label is None or (label != frame.file and "site-packages" in frame.file):
            continue
        lines = program.sources[label].split("\n")
        if frame.line and 0 < frame.line <= len(lines):
            own = Frame(label, frame.line, capped(frame.function, _LINE_CHARACTERS))
            found.append((own, capped(lines[frame.line - 1].strip(), _LINE_CHARACTERS)))
    return found


def exception_name(raised: Raised) -> str:
    """The nearest built-in class, whose name student code cannot choose."""
    return builtin_exception(raised.builtin).__name__


def exception_text(raised: Raised) -> str:
    return capped(f"{raised.name}: {raised.text}".removesuffix(": "), _MESSAGE_CHARACTERS)


def traceback_text(program: Program, raised: Raised) -> str:
    frames = list(dict.fromkeys(own_frames(program, raised)))[-_MOST_FRAMES:]
    entries = [
        f"{frame.file}, line {frame.line}, in {frame.function}\n{textwrap.indent(line, '    ')}"
        for frame, line in frames
    ]
    return "\n".join([*entries, exception_text(raised)])
