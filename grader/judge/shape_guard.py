"""Tells a student's misshapen reply from a fault of the test that tripped over it.

The test runs again, and whatever it does with student code is done with the reference too. It gets
each reply in the types and shapes of the reference's, or the check fails. Only then do the
operators of a student's object work, since it is known not to stand where a number is due.
"""

from typing import Any

from grader.judge.comparison import describe, shaped
from grader.judge.failures import MismatchError
from grader.judge.reference import identify
from grader.sandbox import OBJECT_OPERATIONS, Handle
from grader.text import as_opening

# What these give may differ in form between two right solutions.
_DESCRIBING = frozenset({"repr", "format", "dir", "parameters", "type", "isinstance", "issubclass"})


class ShapeGuard:
    def __init__(self) -> None:
        # The reference's object for each of the student's. The handle is kept for its id.
        self._twins: dict[int, tuple[Handle, Any]] = {}

    def has_twin(self, handle: Handle) -> bool:
        return id(handle) in self._twins

    def conform(self, value: Any, expected: Any, what: str) -> Any:
        # Where the reference returns nothing, a test has no use for the result.
        if expected is None:
            return value
        if identify(expected)[1]:
            return shaped(value, expected, what=what)
        if isinstance(value, Handle):
            self._twins[id(value)] = value, expected
        elif isinstance(expected, list | tuple | dict):
            self._pair(value, expected)
        else:
            kind = "a function" if callable(expected) else "an object"
            kind = "a class" if isinstance(expected, type) else kind
            brief = f"{as_opening(what)} should be {kind}."
            raise MismatchError(brief, f"It is {describe(value)}.")
        return value

    def _pair(self, value: Any, expected: Any) -> None:
        """Finds the twins of the handles in a container."""
        if isinstance(value, Handle) and not identify(expected)[1]:
            self._twins[id(value)] = value, expected
        elif isinstance(value, dict) and isinstance(expected, dict):
            for key in expected.keys() & value.keys():
                self._pair(value[key], expected[key])
        elif isinstance(value, list | tuple) and isinstance(expected, list | tuple):
            for item, twin in zip(value, expected, strict=False):
                self._pair(item, twin)

    def follow(
        self,
        operation: str,
        operands: tuple[Any, ...],
        kwargs: dict[str, Any],
        value: Any,
        what: str,
    ) -> Any:
        """`value`, which the operation gave on the student's side, held against the reference's."""
        if operation in _DESCRIBING or not any(id(one) in self._twins for one in operands[:2]):
            return value
        twins = [self._twins.get(id(one), (None, one))[1] for one in operands]
        try:
            expected = OBJECT_OPERATIONS[operation](*twins, **kwargs)
        except Exception:
            # The student's object may have more than the reference's has.
            return value
        return self.conform(value, expected, what)
