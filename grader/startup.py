"""Keeps the current folder, which may be a student's, off the command's import path.

This runs before any other import, and so uses only modules that Python starts with. What
`python -m` imports even earlier is taken care of by `grader.pth`.
"""

import os
import sys


def leave_current_folder() -> None:
    """Only for the command: a program that imports `grader` keeps its own path."""
    program = sys.argv[0] if sys.argv else ""
    is_module = program == "-m" and sys.orig_argv[-len(sys.argv)] in ("grader", "-mgrader")
    if not is_module and os.path.basename(program) not in ("grade", "grade.exe"):
        return
    try:
        here = os.getcwd()
    except FileNotFoundError:
        return
    if is_module and not sys.flags.safe_path:
        del sys.path[0]
    # `PYTHONPATH=$PYTHONPATH:lib` leaves an empty entry, which stands for the current folder.
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if "" in entries and len(entries) > 1:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, entries))
        wanted = [os.path.dirname(os.path.dirname(__file__)), *filter(None, entries)]
        if here in sys.path and here not in map(os.path.abspath, wanted):
            sys.path.remove(here)
