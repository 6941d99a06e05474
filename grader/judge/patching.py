"""Lets a check replace or delete a name of the student's, until the check ends."""

from types import ModuleType
from typing import Any

from grader.judge.check_run import CheckRun, current_run, is_running


def assign(check_run: CheckRun, name: str, value: Any) -> None:
    check_run.operate("assign", _patched(check_run, name), value)
    check_run.deleted.discard(name)


def delete(check_run: CheckRun, name: str) -> None:
    check_run.operate("delete", _patched(check_run, name))
    check_run.deleted.add(name)


def _patched(check_run: CheckRun, name: str) -> str:
    """The name as the student has spelled it."""
    check_run.has_patched = True
    # The reference's results were worked out without the patch.
    check_run.cache = None
    check_run.loaded.forget(name)
    return check_run.loaded.program.spelling.get(name, name)


class PatchableModule(ModuleType):
    """The reference's module, so that `mock.patch("demo.f")` patches the student's `f` as well."""

    def __setattr__(self, name: str, value: Any) -> None:
        if is_running():
            check_run = current_run()
            if name not in check_run.unpatched:
                own = check_run.operate("lookup", _patched(check_run, name))
                check_run.unpatched[name] = vars(self).get(name), own
            original, own = check_run.unpatched[name]
            # Undoing the patch must give the student their own function back, not the reference's.
            vars(self)[name] = value
            if value is not original:
                assign(check_run, name, value)
            elif isinstance(own, tuple) and own:
                assign(check_run, name, own[0])
        vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        if is_running():
            delete(current_run(), name)
