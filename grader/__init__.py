"""An auto-grader for numerical and machine-learning courses.

Names are imported when first used, so that the command line starts quickly.
"""

import importlib

__version__ = "0.1.0"

_HOMES = {
    "grader.judge.marks": "check mistake alternative",
    "grader.judge.comparison": "expect shaped",
    "grader.judge.assertions": "fail credit keeps_arguments printed vectorized one_of choice curves",
    "grader.student": "check_work",
    "grader.api": "grade_class grade_submissions read_results read_history Run",
    "grader.assignment": "load_assignment Assignment",
    "grader.errors": "GraderError",
    "grader.result": "ClassResult SubmissionResult ExerciseResult CheckResult Status Outcome",
    "grader.sandbox": "Confinement",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOME_OF[name]), name)
