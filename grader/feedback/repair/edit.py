"""A small edit to a definition, and the definition that it is made in."""

import ast
import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, TypeVar

from grader.source import Statement

Node = TypeVar("Node", bound=ast.AST)
# What takes the place of each node. A statement's place may be taken by several, or by none.
Changes = Mapping[Any, ast.AST | Sequence[ast.stmt]]
Loop = ast.For | ast.While


class Odds(IntEnum):
    """How often an edit of some kind is the one that is needed. The likelier are tried first."""

    HIGH = 0
    GOOD = 1
    FAIR = 2
    LOW = 3
    REMOTE = 4


@dataclass(frozen=True)
class Edit:
    # Students who need the same kind of edit are grouped.
    kind: str
    odds: Odds
    # The first is where the student is sent.
    changes: Changes
    reason: str = ""
    # What to do with the statement, where "change this to that" cannot say it.
    instruction: str = ""
    # Edits of one kind and habit undo the same misunderstanding, so they are also tried together.
    habit: str = ""

    @property
    def place(self) -> Any:
        return next(iter(self.changes))


@dataclass(frozen=True, eq=False)
class Code:
    """One of the student's top-level functions or classes."""

    statement: Statement
    tree: ast.FunctionDef | ast.ClassDef
    # The name under which the student has imported it.
    numpy: str

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        walk = ast.walk(self.tree)
        return {child: node for node in walk for child in ast.iter_child_nodes(node)}

    @cached_property
    def nodes(self) -> list[ast.stmt | ast.expr]:
        """Those that bear on the result, in reading order."""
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

    def edited(self, node: ast.AST, changes: Changes) -> Any:
        """`node` after the changes. It shares with the original all that they leave alone."""
        touched = {outer for changed in changes for outer in self.around(changed)}

        def rebuilt(item: Any) -> Any:
            if isinstance(item, list):
                parts = map(rebuilt, item)
                return [new for part in parts for new in (part if type(part) is list else [part])]
            if not isinstance(item, ast.AST) or item not in touched:
                return item
            if item not in changes:
                return altered(item, **{key: rebuilt(old) for key, old in ast.iter_fields(item)})
            new = changes[item]
            for each in [new] if isinstance(new, ast.AST) else new:
                ast.fix_missing_locations(each)
            return new

        return rebuilt(node)

    def from_numpy(self, name: str) -> ast.expr:
        return ast.Attribute(variable(self.numpy), name, ast.Load())


def altered(node: Node, **fields: Any) -> Node:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def call(function: str | ast.expr, *arguments: ast.expr) -> ast.Call:
    return ast.Call(variable(function) if isinstance(function, str) else function, [*arguments], [])


def called_name(node: ast.AST) -> str:
    """`sum` for each of `sum(x)`, `np.sum(x)` and `x.sum()`."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.Load) -> list[ast.Name]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in names if isinstance(name.ctx, context)]


def heading(node: ast.AST) -> str:
    """As code. Of a compound statement, the first line."""
    return ast.unparse(ast.fix_missing_locations(node)).partition("\n")[0].removesuffix(":")
