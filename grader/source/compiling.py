"""Statements as code objects that carry their cell's label and line numbers."""

import ast
from types import CodeType

from grader.source.model import Statement
from grader.source.script import Placed, Script
from grader.source.units import LAZY_ANNOTATIONS, compile_node


def compiled(
    script: Script, statements: list[Placed], reached: set[Placed], shows_values: bool = False
) -> tuple[Statement, ...]:
    is_lazy = "annotations" in script.binders and any(
        one.module == "__future__" for one in script.binders["annotations"][0].unit.facts.imports
    )
    last = {placed.label: placed for placed in statements if script.document.is_notebook}
    found = []
    for placed in statements:
        unit, code = placed.unit, placed.unit.code
        # IPython keeps the value of a cell's last line as `_`.
        shows = shows_values and last.get(placed.label) is placed
        shows = shows and isinstance(unit.node, ast.Expr) and not unit.text.rstrip().endswith(";")
        if is_lazy or shows:
            code = compile_node(unit.node, LAZY_ANNOTATIONS * is_lazy, shows_value=shows)
        statement = Statement(
            code=_relocated(code, placed.label, placed.offset),
            line=placed.line,
            text=unit.text,
            binds=frozenset(unit.facts.binds),
            is_definition=unit.is_definition or unit.is_import,
            is_reached=placed in reached,
        )
        found.append(statement)
    return tuple(found)


def _relocated(code: CodeType, label: str, offset: int) -> CodeType:
    constants = tuple(
        _relocated(constant, label, offset) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    )
    first = max(code.co_firstlineno + offset, 1)
    return code.replace(co_filename=label, co_firstlineno=first, co_consts=constants)
