"""Reads a submission's code. It parses and compiles, and never runs any of it."""

from grader.source.cells import Cell, read_cells
from grader.source.definitions import definition_source, earlier_versions
from grader.source.finding import find_programs
from grader.source.model import Broken, Program, Statement
from grader.source.program import read_program

__all__ = [
    "Broken",
    "Cell",
    "Program",
    "Statement",
    "definition_source",
    "earlier_versions",
    "find_programs",
    "read_cells",
    "read_program",
]
