"""A small edit to one of the student's definitions."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from grader.feedback.evidence.student_code import OwnDefinition, altered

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
    kind: str
    odds: Odds
    # The student is sent to the first of them.
    changes: Changes
    reason: str = ""
    # What to do with the statement, where "change this to that" cannot say it.
    instruction: str = ""
    # Edits of one kind and habit undo the same misunderstanding, so they are also tried together.
    habit: str = ""

    @property
    def place(self) -> Any:
        return next(iter(self.changes))


def edited(code: OwnDefinition, node: ast.AST, changes: Changes) -> Any:
    """`node` after the changes. It shares with the original all that they leave alone."""
    touched = {outer for changed in changes for outer in code.around(changed)}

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


def variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def called_name(node: ast.AST | None) -> str:
    """`sum` for each of `sum(x)`, `np.sum(x)` and `x.sum()`."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def heading(node: ast.AST) -> str:
    """As code. Of a compound statement, the first line."""
    return ast.unparse(ast.fix_missing_locations(node)).partition("\n")[0].removesuffix(":")
