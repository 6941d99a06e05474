"""A cell's text as top-level statements, with each syntax error kept to its own stretch."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from grader.source import magics
from grader.source.cells import CELL_MARKER
from grader.source.lines import (
    NO_CODE,
    lines_before_stray_indent,
    next_start,
    physical_end,
    statement_lines,
)
from grader.source.magics import Magic
from grader.source.units import Fault, Piece, Unit, compile_node, first_line, meant_names

# Handouts' cells recur throughout a class. Long texts do not, and their trees are large.
_CACHED_CHARACTERS = 4_000
_CACHED_CELLS = 256
# Recovery reads a line again when an open bracket or string had swallowed it.
_MAX_READINGS = 50
_MAX_NESTED_MAGICS = 5

_MAIN_GUARD = re.compile(r"if\W+__name__ *== *.__main__.\W*?:.*\n")


def parse_cell(text: str) -> tuple[Piece, ...]:
    return (_parse_cell_cached if len(text) <= _CACHED_CHARACTERS else _parse_cell)(text)


def parse_script(text: str) -> tuple[Piece, ...]:
    text = magics.restore_export(text)
    # Cell by cell, so that the handout's own are found in the cache.
    starts = [0, *(marker.start() for marker in CELL_MARKER.finditer(text))]
    pieces: list[Piece] = []
    offset = 0
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        cell = _plain(text[start:end])
        if isinstance(cell, SyntaxError):
            return _parse_python(text)
        pieces += _shifted(cell, offset)
        offset += text.count("\n", start, end)
    return tuple(pieces)


def _parse_cell(text: str) -> tuple[Piece, ...]:
    if header := magics.CELL_MAGIC.match(text):
        magic = Magic(header[1], header[2].strip(), text[header.end() :].removesuffix("\n") + "\n")
        if not magic.python:
            return _parse_python(magic.call)
    return _parse_python(magics.as_typed(text))


_parse_cell_cached = lru_cache(maxsize=_CACHED_CELLS)(_parse_cell)


def _parse_python(text: str, depth: int = 0) -> tuple[Piece, ...]:
    pieces = _plain(text, depth)
    return tuple(_recover(text, depth)) if isinstance(pieces, SyntaxError) else pieces


def _shifted(pieces: tuple[Piece, ...], lines: int) -> list[Piece]:
    return [Piece(piece.content, piece.offset + lines) for piece in pieces]


def _plain(text: str, depth: int = 0) -> tuple[Piece, ...] | SyntaxError:
    return (_read_plain_cached if len(text) <= _CACHED_CHARACTERS else _read_plain)(text, depth)


def _read_plain(text: str, depth: int) -> tuple[Piece, ...] | SyntaxError:
    try:
        return tuple(_pieces(_tree(text), text.split("\n"), depth))
    except SyntaxError as error:
        return error.with_traceback(None)
    except ValueError as error:
        return SyntaxError(str(error))
    except (RecursionError, MemoryError):
        return SyntaxError("the code is nested too deeply")


_read_plain_cached = lru_cache(maxsize=_CACHED_CELLS)(_read_plain)


def _tree(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text).body


def _pieces(body: list[ast.stmt], lines: list[str], depth: int) -> Iterator[Piece]:
    for node in body:
        first = first_line(node)
        text = "\n".join(lines[first - 1 : node.end_lineno])
        magic = magics.magic_call(node) if "get_ipython" in text else None
        if isinstance(node, ast.If) and _is_main_guard(node.test) and not node.orelse:
            yield from _guarded(_pieces(node.body, lines, depth))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield _piece(type(node)(**{**vars(node), "names": [alias]}), text)
        elif magic and magic.python and depth < _MAX_NESTED_MAGICS:
            # What an exported cell magic holds is counted from the magic's own line.
            yield from _shifted(_parse_python(magic.python, depth + 1), first - 1)
        elif not (isinstance(node, ast.Pass) or (magic and magic.call == "pass")):
            yield _piece(node, text)


def _piece(node: ast.stmt, text: str) -> Piece:
    """Some errors, such as a `return` outside a function, only the compiler sees."""
    first = first_line(node)
    try:
        return Piece(Unit(node, text, compile_node(node)))
    except SyntaxError as error:
        line, message = (error.lineno or first) - first + 1, error.msg
    except (RecursionError, MemoryError, ValueError):
        line, message = 1, "the code is nested too deeply"
    return Piece(Fault(text=text, message=message, line=line, binds=meant_names(text)), first - 1)


def _guarded(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    return tuple(
        Piece(replace(piece.content, is_guarded=True), piece.offset)
        if isinstance(piece.content, Unit)
        else piece
        for piece in pieces
    )


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _recover(text: str, depth: int) -> Iterator[Piece]:
    start = offset = 0
    budget = _MAX_READINGS * len(text)
    while start < len(text):
        if NO_CODE.match(text, start):
            end = physical_end(text, start)
        else:
            # Past the budget, a statement may no longer reach over a line that looks like a start.
            limit = len(text) if budget > 0 else next_start(text, start, len(text))
            lines, ends = statement_lines(text, start, limit)
            budget -= ends[-1] - start
            pieces, end = _read_statement(text, start, lines, ends, depth)
            yield from _shifted(pieces, offset)
        offset += text.count("\n", start, end)
        start = end


def _read_statement(
    text: str, start: int, lines: list[str], ends: list[int], depth: int
) -> tuple[tuple[Piece, ...], int]:
    """The statement's pieces, and where to read on."""
    python = "".join(lines)
    error = _plain(python, depth)
    if not isinstance(error, SyntaxError):
        return error, ends[-1]
    if depth == 0 and _MAIN_GUARD.match(lines[0]):
        return _guarded(_parse_python("\n" + textwrap.dedent("".join(lines[1:])), 1)), ends[-1]
    if count := lines_before_stray_indent(lines):
        sound = _plain("".join(lines[:count]), depth)
        if not isinstance(sound, SyntaxError):
            return sound, ends[count - 1]
    end = next_start(text, start, ends[-1])
    stretch = text[start:end].rstrip()
    line = min(error.lineno or 1, stretch.count("\n") + 1)
    # The line numbers inside a message count from the statement, and would mislead.
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return (
        Piece(Fault(text=stretch, message=message, line=line, binds=meant_names(stretch))),
    ), end
