"""Grading from Python. `grade run` is a thin layer over `grade_class`."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook import open_gradebook
from grader.gradebook.database import RESULTS
from grader.gradebook.fingerprint import take_fingerprint
from grader.gradebook.mixups import refuse_other_assignment
from grader.gradebook.model import Event, Settings
from grader.gradebook.owners import given_to, known_names
from grader.gradebook.students import by_work, enrol
from grader.gradebook.update import Update, in_batches, path_as_text, updating
from grader.intake import Download, Roster, read_download, read_roster
from grader.outputs import Outputs, Summary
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
    with updating(folder, _read_roster(roster)) as update:
        earlier = update.settings
        if earlier and earlier.outline.assignment != assignment.name:
            raise GraderError(
                f"{folder} holds the grades of {earlier.outline.assignment}, "
                f"not of {assignment.name}. Choose another --out."
            )
        download = _read_download(assignment, places, update, student)
        origin = f"{places[0]}{', with the other paths,' * (len(places) > 1)}"
        refuse_other_assignment(assignment, download.submissions, update, origin=origin)
        remembered_seed = _remembered_seed(earlier, assignment) if seed is None else None
        outputs = Outputs(folder)
        graded = _grade(
            assignment,
            download,
            places,
            update,
            seed=remembered_seed if seed is None else seed,
            graders=partial(_graders, jobs, confinement, cluster, _private(folder, places, roster)),
            confinement=confinement,
            even_if_older=even_if_older,
            outputs=outputs,
            progress=progress,
        )
        moves = update.finish()
        resumed = {path_as_text(place) for place in places}
        return Run(
            summary=outputs.publish(moves),
            graded=graded,
            carried_over=len(update.attempts_now) - len(download.submissions),
            older=tuple(update.older),
            abandoned=tuple(sorted(set(earlier.unfinished if earlier else ()) - resumed)),
            remembered_seed=remembered_seed,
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
    places = _as_paths(paths)
    with TemporaryDirectory() as name, updating(Path(name), _read_roster(roster)) as update:
        private = _private(update.folder, places, roster)
        _grade(
            assignment,
            _read_download(assignment, places, update, student=None),
            places,
            update,
            seed=seed,
            graders=partial(_graders, jobs, confinement, cluster, private),
            confinement=confinement,
            progress=progress,
        )
        update.finish()
        return read_results(update.folder)


def read_results(out: StrPath) -> ClassResult:
    """The final results in an output folder, with the instructor's decisions applied."""
    with open_gradebook(Path(out)) as book:
        book.require_complete()
        results = tuple(map(book.with_all_pictures, book.results()))
        return ClassResult(
            outline=book.outline, seed=book.seed, submissions=results, strays=book.strays
        )


def read_history(out: StrPath) -> list[Event]:
    """Every score that each student has had, oldest first."""
    with open_gradebook(Path(out)) as book:
        return book.store.history()


def _read_download(
    assignment: Assignment, places: list[Path], update: Update, student: str | None
) -> Download:
    known = enrol(list(update.attempts.values()), update.roster)
    download = read_download(
        places,
        assignment=assignment.name,
        notebooks=[notebook.path for notebook in assignment.notebooks],
        graded=assignment.names,
        ignore=[update.folder],
        student=student,
        known=known_names(known),
    )
    if student is None:
        return download
    return given_to(download, student, known, has_roster=update.roster is not None)


def _remembered_seed(earlier: Settings | None, assignment: Assignment) -> int | None:
    """A class is graded on other data only when the instructor asks for it."""
    if earlier is None or earlier.follows_assignments_seed:
        return None
    return None if earlier.fingerprint.seed == assignment.seed else earlier.fingerprint.seed


def _grade(
    assignment: Assignment,
    download: Download,
    places: list[Path],
    update: Update,
    *,
    seed: int | None,
    graders: Callable[[Assignment, int], "Graders | ClusterGraders"],
    confinement: Confinement,
    progress: Progress | None,
    even_if_older: bool = False,
    outputs: Outputs | None = None,
) -> int:
    """Bring the gradebook's results up to date, and return how many were graded."""
    seeded = assignment if seed is None else replace(assignment, seed=seed)
    fingerprint = take_fingerprint(seeded, confinement.name)
    most = {submission.student for submission in download.submissions}
    most |= {attempt.student for attempt in update.to_grade(fingerprint)}
    with graders(seeded, len(most)) as workers:
        if update.has_changed(fingerprint):
            # The workers load the tests while the download is read.
            workers.start()
        update.take_in(download, even_if_older=even_if_older)
        queue = update.to_grade(fingerprint)
        # A broken test stops the run here, before any grade has changed.
        if update.settings and not queue and not update.has_changed(fingerprint):
            outline = update.settings.outline
        else:
            outline = workers.outline()
        paths = tuple(map(path_as_text, places))
        update.begin(
            Settings(
                outline=outline,
                fingerprint=fingerprint,
                strays={"\n".join(sorted(paths)): download.strays},
                unfinished=paths,
                follows_assignments_seed=seeded.seed == assignment.seed,
            ),
            handout=_handed_out_code(assignment),
        )
        students = by_work(enrol(list(update.attempts_now.values()), update.roster))

        def save(results: list[SubmissionResult]) -> None:
            update.save(results)
            if outputs:
                graded = (students[result.student] for result in results)
                outputs.write_reports([student for student in graded if not student.members])

        skipped = len(students) - len(queue)
        if progress and skipped:
            progress(skipped, len(students))
        works = (Work(student=attempt.student, files=update.files(attempt)) for attempt in queue)
        with in_batches(save) as add:
            for done, result in enumerate(workers.grade(works) if queue else (), skipped + 1):
                add(result)
                if progress:
                    progress(done, len(students))
    return len(queue)


def _graders(
    jobs: int | None,
    confinement: Confinement,
    cluster: str | None,
    private: list[Path],
    assignment: Assignment,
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


def _handed_out_code(assignment: Assignment) -> dict[str, bytes]:
    files = {**assignment.given, **assignment.template, **assignment.stub}
    return {name: data for name, data in files.items() if name.endswith((".py", ".ipynb"))}


def _read_roster(roster: StrPath | None) -> Roster | None:
    return None if roster is None else read_roster(Path(roster))


def _private(folder: Path, places: list[Path], roster: StrPath | None) -> list[Path]:
    """What student code must not read."""
    return [folder, *places, *([] if roster is None else [Path(roster)])]


def _as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
