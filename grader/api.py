"""Grading from Python. `grade run` is a thin layer over `grade_class`."""

import os
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment import Assignment, fingerprint
from grader.errors import GraderError
from grader.gradebook import Gradebook, open_gradebook
from grader.gradebook.basis import grader_fingerprint, installed_libraries
from grader.gradebook.database import RESULTS, connect, create
from grader.gradebook.mixups import refuse_other_assignment
from grader.gradebook.model import Basis, Event, Settings
from grader.gradebook.outputs import Outputs
from grader.gradebook.owners import given_to, known_names
from grader.gradebook.publish import Summary, publish
from grader.gradebook.seeds import seed_for
from grader.gradebook.store import Store
from grader.gradebook.students import enrol
from grader.gradebook.update import (
    Update,
    adopt_basis,
    is_void,
    most_to_grade,
    refuse_other_gradebook,
)
from grader.intake import Roster, read_download, read_roster
from grader.result import ClassResult, SubmissionResult
from grader.run import Confinement, Graders, Work
from grader.run.pool import usable_cores

if TYPE_CHECKING:
    from grader.cluster import ClusterGraders

StrPath = str | os.PathLike[str]
# Called with the number of submissions that are done, and the number in all.
Progress = Callable[[int, int], None]


class Run(Struct, frozen=True, kw_only=True):
    """What `grade_class` did."""

    # The whole class, also those who were not in this run's paths.
    summary: Summary
    # How many submissions were graded now.
    graded: int
    # How many are in the gradebook from earlier runs, and were not in the paths.
    carried_over: int
    # Students whose submission was left out, since the gradebook has a later attempt.
    older: tuple[str, ...]
    # The paths of an interrupted run that this one did not resume.
    abandoned: tuple[str, ...]
    # The seed from an earlier run, where it was used in place of the assignment's.
    remembered_seed: int | None = None


def grade_class(
    assignment: Assignment,
    paths: StrPath | Iterable[StrPath],
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    seed: int | None = None,
    roster: StrPath | None = None,
    confinement: Confinement = Confinement.LANDLOCK,
    cluster: str | None = None,
    student: str | None = None,
    even_if_older: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Grade what has changed, into the gradebook in `out`, and write the reports and tables.

    `out` is `results/<assignment>` by default. `student` says whose a single submission is.
    The gradebook remembers `seed` and `roster`.
    `even_if_older` lets the submissions replace later attempts. `cluster` is the address of a Dask
    scheduler. Raises GraderError.
    """
    folder = RESULTS / assignment.name if out is None else Path(out)
    places = _as_paths(paths)
    private = [folder, *_inputs(places, roster)]
    class_list = None if roster is None else read_roster(Path(roster))
    with create(folder) as database:
        store = Store(database)
        settings = store.setting(Settings)
        refuse_other_gradebook(folder, settings, assignment.name)
        listed = class_list or store.setting(Roster)
        known = enrol(store.hand_ins(), listed)
        download = read_download(
            places,
            assignment=assignment.name,
            graded=assignment.names,
            ignore=[folder],
            student=student,
            known=known_names(known),
        )
        if student is not None:
            download = given_to(download, student, known, has_roster=listed is not None)
        origin = f"{places[0]}{', with the other paths,' * (len(places) > 1)}"
        refuse_other_assignment(assignment, download.submissions, store, origin=origin)
        own_seed = assignment.seed
        assignment = replace(assignment, seed=seed_for(settings, chosen=seed, assignments=own_seed))
        basis = _basis(assignment, confinement)
        most = most_to_grade(store, download, basis)
        with _graders(assignment, jobs, confinement, cluster, private, submissions=most) as graders:
            if is_void(store, basis):
                graders.start()
            book = adopt_basis(folder, store, basis, graders.outline)
            follows = assignment.seed == own_seed
            book.save_settings(replace(book.settings, follows_assignments_seed=follows))
            update = Update(book, download, places, class_list, even_if_older=even_if_older)
            outputs = Outputs(book)
            graded = _grade(update, graders, outputs.write_report, progress)
        update.finish()
        return Run(
            summary=publish(book, cause="graded again, or the roster changed"),
            graded=graded,
            carried_over=len(update) - len(download.submissions),
            older=tuple(update.older),
            abandoned=update.abandoned,
            remembered_seed=None if follows or seed is not None else assignment.seed,
        )


def grade_submissions(
    assignment: Assignment,
    paths: StrPath | Iterable[StrPath],
    *,
    jobs: int | None = None,
    seed: int | None = None,
    roster: StrPath | None = None,
    confinement: Confinement = Confinement.LANDLOCK,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> ClassResult:
    """Grade every submission and return the results. No file is kept. Raises GraderError."""
    assignment = assignment if seed is None else replace(assignment, seed=seed)
    places = _as_paths(paths)
    class_list = None if roster is None else read_roster(Path(roster))
    known = known_names(enrol([], class_list))
    download = read_download(
        places, assignment=assignment.name, graded=assignment.names, known=known
    )
    private, count = _inputs(places, roster), len(download.submissions)
    with (
        connect(None, write=True) as database,
        _graders(assignment, jobs, confinement, cluster, private, submissions=count) as graders,
    ):
        basis = _basis(assignment, confinement)
        book = adopt_basis(Path(), Store(database), basis, graders.outline)
        _grade(Update(book, download, places, class_list), graders, None, progress)
        return _class_result(book)


def read_results(out: StrPath) -> ClassResult:
    """The final results in an output folder, with the instructor's decisions applied."""
    with open_gradebook(Path(out)) as book:
        return _class_result(book)


def read_history(out: StrPath) -> list[Event]:
    """Every score that each student has had, oldest first."""
    with open_gradebook(Path(out)) as book:
        return book.store.history()


def _graders(
    assignment: Assignment,
    jobs: int | None,
    confinement: Confinement,
    cluster: str | None,
    private: list[Path],
    *,
    submissions: int,
) -> "Graders | ClusterGraders":
    if cluster is not None:
        if confinement is not Confinement.LANDLOCK:
            raise GraderError("A cluster always confines code: leave out --no-sandbox.")
        try:
            from grader.cluster import ClusterGraders
        except ImportError as error:
            raise GraderError(
                '--cluster needs Dask. In the grader\'s folder, run: pip install ".[cluster]"'
            ) from error
        return ClusterGraders(assignment, cluster)
    if jobs is not None and jobs < 1:
        raise GraderError(f"jobs must be at least 1, not {jobs}.")
    jobs = min(jobs or usable_cores(), submissions)
    return Graders(assignment, jobs=jobs, confinement=confinement, private=private)


def _grade(
    update: Update,
    graders: "Graders | ClusterGraders",
    on_result: Callable[[SubmissionResult], None] | None,
    progress: Progress | None,
) -> int:
    done = graded = 0

    def advance() -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, len(update))

    works = (Work(student=student, files=files) for student, files in update.pending(advance))
    first = next(works, None)
    if first is None:
        return 0
    # A broken test has to stop the run before the gradebook counts as unfinished.
    graders.outline()
    with update.saving():
        for result in graders.grade(chain([first], works)):
            final = update.save(result)
            if on_result:
                on_result(final)
            graded += 1
            advance()
    return graded


def _basis(assignment: Assignment, confinement: Confinement) -> Basis:
    return Basis(
        # Without the seed, so that a new seed is not taken for new tests.
        assignment=fingerprint(replace(assignment, seed=0)),
        seed=assignment.seed,
        confinement=confinement.name,
        grader=grader_fingerprint(),
        libraries=installed_libraries(),
    )


def _inputs(places: list[Path], roster: StrPath | None) -> list[Path]:
    return places if roster is None else [*places, Path(roster)]


def _as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _class_result(book: Gradebook) -> ClassResult:
    results = tuple(book.results())
    return ClassResult(
        outline=book.outline, seed=book.seed, submissions=results, strays=book.strays
    )
