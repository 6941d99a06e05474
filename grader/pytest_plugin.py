"""Lets plain `pytest` run checks: on the reference in a course, on the student's work in a handout.

pytest loads this module in every project, so the rest is imported only once a check is found.
"""

from pathlib import Path

import pytest


def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> pytest.Module | None:
    if not (module_path.parent / "assignment.toml").is_file():
        return None
    from grader.student.plain_pytest import CheckFile

    return CheckFile.from_parent(parent, path=module_path)
