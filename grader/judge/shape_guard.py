"""Tells a student's misshapen reply from a fault of the test that tripped over it.

The test runs again, and whatever it does with student code is done with the reference too. It gets
each reply in the types and shapes of the reference's, or the check fails.
"""

from typing import Any

from grader.judge.comparison import describe, shaped
from grader.judge.failures import MismatchError
from grader.judge.reference import identify
from grader.sandbox import OBJECT_OPERATIONS, Handle


class ShapeGuard:
    def __init__(self) -> None:
        # The reference's object for each of the student's. The handle is kept for its id.
        self._twins: dict[int, tuple[Handle, Any]] = {}

    def conform(self, value: Any, expected: Any, what: str) -> Any:
        # Where the reference returns nothing, a test has no use for the result.
        if expected is None:
            return value
        if identify(expected)[1]:
            return shaped(value, expected, what=what)
        if isinstance(value, Handle):
            self._twins[id(value)] = value, expected
        elif not isinstance(expected, list | tuple | dict):
            kind = "a function" if callable(expected) else "an object"
            kind = "a class" if isinstance(expected, type) else kind
            brief = f"{what[:1].upper()}{what[1:]} should be {kind}."
            raise MismatchError(brief, f"It is {describe(value)}.")
        return value

    def follow(
        self,
        operation: str,
        handle: Any,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        value: Any,
        what: str,
    ) -> Any:
        """`value`, which the operation gave on the student's side, held against the reference's."""
        if not isinstance(handle, Handle) or id(handle) not in self._twins:
            return value
        operands = [self._twins.get(id(item), (None, item))[1] for item in (handle, *args)]
        try:
            expected = OBJECT_OPERATIONS[operation](*operands, **kwargs)
        except Exception:
            # The student's object may have more than the reference's has.
            return value
        return self.conform(value, expected, what)
