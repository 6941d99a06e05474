"""The four fixtures of a check. This module is a pytest plugin."""

import copy
from collections.abc import Callable
from typing import Any

import pytest

from grader.judge import patching
from grader.judge.check_run import CheckRun, current_run
from grader.judge.comparison import expect
from grader.sandbox import can_be_changed, copy_of, is_callback, with_copied_objects


class _Side:
    _check_run: CheckRun

    def __init__(self, check_run: CheckRun) -> None:
        vars(self)["_check_run"] = check_run
        if check_run.reference and type(check_run.reference.module) is not patching.PatchableModule:
            check_run.reference.module.__class__ = patching.PatchableModule

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._get(name)

    def _get(self, name: str) -> Any:
        raise NotImplementedError


class Student(_Side):
    def _get(self, name: str) -> Any:
        return self._check_run.read(name)

    def __setattr__(self, name: str, value: Any) -> None:
        patching.assign(self._check_run, name, value)

    def __delattr__(self, name: str) -> None:
        patching.delete(self._check_run, name)


class Trusted(_Side):
    def _get(self, name: str) -> Any:
        check_run = self._check_run
        if check_run.reference is None:
            raise LookupError("Public tests have no reference to compare with.")
        value = check_run.reference.lookup(name)
        if isinstance(value, type):
            return value
        if not is_callback(value):
            return copy.deepcopy(value)
        return lambda *args, **kwargs: check_run.expected(name, args, kwargs)


class Compare(_Side):
    def __init__(self, check_run: CheckRun, **tolerances: Any) -> None:
        super().__init__(check_run)
        self._tolerances = tolerances

    def __call__(self, **tolerances: float) -> "Compare":
        return Compare(self._check_run, **tolerances)

    def _get(self, name: str) -> Any:
        def both(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            # Both sides must start from the same generators, parameters and objects.
            is_copied = self._check_run.is_in_place or can_be_changed((args, kwargs))
            twins = copy_of((args, kwargs)) if is_copied else (args, kwargs)
            if is_copied and not self._check_run.is_in_place:
                # Or student code could rig a model, which the reference gets in the next call.
                args, kwargs = with_copied_objects((args, kwargs))
            actual = self._check_run.function(name)(*args, **kwargs)
            expected = self._check_run.expected(name, *twins)
            return expect(actual, expected, **self._tolerances)

        return lambda *args, **kwargs: self._check_run.with_public_generators(both, args, kwargs)


MAKERS: dict[str, Callable[[CheckRun], Any]] = {
    "student": Student,
    "reference": Trusted,
    "compare": Compare,
    "rng": lambda check_run: check_run.rng,
}


@pytest.fixture(name="student")
def student_fixture() -> Any:
    """The student's functions, classes and variables. They run in the sandbox."""
    return MAKERS["student"](current_run())


@pytest.fixture(name="reference")
def reference_fixture() -> Any:
    """The reference's functions, classes and variables."""
    return MAKERS["reference"](current_run())


@pytest.fixture(name="compare")
def compare_fixture() -> Any:
    """Calls a function on both sides, and compares the results."""
    return MAKERS["compare"](current_run())


@pytest.fixture(name="rng")
def rng_fixture() -> Any:
    """A numpy generator with a seed of this check's own."""
    return MAKERS["rng"](current_run())
