"""A submission's own module in a form that Python can import."""

import warnings

from grader.source.compiling import compile_statement
from grader.source.model import Broken
from grader.source.parsing import first_line
from grader.source.script import Script


def importable(module: Script, data: bytes) -> bytes:
    """The module itself if it is sound, and else its sound statements on their own lines."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, module.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _sound_part(module).encode()
    return data


def _sound_part(module: Script) -> str:
    lines: list[str] = []
    for placed in module.statements:
        node, text = placed.unit.node, placed.unit.text
        # What is indented stood under the guard for `__main__`, which an import never passes.
        if text[:1].isspace() or isinstance(compile_statement(placed, frozenset(), 0), Broken):
            continue
        first = first_line(node) + placed.offset
        if first > len(lines):
            lines += [""] * (first - 1 - len(lines)) + text.split("\n")
    return "\n".join(lines) + "\n"
