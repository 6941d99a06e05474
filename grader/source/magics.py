"""IPython's additions to Python. The Python inside them runs; the rest does not."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

_Statement = TypeVar("_Statement", bound=ast.stmt)

TIMERS = frozenset({"time", "capture", "prun"})
WRITERS = frozenset({"writefile", "file"})
PYLAB = "import numpy, numpy as np, matplotlib.pyplot as plt; from numpy import *"

CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)\n?")
_MARGIN = re.compile(r"(?:[ \t]*+(?:#.*|%%.*)?\n)*+([ \t]*)")
_PROMPT = re.compile(r"(\s*+)(?:>>> |In \[\d+\]: )")
MAGIC_LINE = re.compile(
    r"""(?P<indent>[ \t]*+)(?P<magic>
        (?P<inert>
            (?: ! | %(?!(?:time|prun|run|pylab)\b)[%A-Za-z] | \? | [\w.]++\?\??[ \t]*$
              | (?:pip3?|conda)[ ]+(?:install|uninstall|list)\b | (?:cd|ls|mkdir)[ ]+[\w/~]
            )
        )?
        (?(inert)|(?:[\w, ]++=[ \t]*)?[%!][A-Za-z!])
        (?:\\\n|.)*
    )\n?""",
    re.VERBOSE | re.MULTILINE,
)
_MAX_MAGIC_CHARACTERS = 10_000
_COLAB_CELL = re.compile(
    r"^(# Commented out IPython magic to ensure Python compatibility\.\n"
    r"# %%(?:time|capture|prun)\b.*\n)((?:#.*\n?)+)",
    re.MULTILINE,
)
_COLAB_LINE = re.compile(r"^# ([ \t]*%time )", re.MULTILINE)


@dataclass(frozen=True)
class Magic:
    name: str
    argument: str = ""
    body: str = ""

    @property
    def python(self) -> str:
        if self.name == "pylab":
            return PYLAB
        return (self.body or self.argument) if self.name in TIMERS else ""


def as_typed(cell: str) -> str:
    """A cell without the margin and the prompts that pasting brings along, as IPython reads it."""
    if (margin := _MARGIN.match(cell)) and margin[1]:
        cell = "\n".join(line.removeprefix(margin[1]) for line in cell.split("\n"))
    if prompt := _PROMPT.match(cell):
        cell = prompt[1] + translate(cell.lstrip())
    return cell


def plain_line(line: re.Match[str]) -> str:
    """A match of `MAGIC_LINE` as Python, on as many lines."""
    # Nearly every notebook has a line that does nothing here, and the translator is slow to load.
    python = "pass" if line["inert"] else translate(line["magic"]).strip()
    return line["indent"] + python + "\n" * line[0].count("\n")


@lru_cache(maxsize=256)
def translate(text: str) -> str:
    """IPython's syntax as calls of `get_ipython()`, or the text itself if that fails."""
    if len(text) > _MAX_MAGIC_CHARACTERS:
        return text
    from nbconvert.filters.strings import ipython2python

    try:
        python: str = ipython2python(text)  # type: ignore[no-untyped-call]
    except Exception:  # It has no error of its own: whatever its tokenizer raises comes through.
        return text
    return python


def restore_colab(script: str) -> str:
    """Colab's export turns timed code into comments, definitions included."""
    if "# Commented out IPython magic" not in script:
        return script
    script = _COLAB_CELL.sub(lambda cell: cell[1] + re.sub(r"(?m)^# ?", "", cell[2]), script)
    return _COLAB_LINE.sub(r"\1", script)


def magic_call(node: ast.AST) -> Magic | None:
    """What a call such as `get_ipython().run_line_magic("time", "f()")` stands for."""
    match node:
        case ast.Expr(value):
            return magic_call(value)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            words = [str(word.value) for word in arguments if isinstance(word, ast.Constant)]
            if method == "magic" and words:
                words = words[0].lstrip("%").split(maxsplit=1)
            return Magic(*words[:3]) if "magic" in method and words else Magic("system")
    return None


class InlineMagics(ast.NodeTransformer):
    """Puts the Python that a magic holds in its place, inside functions and loops."""

    def __init__(self, parse: Callable[[str], list[ast.stmt]]) -> None:
        self.parse = parse

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        if (magic := magic_call(node)) is None:
            return self.generic_visit(node)
        return [moved(inner, node.lineno) for inner in self.parse(magic.python) or [ast.Pass()]]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if (magic := magic_call(node)) is None:
            return self.generic_visit(node)
        match self.parse(magic.python):
            case [ast.Expr() as inner]:
                return moved(inner, node.lineno).value
        return ast.copy_location(ast.Constant(None), node)


def moved(statement: _Statement, line: int) -> _Statement:
    """The statement with all of its parts on one line."""
    for node in ast.walk(statement):
        if "lineno" in node._attributes:
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statement
