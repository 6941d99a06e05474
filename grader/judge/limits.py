"""The caps that a student's code may have, read from that code, so that only it pays for them."""

import dis
from collections.abc import Collection, Iterable, Iterator
from types import CodeType

from grader.judge.check_run import current_run
from grader.judge.fixtures import Student
from grader.source import Program, nested

# The time limit was set for short runs, and right code may be slow.
_TIME_FACTOR = 5
# Each call of a stand-in is a round trip. At 15 times the limit, the test itself counts as endless.
_TIME_FACTOR_WITH_STAND_INS = 12
# Since Python 3.14, the numbers below 256 stand in the instructions and not among the constants.
_LOADS_SMALL = dis.opmap.get("LOAD_SMALL_INT")


def own_limits(student: Student, name: str, *, above: int, most: int) -> list[int]:
    """The whole numbers n with `above < n <= most` in the student's code for `name`, ascending.

    If there are any, the check gets more time, for a run that goes past them.
    """
    if not isinstance(student, Student):
        raise TypeError("Pass the fixture `student` first.")
    check_run = current_run()
    if name not in check_run.names:
        raise LookupError(f"{name} is not something that students write. Check its spelling.")
    loaded = check_run.loaded
    loaded.require(name)
    if name in loaded.stand_ins:
        return []
    codes = _own_code(loaded.program, name, check_run.names - {name})
    sizes = {abs(number) for code in codes for number in _numbers_of(code)}
    limits = sorted(int(size) for size in sizes if above < size <= most and size == int(size))
    if limits:
        factor = _TIME_FACTOR_WITH_STAND_INS if loaded.stand_ins else _TIME_FACTOR
        check_run.budget.cpu_seconds = factor * check_run.cpu_seconds
    return limits


def _own_code(program: Program, name: str, others: Collection[str]) -> list[CodeType]:
    """What the name leads to, short of other graded names: they answer for their own limits."""
    unseen = set(program.reaches[name]).difference(others, [name])
    groups = program.statements, *program.modules.values()
    statements = [statement for group in groups for statement in group]
    found: list[CodeType] = []
    wanted = {name, program.spelling.get(name, name)}
    while wanted:
        codes = [code for one in statements if one.binds & wanted for code in nested(one.code)]
        found += codes
        wanted = unseen.intersection(used for code in codes for used in code.co_names)
        unseen -= wanted
    return found


def _numbers_of(code: CodeType) -> Iterator[float]:
    yield from _numbers_in(code.co_consts)
    if _LOADS_SMALL is not None:
        steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)
        yield from (argument for operation, argument in steps if operation == _LOADS_SMALL)


def _numbers_in(constants: Iterable[object]) -> Iterator[float]:
    for constant in constants:
        if isinstance(constant, int | float) and not isinstance(constant, bool):
            yield constant
        elif isinstance(constant, tuple | frozenset):
            yield from _numbers_in(constant)
        elif isinstance(constant, slice):
            yield from _numbers_in((constant.start, constant.stop, constant.step))
