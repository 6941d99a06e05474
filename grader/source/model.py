"""A script or notebook as top-level statements that can be run one by one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import CodeType

from grader.source.units import Unit


@dataclass(frozen=True, kw_only=True)
class Statement:
    # Compiled with the label of its cell as the file name, and that cell's line numbers.
    code: CodeType
    line: int
    text: str
    # The top-level names that it may bind.
    binds: frozenset[str]
    # A plain `def`, `class` or import.
    is_definition: bool


@dataclass(frozen=True, kw_only=True)
class Broken:
    """A stretch of code that is not valid Python."""

    label: str
    line: int
    text: str
    message: str
    # The names that it seems meant to define.
    binds: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Definition:
    """One place where a graded name is bound, or where broken code means to bind it."""

    text: str
    # What binds it in the graded file, and what it is bound to there or in a module.
    # Both are None for broken code, and a module that only checks import has no statement.
    statement: Statement | None
    unit: Unit | None


@dataclass(frozen=True, kw_only=True)
class Program:
    # The file's path inside the submission.
    path: str
    # Only those that a graded name may need, in order.
    statements: tuple[Statement, ...]
    broken: tuple[Broken, ...]
    # Each cell's text by its label: "cell 4" in a notebook, the file's name for a script.
    sources: Mapping[str, str]
    # For each graded name, the graded names that it may reach.
    reaches: Mapping[str, frozenset[str]]
    # The dotted names of the modules that the statements may import, at any depth.
    imports: frozenset[str]
    # What lies in its working folder, by relative path.
    files: Mapping[str, bytes]
    # For a graded name left blank or undefined: a sentence that says where its answer seems
    # to be, such as in a Markdown cell or under another spelling.
    misplaced: Mapping[str, str]
    # For each graded name, in the file's order.
    definitions: Mapping[str, tuple[Definition, ...]] = field(default_factory=dict)
    # Why other files with the assignment's name could not be read. They may hold better work.
    unread: tuple[str, ...] = ()
