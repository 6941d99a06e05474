"""Otter's markers inside a cell: solutions, prompts, ignored lines and a test's settings."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from grader.assignment.imported.stored import StoredCell

_DROPPED_LINE = re.compile(r"# (?:SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
# More lenient than Otter, since a marker that we miss hands out the solution.
_BEGIN = re.compile(r"(\s*)#+\s*(?i:begin\ssolution)(?:( NO PROMPT)|\W*$)|(\s*)# BEGIN SOLUTION")
_END = re.compile(r"#+\s*END\sSOLUTION\W*$|^\s*#+\s*(?i:end\ssolution)\W*$")
_SOLUTION_LINE = re.compile(r"#\s*SOLUTION")
_IGNORED = re.compile(
    r"(?ms)^[ \t]*# *BEGIN *IGNORE.*?# END IGNORE[ \t]*$\n?|^[^\n]*# IGNORE *$\n?"
)
_TEST_CONFIG = re.compile(
    r'(?is)[^\n]*""[^\n]*BEGIN\s*TEST\s*CONFIG(.*?)\n""+;? *# *END\s*TEST[^\n]*'
)
_PREDICATES = {"all", "allclose", "any", "array_equal", "bool", "equals", "isclose", "isinstance"}
_IGNORED_CELL = re.compile(r"(?i)##?\s*ignore")
_FENCE = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")


def as_otter_reads(stored: Iterable[StoredCell]) -> list[StoredCell]:
    cells = (part for cell in stored for part in _unfenced(cell))
    return [cell for cell in cells if not _IGNORED_CELL.match(cell.text)]


def _unfenced(cell: StoredCell) -> Iterator[StoredCell]:
    """Colab has no raw cells, so a Markdown cell may hold them as fenced blocks."""
    parts = _FENCE.split(cell.text) if cell.type == "markdown" else [cell.text]
    if len(parts) == 1:
        yield cell
        return
    for index, part in enumerate(parts):
        if part.strip():
            yield replace(cell, type="raw" if index % 2 else "markdown", text=part.strip("\n"))


def without_ignored(text: str) -> str:
    return _IGNORED.sub("", text)


def without_solutions(text: str, cell: StoredCell) -> str:
    lines: list[str] = []
    is_open = False
    for line in text.split("\n"):
        if _END.search(line):
            if not is_open:
                raise cell.error("an `# END SOLUTION` has no `# BEGIN SOLUTION`.")
            is_open = False
        elif is_open or _DROPPED_LINE.search(line):
            continue
        elif begin := _BEGIN.match(line):
            is_open = True
            lines += [] if begin[2] else [f"{begin[1] or begin[3] or ''}..."]
        else:
            lines.append(_blanked(line) if _SOLUTION_LINE.search(line) else line)
    if is_open:
        raise cell.error("a `# BEGIN SOLUTION` is not closed by `# END SOLUTION`.")
    return "\n".join(lines)


def _blanked(line: str) -> str:
    """An assignment keeps its left side."""
    for sign in re.finditer(r"(?<![=!<>])=(?!=)", line):
        try:
            statements = ast.parse(f"{line[: sign.end()].strip()} 0").body
        except (SyntaxError, ValueError):
            continue
        if [type(one) for one in statements] in ([ast.Assign], [ast.AnnAssign]):
            return f"{line[: sign.end()]} ..."
    return f"{line[: len(line) - len(line.lstrip())]}..."


def split_test(cell: StoredCell) -> tuple[dict[str, Any], str]:
    """A test cell's settings, and its code."""
    if config := _TEST_CONFIG.match(cell.text.lstrip()):
        return read_yaml(config[1], cell), config.string[config.end() :].strip("\n")
    first, _, rest = cell.text.strip("\n").partition("\n")
    if re.match(r"(?i)\s*#.*\bhidden\b", first):
        return {"hidden": True}, rest
    return {}, cell.text.strip("\n")


def is_outdated(output: str, test: Sequence[ast.stmt]) -> bool:
    """Whether a test ends in a condition, and its saved output is none that a condition shows."""
    last = test[-1] if test else None
    is_condition = isinstance(last, ast.Expr) and _is_condition(last.value)
    return is_condition and not re.search("True|False", output)


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return all(map(_is_condition, values))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in _PREDICATES
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return True
    return False


def read_yaml(text: str, cell: StoredCell) -> dict[str, Any]:
    # Students have no PyYAML, and need none: their handout is read from its settings.
    import yaml

    try:
        values = yaml.safe_load(text) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise cell.error(
            f"its settings are not valid YAML: {' '.join(str(error).split())}"
        ) from None
    if not isinstance(values, dict):
        raise cell.error("its settings must be lines such as `name: q1`.")
    return values
