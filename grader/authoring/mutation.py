"""Grades the automatic changes, to show which ones the tests let through."""

from collections.abc import Callable, Iterator, Sequence

import msgspec
import tomli_w
from msgspec import Struct

from grader.assignment import Assignment
from grader.assignment.course import EQUIVALENTS
from grader.assignment.settings import TomlFile
from grader.authoring.changes import Change, find_changes
from grader.authoring.finding import Finding, Progress, why_withheld
from grader.errors import GraderError
from grader.result import Status, SubmissionResult
from grader.run import Graders, Work

# Many changes make a loop endless. The whole limit is used only if the reference needs it.
_SHORT_CPU_SECONDS = 0.5


class Equivalent(Struct, frozen=True, forbid_unknown_fields=True):
    """The author's word that a change leaves the solution right."""

    exercise: str
    before: str
    after: str
    reason: str


class _EquivalentsFile(Struct, forbid_unknown_fields=True):
    change: tuple[Equivalent, ...] = ()


def read_equivalents(assignment: Assignment) -> tuple[Equivalent, ...]:
    path = assignment.folder / EQUIVALENTS
    try:
        values = TomlFile(path).values if path.exists() else {}
        entries = msgspec.convert(values, _EquivalentsFile).change
    except msgspec.ValidationError as error:
        raise GraderError(f"{path}: {error}.") from error
    for entry in entries:
        if not entry.reason.strip():
            raise GraderError(f"{path}: give a reason why `{entry.after}` is still right.")
    return entries


def try_changes(
    assignment: Assignment,
    declared: Sequence[Equivalent],
    start_graders: Callable[[Assignment], Graders],
    advance: Progress,
) -> Finding:
    changes = list(find_changes(assignment))
    survived: list[int] = []
    broke: dict[int, str] = {}
    for done, result in enumerate(_grade(assignment, changes, start_graders), 1):
        if result.status is not Status.GRADED:
            broke[int(result.student)] = why_withheld(result)
        elif result.score == result.max_score:
            survived.append(int(result.student))
        advance(done, len(changes))

    survivors = [changes[index] for index in sorted(survived)]
    excused, surviving = set(map(_key, declared)), set(map(_key, survivors))
    holes = [change for change in survivors if _key(change) not in excused]
    problems = (
        *map(_describe, holes),
        *(
            f"{changes[index].place}: `{changes[index].after}` gets no grade: {problem}"
            for index, problem in sorted(broke.items())
        ),
        *(
            f"{EQUIVALENTS}: remove the entry for `{entry.after}` in {entry.exercise}. "
            "That change is caught, or no longer made."
            for entry in declared
            if _key(entry) not in surviving
        ),
    )
    caught = len(changes) - len(survivors) - len(broke)
    share = 1000 * caught // len(changes) / 10 if changes else 100
    return Finding(
        f"The checks catch {caught} of {len(changes)} automatic changes ({share:g}%); "
        f"{len(survivors) - len(holes)} declared equivalent",
        problems,
    )


def _grade(
    assignment: Assignment,
    changes: Sequence[Change],
    start_graders: Callable[[Assignment], Graders],
) -> Iterator[SubmissionResult]:
    def work(name: str, files: dict[str, bytes]) -> Work:
        return Work(student=name, files=files, feedback=False, stop_early=True)

    for limit in (min(_SHORT_CPU_SECONDS, assignment.cpu_seconds), assignment.cpu_seconds):
        with start_graders(msgspec.structs.replace(assignment, cpu_seconds=limit)) as graders:
            # A limit that stops the reference too would seem to catch everything.
            [control] = graders.grade([work("control", dict(assignment.solution))])
            if limit == assignment.cpu_seconds or control.score == control.max_score:
                yield from graders.grade(work(str(i), c.files) for i, c in enumerate(changes))
                return


def _key(change: Change | Equivalent) -> tuple[str, str, str]:
    return change.exercise, "".join(change.before.split()), "".join(change.after.split())


def _describe(change: Change) -> str:
    entry = Equivalent(change.exercise, change.before, change.after, reason="")
    return (
        f"# {change.place} survives. Add a check, or a reason in {EQUIVALENTS}:\n"
        f"[[change]]\n{tomli_w.dumps(msgspec.to_builtins(entry))}"
    )
