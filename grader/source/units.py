"""What a cell is made of: valid statements, and faults."""

import __future__

import ast
import contextlib
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from grader.source.facts import Facts, gather, nested

_MEANT_NAME = re.compile(
    r"^[ \t]*+(?:async +)?(?:[Dd]ef|class|type) +(\w+)|^(\w+) *(?::[^=\n]*)?=(?!=)"
    r"|^(?:from \S+ )?import (?:\S+ as )?(\w+)",
    re.MULTILINE,
)
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


def compile_node(node: ast.stmt, flags: int = 0, *, shows_value: bool = False) -> CodeType:
    tree = ast.Interactive([node]) if shows_value else ast.Module([node], [])
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):
        mode = "single" if shows_value else "exec"
        code: CodeType = compile(tree, "", mode, flags, dont_inherit=True, optimize=0)
    return code


@dataclass(frozen=True, eq=False)
class Unit:
    """One valid statement. Submissions share it, so it knows nothing of where it stands."""

    node: ast.stmt
    text: str
    code: CodeType
    # It stands under `if __name__ == "__main__":`.
    is_guarded: bool = False

    @cached_property
    def facts(self) -> Facts:
        return gather(self.node, self.code)

    @cached_property
    def shape(self) -> object:
        """Equal for statements that differ only in comments and layout."""
        # From Python 3.13 on, a class's code holds its line number.
        if isinstance(self.node, ast.ClassDef):
            with contextlib.suppress(RecursionError):
                return ast.dump(self.node)
        return tuple(
            (code.co_code, code.co_names, code.co_varnames, *map(_typed, code.co_consts))
            for code in nested(self.code)
        )

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


def _typed(constant: object) -> object:
    return None if isinstance(constant, CodeType) else (type(constant), constant)


@dataclass(frozen=True, kw_only=True)
class Fault:
    text: str
    message: str
    # Counted from the start of `text`.
    line: int
    binds: frozenset[str]


@dataclass(frozen=True)
class Piece:
    content: Unit | Fault
    # What to add to the content's line numbers to get those of the cell.
    offset: int = 0


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def meant_names(text: str) -> frozenset[str]:
    """The names that text which does not run seems meant to define."""
    return frozenset("".join(groups) for groups in _MEANT_NAME.findall(text))
