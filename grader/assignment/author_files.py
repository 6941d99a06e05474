"""Reading an author's files, with errors that say where to look and what to try."""

import ast
import difflib
from collections.abc import Callable, Iterable
from pathlib import Path

from grader.errors import GraderError
from grader.text import decode_text


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path))


def parse(code: str | bytes, place: Callable[[int], str]) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise GraderError(f"{place(error.lineno or 1)}: {error.msg}.") from error
    except ValueError as error:
        raise GraderError(f"{place(1)}: {error}. Save the file as UTF-8.") from error


def parse_file(path: Path) -> ast.Module:
    return parse(read_bytes(path), lambda line: f"{path}, line {line}")


def nodes_of(code: bytes) -> list[ast.AST]:
    """Empty for broken code, which an author may hand out on purpose."""
    try:
        return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):
        return []


def imported_packages(nodes: Iterable[ast.AST]) -> set[str]:
    modules = []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def closest(word: str, known: Iterable[str]) -> str | None:
    by_folded = {name.casefold(): name for name in sorted(known)}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence with the likely fix for a word that is not among the known ones."""
    choices = sorted(known)
    if match := closest(word, choices):
        return f"Did you mean {match!r}?"
    return f"The choices are: {', '.join(choices)}." if choices else "There are none."
