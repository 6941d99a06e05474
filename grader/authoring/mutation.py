"""Grades the automatic changes, to show which ones the tests let through."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec
import tomli_w
from msgspec import Struct

from grader.assignment import Assignment
from grader.assignment.course import EQUIVALENTS
from grader.assignment.settings import TomlFile
from grader.authoring.claims import Claim, Progress, why_withheld
from grader.authoring.mutants import Change, find_changes
from grader.authoring.own_submissions import Files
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
) -> Claim:
    changes = list(find_changes(assignment))
    with _quick_graders(assignment, start_graders) as graders:
        # Most changes are caught by their own exercise, which spares those before it.
        own = {
            index: replace(_work(index, change.files), alone=(change.exercise,))
            for index, change in enumerate(changes)
            if change.exercise in assignment.exercises
        }
        results = {i: r for i, r in _grade(graders, own, advance).items() if _has_loss(r)}
        rest = {i: _work(i, c.files) for i, c in enumerate(changes) if i not in results}
        results |= _grade(graders, rest, advance)
        survived = [index for index, result in results.items() if _is_full(result)]
        probes = {i: _work(i, probe) for i in survived if (probe := changes[i].probe)}
        idle = {i for i, result in _grade(graders, probes, advance).items() if _is_full(result)}
    broke = {i: why_withheld(r) for i, r in results.items() if r.status is not Status.GRADED}
    made = len(changes) - len(idle)

    survivors = [changes[index] for index in sorted(survived) if index not in idle]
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
    caught = made - len(survivors) - len(broke)
    share = 1000 * caught // made / 10 if made else 100
    return Claim(
        f"The checks catch {caught} of {made} automatic changes ({share:g}%); "
        f"{len(survivors) - len(holes)} declared equivalent",
        problems,
    )


@contextlib.contextmanager
def _quick_graders(
    assignment: Assignment, start_graders: Callable[[Assignment], Graders]
) -> Iterator[Graders]:
    for limit in (min(_SHORT_CPU_SECONDS, assignment.cpu_seconds), assignment.cpu_seconds):
        with start_graders(msgspec.structs.replace(assignment, cpu_seconds=limit)) as graders:
            # A limit that stops the reference too would seem to catch everything.
            [control] = graders.grade([_work(0, dict(assignment.solution))])
            if limit == assignment.cpu_seconds or _is_full(control):
                yield graders
                return


def _work(index: int, files: Files) -> Work:
    return Work(student=str(index), files=files, feedback=False, stop_early=True, only_last=True)


def _grade(
    graders: Graders, works: Mapping[int, Work], advance: Progress
) -> dict[int, SubmissionResult]:
    results = {}
    for result in graders.grade(works.values()):
        results[int(result.student)] = result
        advance(len(results), len(works))
    return results


def _has_loss(result: SubmissionResult) -> bool:
    return any(exercise.score != exercise.max_score for exercise in result.exercises)


def _is_full(result: SubmissionResult) -> bool:
    return result.status is Status.GRADED and result.score == result.max_score


def _key(change: Change | Equivalent) -> tuple[str, str, str]:
    return change.exercise, "".join(change.before.split()), "".join(change.after.split())


def _describe(change: Change) -> str:
    entry = Equivalent(change.exercise, change.before, change.after, reason="")
    return (
        f"# {change.place} survives. Add {change.remedy}, or a reason in {EQUIVALENTS}:\n"
        f"[[change]]\n{tomli_w.dumps(msgspec.to_builtins(entry))}"
    )
