"""Statements as code objects that carry their cell's label and line numbers."""

import __future__

import ast
import warnings
from collections.abc import Iterable
from types import CodeType
from weakref import WeakKeyDictionary

from grader.source.model import Broken, Statement
from grader.source.script import Placed
from grader.source.units import Unit

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom

_compiled: WeakKeyDictionary[Unit, dict[int, CodeType]] = WeakKeyDictionary()


def future_flags(statements: Iterable[Placed]) -> int:
    wanted = any("__future__.annotations" in one.unit.facts.now.imports for one in statements)
    # Python 3 has made every other feature the rule.
    return __future__.annotations.compiler_flag if wanted else 0


def compile_statement(placed: Placed, binds: frozenset[str], flags: int) -> Statement | Broken:
    unit = placed.unit
    line = unit.node.lineno
    try:
        code = _relocate(_compile(unit, flags), placed.label, placed.offset)
    except SyntaxError as error:
        line, message = error.lineno or line, error.msg
    except (RecursionError, MemoryError, ValueError):
        message = "the code is nested too deeply"
    else:
        return Statement(
            code=code,
            line=line + placed.offset,
            text=unit.text,
            binds=binds,
            is_definition=isinstance(unit.node, _DEFINITIONS),
        )
    line += placed.offset
    return Broken(label=placed.label, line=line, text=unit.text, message=message, binds=binds)


def _compile(unit: Unit, flags: int) -> CodeType:
    known = _compiled.setdefault(unit, {})
    if flags not in known:
        with warnings.catch_warnings(action="ignore"):
            module = ast.Module([unit.node], [])
            known[flags] = compile(module, "", "exec", flags, dont_inherit=True, optimize=0)
    return known[flags]


def _relocate(code: CodeType, label: str, offset: int) -> CodeType:
    constants = tuple(
        _relocate(constant, label, offset) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    )
    first = max(code.co_firstlineno + offset, 1)
    return code.replace(co_filename=label, co_firstlineno=first, co_consts=constants)
