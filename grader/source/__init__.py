"""Reads a submission's code. It parses and compiles, and never runs any of it."""

from grader.source.cells import Cell, read_cells
from grader.source.model import Broken, Program, Statement

__all__ = ["Broken", "Cell", "Program", "Statement", "read_cells"]
