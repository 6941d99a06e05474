"""The proof that an assignment is sound."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from msgspec.structs import replace

from grader.assignment import Assignment, Reveal
from grader.assignment.author_files import read_bytes
from grader.assignment.course import SETTINGS
from grader.assignment.settings import TomlFile, read_settings
from grader.authoring.build import handout_folder, outdated
from grader.authoring.claims import Claim, Progress
from grader.authoring.expectations import try_expectations
from grader.authoring.hand_answers import check_hand_answers
from grader.authoring.handout import handout_files
from grader.authoring.leaks import find_leaks
from grader.authoring.mutation import read_equivalents, try_changes
from grader.authoring.rehearsal import rehearse
from grader.errors import GraderError
from grader.run import Confinement, Graders
from grader.sandbox import examine


def verify(
    assignment: Assignment,
    *,
    seeds: int,
    mutate: bool,
    jobs: int | None,
    confinement: Confinement,
    advance: Progress,
) -> list[Claim]:
    if mutate and assignment.notebooks:
        raise GraderError(f"--mutate cannot change the notebooks of {assignment.name}.")
    start_graders = partial(Graders, jobs=jobs, confinement=confinement)
    declared = read_equivalents(assignment) if mutate else ()
    handout = [*_inspect_handout(assignment), *check_hand_answers(assignment)]
    checked = replace(assignment, by_hand=())
    with start_graders(replace(checked, reveal=Reveal.EXAMPLES)) as graders:
        try:
            graders.outline()
        except GraderError as error:
            # A machine that cannot confine code says nothing about the assignment.
            if confinement is not Confinement.NONE and not all(one.is_sound for one in examine()):
                raise
            return [
                Claim("The checks can be run, and the reference passes them", (str(error),)),
                *handout,
            ]
        # It waits for programs that use one core, so the workers grade meanwhile.
        with ThreadPoolExecutor(1) as beside:
            rehearsal = beside.submit(rehearse, assignment)
            expectations = try_expectations(assignment, graders, seeds=seeds, advance=advance)
            if assignment.notebooks:
                expectations += _skipped_tests(assignment, graders)
    claims = [*expectations, *handout, *rehearsal.result()]
    # If the reference fails, then so does every change to it.
    if mutate and not expectations[0].problems:
        claims.append(try_changes(checked, declared, start_graders, advance))
    return claims


def _skipped_tests(assignment: Assignment, graders: Graders) -> Iterator[Claim]:
    listed = read_settings(TomlFile(assignment.folder / SETTINGS)).skip_tests
    if listed:
        failures = graders.survey().failures
        mended = (name for name in listed if name not in failures)
        problems = (f"The solution passes {name}. Take it out of `skip_tests`." for name in mended)
        yield Claim(f"Only tests that the solution fails are skipped ({len(listed)})", (*problems,))


def _inspect_handout(assignment: Assignment) -> Iterator[Claim]:
    folder = handout_folder(assignment)
    on_disk = {
        path.relative_to(folder).as_posix(): read_bytes(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not _is_tooling(path.relative_to(folder).parts[0])
    }
    leaks = [*find_leaks(assignment, handout_files(assignment)), *find_leaks(assignment, on_disk)]
    claim = "The handout holds no solution, hidden test or seed"
    yield Claim(claim, tuple(dict.fromkeys(leaks)))
    files = ", ".join(outdated(assignment))
    problems = (
        (f"Run `grade build {assignment.name}`, which will update {files}.",) if files else ()
    )
    yield Claim("The handout in assignments/ is up to date", problems)


def _is_tooling(name: str) -> bool:
    return name in ("__pycache__", ".pytest_cache", ".venv", ".git")
