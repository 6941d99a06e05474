"""What an assignment asks of a submission, and the code that is run in answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    name: str
    # Every name that students fill in or that a check reads.
    names: frozenset[str]
    exercises: tuple[str, ...] = ()
    # Exercises that the stub has as the reference does, since the author marked no solution.
    unmarked: frozenset[str] = frozenset()
    # The files with blanks in them, and all else that is handed out, by their paths there.
    stub: Mapping[str, bytes] = field(default_factory=dict)
    given: Mapping[str, bytes] = field(default_factory=dict)
    # For a graded name, the others under which it counts.
    second_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    runs_whole: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Statement:
    # Compiled with the label of its cell as the file name, and that cell's line numbers.
    code: CodeType
    line: int
    text: str
    # The top-level names that it may bind.
    binds: frozenset[str]
    # A plain `def`, `class` or import.
    is_definition: bool
    # It shares a name with graded code. Others may matter too, but are hurried when time is short.
    is_reached: bool = True


@dataclass(frozen=True, kw_only=True)
class Broken:
    """A stretch of code that is not valid Python."""

    label: str
    line: int
    text: str
    message: str
    # The names that it seems meant to define.
    binds: frozenset[str]


class Definition(NamedTuple):
    path: str
    # The path, with the cell or the line.
    place: str
    text: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Program:
    """What one process runs. Paths are those inside the submission."""

    path: str
    is_notebook: bool
    statements: tuple[Statement, ...]
    # What an import of each own module runs, if the file still holds what `files` has for it.
    modules: Mapping[str, tuple[Statement, ...]]
    broken: tuple[Broken, ...]
    # Each cell's text by its label: "cell 4" in a notebook, the path for a script.
    sources: Mapping[str, str]
    # False if only the definitions of the self-contained names run.
    is_whole: bool
    # The graded names that it gives the value that the student saw.
    covers: frozenset[str]
    # For each graded name, all the top-level names that its code leads to.
    reaches: Mapping[str, frozenset[str]]
    # The graded names that are read under another name.
    spelling: Mapping[str, str]
    # Exercises that are still as the handout has them.
    untouched: frozenset[str]
    # For a graded name without an answer: a sentence that says where one seems to be.
    misplaced: Mapping[str, str]
    # The packages that the statements may import.
    imports: frozenset[str]
    needs_ipython: bool
    files: Mapping[str, bytes]
    # The handed-out file that lies at each path.
    links: Mapping[str, str]
    # The working folder, and further folders in which imports are looked for last.
    home: str
    import_folders: tuple[str, ...]
