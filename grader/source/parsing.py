"""A cell's text as top-level statements, with each syntax error kept to its own stretch."""

import ast
import copy
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from grader.source import magics
from grader.source.cells import CELL_MARKER
from grader.source.facts import Facts, gather
from grader.source.lines import logical_end, physical_end
from grader.source.magics import Magic

# Handouts' cells recur throughout a class. Long texts do not, and their trees are large.
_CACHED_CHARACTERS = 4_000
_CACHED_CELLS = 256
# Recovery reads a line again when an open bracket or string had swallowed it.
_MAX_READINGS = 50
_MAX_NESTED_MAGICS = 5

_NO_CODE = re.compile(r"[ \t\f]*+(?:#|\n|\Z)")
_CONTINUES = re.compile(r"[ \t]|(?:else|elif|except|finally)\b")
_FRESH_START = re.compile(
    r"^(?:(?:async +)?def |class |import |from [\w.]+ import |@\w|\w+ *=(?!=))", re.MULTILINE
)
_MAIN_GUARD = re.compile(r"if\W+__name__ *== *.__main__.\W*?:.*\n")
_MEANT_NAME = re.compile(
    r"^[ \t]*+(?:async +)?(?:[Dd]ef|class) +(\w+)|^(\w+) *(?::[^=\n]*)?=(?!=)"
    r"|^(?:from \S+ )?import (?:\S+ as )?(\w+)",
    re.MULTILINE,
)
_RETURN = re.compile(r"^[ \t]*+return\b", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Unit:
    """One valid statement. Submissions share it, so it knows nothing of where it stands."""

    node: ast.stmt
    text: str

    @cached_property
    def facts(self) -> Facts:
        return gather(self.node, size=len(self.text))

    @cached_property
    def shape(self) -> str:
        """Equal for statements that differ only in comments and layout."""
        try:
            return ast.dump(self.node)
        except (RecursionError, ValueError):
            return self.text


@dataclass(frozen=True, kw_only=True)
class Fault:
    text: str
    message: str
    # Counted from the start of `text`.
    line: int
    binds: frozenset[str]


@dataclass(frozen=True)
class Piece:
    content: Unit | Fault | Magic
    # What to add to the content's line numbers to get those of the cell.
    offset: int = 0


def parse_cell(text: str) -> tuple[Piece, ...]:
    return (_parse_cell_cached if len(text) <= _CACHED_CHARACTERS else _parse_cell)(text)


def parse_script(text: str) -> tuple[Piece, ...]:
    text = magics.restore_colab(text)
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


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def meant_names(text: str) -> frozenset[str]:
    """The names that text which does not run seems meant to define."""
    return frozenset("".join(groups) for groups in _MEANT_NAME.findall(text))


def _parse_cell(text: str) -> tuple[Piece, ...]:
    if (header := magics.CELL_MAGIC.match(text)) and header[1] not in magics.TIMERS:
        return (Piece(Magic(header[1], header[2].strip(), text[header.end() :])),)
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
        if isinstance(node, ast.If) and _is_main_guard(node.test) and not node.orelse:
            yield from _pieces(node.body, lines, depth)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = type(node)(**{**vars(node), "names": [alias]})
                yield Piece(Unit(single, text))
        elif isinstance(node, ast.Return):
            message = "'return' outside function"
            yield Piece(Fault(text=text, message=message, line=1, binds=frozenset()), first - 1)
        elif "get_ipython" not in text:
            if not isinstance(node, ast.Pass):
                yield Piece(Unit(node, text))
        elif magic := magics.magic_call(node):
            yield from _magic_pieces(magic, first, depth)
        else:
            yield Piece(Unit(magics.InlineMagics(_tree).visit(node), text))


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _magic_pieces(magic: Magic, line: int, depth: int) -> Iterator[Piece]:
    """What a magic holds. All of it stands on the magic's own line of the file."""
    if not magic.python or depth > _MAX_NESTED_MAGICS:
        yield Piece(magic, line - 1)
        return
    for piece in _parse_python(magic.python, depth + 1):
        content = piece.content
        if isinstance(content, Unit):
            content = Unit(magics.moved(copy.deepcopy(content.node), 1), content.text)
        elif isinstance(content, Fault):
            content = replace(content, line=1)
        yield Piece(content, line - 1)


def _recover(text: str, depth: int) -> Iterator[Piece]:
    start = offset = 0
    budget = _MAX_READINGS * len(text)
    while start < len(text):
        if _NO_CODE.match(text, start):
            end = physical_end(text, start)
        else:
            # Past the budget, a statement may no longer reach over a line that looks like a start.
            limit = len(text) if budget > 0 else _next_start(text, start, len(text))
            lines, ends = _statement_lines(text, start, limit)
            budget -= ends[-1] - start
            pieces, end = _read_statement(text, start, lines, ends, depth)
            yield from _shifted(pieces, offset)
        offset += text.count("\n", start, end)
        start = end


def _statement_lines(text: str, start: int, limit: int) -> tuple[list[str], list[int]]:
    """The logical lines of one top-level statement, as Python, and where each ends."""
    lines: list[str] = []
    ends: list[int] = []
    decorating = True
    while start < limit:
        has_code = not _NO_CODE.match(text, start)
        if has_code and not decorating and not _CONTINUES.match(text, start):
            break
        if has_code:
            decorating = text[start] == "@"
        magic = magics.MAGIC_LINE.match(text, start)
        end = magic.end() if magic else logical_end(text, start, limit)
        lines.append(magics.plain_line(magic) if magic else text[start:end])
        ends.append(start := end)
    while len(lines) > 1 and _NO_CODE.match(lines[-1]):
        del lines[-1], ends[-1]
    return lines, ends


def _read_statement(
    text: str, start: int, lines: list[str], ends: list[int], depth: int
) -> tuple[tuple[Piece, ...], int]:
    """The statement's pieces, and where to read on."""
    python = "".join(lines)
    error = _plain(python, depth)
    if not isinstance(error, SyntaxError):
        return error, ends[-1]
    if depth == 0 and _MAIN_GUARD.match(lines[0]):
        return _parse_python("\n" + textwrap.dedent("".join(lines[1:])), 1), ends[-1]
    if count := _lines_before_stray_indent(lines):
        sound = _plain("".join(lines[:count]), depth)
        if not isinstance(sound, SyntaxError):
            return sound, ends[count - 1]
    end = _next_start(text, start, ends[-1])
    stretch = text[start:end].rstrip()
    line = min(error.lineno or 1, stretch.count("\n") + 1)
    # The line numbers inside a message count from the statement, and would mislead.
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return (
        Piece(Fault(text=stretch, message=message, line=line, binds=meant_names(stretch))),
    ), end


def _next_start(text: str, start: int, end: int) -> int:
    while text.startswith("@", start):
        start = physical_end(text, start)
    found = _FRESH_START.search(text, physical_end(text, start), end)
    return found.start() if found else end


def _lines_before_stray_indent(lines: list[str]) -> int:
    """How many lines form a whole statement that wrongly indented ones merely follow."""
    code = [
        (number, len(line) - len(line.lstrip()))
        for number, line in enumerate(lines)
        if not _NO_CODE.match(line)
    ]
    if len(code) < 2:
        return 0
    if not re.match(r"(?:def|class|async|if|for|while|with|try|match)\b|@", lines[0]):
        return 1
    for (previous, _), (number, indent) in pairwise(code):
        if 0 < indent < code[1][1] and _RETURN.match(lines[previous]):
            return number
    return 0
