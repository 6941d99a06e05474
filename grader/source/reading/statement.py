"""What a cell is made of: top-level statements, and stretches that are not valid Python."""

import ast
import re
import warnings
from dataclasses import dataclass, replace
from types import CodeType
from typing import Self

from grader.source.reading.facts import Facts

_MEANT_NAME = re.compile(
    r"^[ \t]*+(?:async +)?(?:[Dd]ef|class|type) +(\w+)|^(\w+) *(?::[^=\n]*)?=(?!=)"
    r"|^(?:from \S+ )?import (?:\S+ as )?(\w+)",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    node: ast.stmt
    text: str
    # Compiled with the label of its cell as the file name, and with that cell's line numbers.
    code: CodeType
    # The top-level names that it may bind.
    binds: frozenset[str]
    facts: Facts
    # What to add to the line numbers of `node` to get those of the cell.
    offset: int = 0
    # It stands under `if __name__ == "__main__":`.
    is_guarded: bool = False
    # In a program: it shares a name with graded code. The others are hurried when time is short.
    is_reached: bool = True
    # In a program: if it raises, the rest of its cell does not run.
    ends_cell: bool = False

    @classmethod
    def of(cls, node: ast.stmt, text: str) -> Self:
        facts = Facts(node, code := _compile(ast.Module([node], []), "exec"))
        return cls(node, text, code, frozenset(facts.binds), facts)

    def moved(self, label: str, lines: int) -> "Statement":
        """The same statement in the cell `label`, that many lines further down."""
        code, offset = _relocated(self.code, label, lines), self.offset + lines
        return Statement(
            self.node, self.text, code, self.binds, self.facts, offset, self.is_guarded
        )

    def recompiled(self, flags: int, *, shows_value: bool = False) -> Self:
        if shows_value:
            code = _compile(ast.Interactive([self.node]), "single", flags)
        else:
            code = _compile(ast.Module([self.node], []), "exec", flags)
        return replace(self, code=_relocated(code, self.label, self.offset))

    @property
    def label(self) -> str:
        """Its cell, such as "cell 4", or the path of its script."""
        return self.code.co_filename

    @property
    def line(self) -> int:
        return self.node.lineno + self.offset

    @property
    def shape(self) -> object:
        return self.facts.shape

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_function_or_class(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)

    @property
    def is_definition(self) -> bool:
        """Whether it is a `def`, a `class` or an import."""
        return self.is_function_or_class or self.is_import


@dataclass(frozen=True, kw_only=True)
class Broken:
    """A stretch of code that is not valid Python."""

    label: str = ""
    line: int
    text: str
    message: str
    # The names that it seems meant to define.
    binds: frozenset[str]

    def moved(self, label: str, lines: int) -> Self:
        return replace(self, label=label, line=self.line + lines)


def _compile(tree: ast.Module | ast.Interactive, mode: str, flags: int = 0) -> CodeType:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(tree, "", mode, flags, dont_inherit=True, optimize=0)
    return code


def _relocated(code: CodeType, label: str, lines: int) -> CodeType:
    constants = tuple(
        _relocated(constant, label, lines) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    )
    first = max(code.co_firstlineno + lines, 1)
    return code.replace(co_filename=label, co_firstlineno=first, co_consts=constants)


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def meant_names(text: str) -> frozenset[str]:
    """The names that text which does not run seems meant to define."""
    return frozenset("".join(groups) for groups in _MEANT_NAME.findall(text))
