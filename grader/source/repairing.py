"""A submission's own module as grading imports it: without its faults and its demos.

Python gives up on a whole module at the first error, so these are taken out beforehand. Every
other line keeps its number.
"""

import re
import warnings
from collections.abc import Iterable

from grader.source.compiling import compile_statement
from grader.source.model import Broken
from grader.source.script import Placed, Script
from grader.source.units import first_line, last_line

_DECLARED_ENCODING = re.compile(r"[ \t\f]*#.*coding[:=]")


def remaining(module: Script, kept: Iterable[Placed]) -> list[Placed]:
    """The statements that are needed, or that cannot be taken out on their own."""
    lines = {line for placed in kept if placed.label == module.path for line in _lines(placed)}
    staying = [
        placed
        for placed in module.statements
        if _is_guarded(placed)
        or "__future__.annotations" in placed.unit.facts.now.imports
        or not lines.isdisjoint(_lines(placed))
    ]
    # After a semicolon, a statement would stay without what it needs.
    shares_a_line = any(
        one.unit.node.col_offset and not _is_guarded(one) for one in module.statements
    )
    is_separable = not (shares_a_line or "__all__" in module.bound or "/" in module.path)
    return staying if is_separable else module.statements


def importable(module: Script, data: bytes, statements: list[Placed]) -> bytes:
    """The module with only these of its statements."""
    if not _compiles(data):
        return _rebuilt(statements)
    if len(statements) == len(module.statements):
        return data
    gone = {line for placed in set(module.statements) - set(statements) for line in _lines(placed)}
    lines = enumerate(module.document.cells[0].text.split("\n"), start=1)
    text = "\n".join(
        "" if number in gone or (number <= 2 and _DECLARED_ENCODING.match(line)) else line
        for number, line in lines
    )
    return text.encode() if _compiles(text.encode()) else data


def _compiles(data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _rebuilt(statements: list[Placed]) -> bytes:
    lines: list[str] = []
    for placed in statements:
        if _is_guarded(placed) or isinstance(compile_statement(placed, frozenset(), 0), Broken):
            continue
        first = _lines(placed).start
        if first > len(lines):
            lines += [""] * (first - 1 - len(lines)) + placed.unit.text.split("\n")
    return "\n".join([*lines, ""]).encode()


def _lines(placed: Placed) -> range:
    node = placed.unit.node
    return range(first_line(node) + placed.offset, last_line(node) + placed.offset + 1)


def _is_guarded(placed: Placed) -> bool:
    """What is indented stands under the guard for `__main__`, which an import never passes."""
    return placed.unit.text[:1].isspace()
