"""A script or notebook as top-level statements that can be run one by one."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import CodeType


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
