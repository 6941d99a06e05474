"""From a folder to an `Assignment` whose parts agree with each other."""

import importlib.util
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.author_files import closest, read_bytes, suggest
from grader.assignment.course import (
    ALTERNATIVES,
    MISTAKES,
    SETTINGS,
    SOLUTIONS,
    absolute,
    assignment_names,
    find_course,
)
from grader.assignment.dependencies import given_paths, refuse_private_files
from grader.assignment.model import Assignment, Variant
from grader.assignment.native.declarations import Mentions, read_mentions, read_variants
from grader.assignment.native.master import bound_names, read_master
from grader.assignment.native.regions import find_regions, make_stub
from grader.assignment.native.template import files_with_blanks, solved_in, template_paths
from grader.assignment.settings import TomlFile, read_settings
from grader.assignment.versions import by_package, needs_old_aliases
from grader.errors import GraderError
from grader.libraries import how_to_install


def load_assignment(name: str, *, course: Path | None = None) -> Assignment:
    """Load `solutions/<name>/`. The name may also be the path of that folder."""
    folder = absolute(Path(name))
    is_path = Path(name).name != name or (course is None and folder.parent.name == SOLUTIONS)
    if not is_path or not (folder / SETTINGS).is_file():
        if course is None:
            _refuse_another_course(Path(name).name, find_course())
        course = find_course(course)
        names = assignment_names(course)
        folder = course / SOLUTIONS / name
        if name.rstrip("/") not in names and not (name.isidentifier() and folder.is_dir()):
            fix = suggest(Path(name).name, names)
            raise GraderError(f"No assignment {name!r} in {course / SOLUTIONS}. {fix}")
    assignment = load_folder(folder)
    if assignment.course is None:
        raise GraderError(
            f"{folder} is a handout, which has no hidden tests. "
            f"Name the assignment instead: {assignment.name}."
        )
    return assignment


def load_folder(folder: Path) -> Assignment:
    """Load an author's folder or a student's handout."""
    assignment = _read_folder(absolute(folder))
    return replace(assignment, has_old_aliases=needs_old_aliases(assignment))


def _read_folder(folder: Path) -> Assignment:
    if not (folder / SETTINGS).is_file():
        raise GraderError(f"{folder} is not an assignment: it has no {SETTINGS}.")
    file = TomlFile(folder / SETTINGS)
    settings = read_settings(file)
    _refuse_missing_libraries(file, settings.libraries)
    given = given_paths(file, settings.files)
    if settings.handout:
        _refuse_outside_files(file, given)
    name = settings.handout.name if settings.handout else folder.name
    assignment = Assignment(
        name=name,
        title=settings.title or name.replace("_", " ").capitalize(),
        folder=folder,
        course=None,
        seed=settings.seed or 0,
        exercises=settings.exercises,
        names=frozenset(),
        cpu_seconds=settings.cpu_seconds,
        memory_megabytes=settings.memory_megabytes,
        libraries=settings.libraries,
        forbid=settings.forbid,
        reveal=settings.reveal,
        public_tests=tuple(sorted(folder.glob("test_public*.py"))),
        hidden_tests=(),
        import_paths=(folder,),
        given={name: read_bytes(path) for name, path in given.items()},
        stub={},
        solution={},
        second_names=settings.second_names,
        runs_whole=settings.run_whole,
        versions=by_package(settings.versions),
    )
    if settings.handout is None:
        assignment = _with_private_parts(assignment, file, given)
        _refuse_stray_second_names(file, assignment)
        return _with_template(assignment, file, settings.stub) if settings.stub else assignment
    stub = {path: text.encode() for path, text in settings.handout.stub.items()}
    return replace(
        assignment,
        names=frozenset(settings.handout.names),
        stub=stub,
        given={path: stub.get(path, data) for path, data in assignment.given.items()},
    )


def _with_private_parts(public: Assignment, file: TomlFile, given: dict[str, Path]) -> Assignment:
    folder = public.folder
    if folder.parent.name != SOLUTIONS:
        raise GraderError(f"{folder} is in no course. Move it into a folder named {SOLUTIONS}.")
    course = folder.parent.parent
    refuse_private_files(file, given, course)

    main = f"{public.name}.py"
    masters = {main: read_master(_master_path(folder))} | {
        name: read_master(path)
        for name, path in given.items()
        if path.suffix == ".py" and b"solution" in public.given[name].lower().replace(b"\0", b"")
    }
    regions = {name: find_regions(master) for name, master in masters.items()}
    masters = {name: master for name, master in masters.items() if name == main or regions[name]}
    stub = {name: make_stub(master, regions[name]).encode() for name, master in masters.items()}

    hidden = tuple(sorted(set(folder.glob("test_*.py")) - set(public.public_tests)))
    if not hidden:
        raise GraderError(f"{folder} has no hidden tests. Write them in test_hidden.py.")
    mentions = read_mentions((*public.public_tests, *hidden))
    bound = set(bound_names(masters[main].tree))
    _refuse_stray_names(file, public.exercises, mentions, bound, masters[main].path)
    mistakes = tuple(read_variants(folder / MISTAKES, "mistake"))
    alternatives = tuple(read_variants(folder / ALTERNATIVES, "alternative"))
    _refuse_stray_variants((*mistakes, *alternatives), public.exercises, bound)

    filled = {name for found in regions.values() for region in found for name in region.names}
    return replace(
        public,
        course=course,
        names=frozenset(bound & {*public.exercises, *filled} | mentions.read.keys()),
        unmarked=frozenset(public.exercises) - filled,
        hidden_tests=hidden,
        import_paths=_import_paths(folder, given),
        given={name: stub.get(name, data) for name, data in public.given.items()},
        stub=stub,
        solution={name: master.script.encode() for name, master in masters.items()},
        masters={name: master.path for name, master in masters.items()},
        mistakes=mistakes,
        alternatives=alternatives,
    )


def _with_template(assignment: Assignment, file: TomlFile, entry: str) -> Assignment:
    template = {name: read_bytes(path) for name, path in template_paths(file, entry).items()}
    stub = files_with_blanks(template, assignment.names.union(*assignment.second_names.values()))
    if not stub:
        raise file.error("stub", problem=f"{entry} has no notebook, and defines no exercise.")
    for path, name in solved_in(stub, assignment.solution, assignment.exercises):
        raise file.error("stub", problem=f"{path} has the master's own {name}. Make it a blank.")
    # Students' code imports the modules and reads the data, whether or not they hand them back.
    given = {
        name: data for name, data in template.items() if name not in stub or name.endswith(".py")
    }
    return replace(
        assignment,
        template=template,
        stub=stub,
        given={**assignment.given, **given},
        unmarked=frozenset(),
    )


def _refuse_stray_second_names(file: TomlFile, assignment: Assignment) -> None:
    taken = set(assignment.names)
    for name, seconds in assignment.second_names.items():
        if name not in assignment.names:
            problem = f"no check reads {name!r}. {suggest(name, assignment.names)}"
            raise file.error("second_names", name, problem=problem)
        for second in taken.intersection(seconds):
            raise file.error("second_names", name, problem=f"{second!r} is taken already.")
        taken.update(seconds)


def _master_path(folder: Path) -> Path:
    script, notebook = (folder / f"{folder.name}{suffix}" for suffix in (".py", ".ipynb"))
    if script.exists() and notebook.exists():
        raise GraderError(f"{folder} has two masters, {script.name} and {notebook.name}. Keep one.")
    if not script.exists() and not notebook.exists():
        raise GraderError(f"{folder} has no master. Name it {script.name} or {notebook.name}.")
    return script if script.exists() else notebook


def _import_paths(folder: Path, given: Mapping[str, Path]) -> tuple[Path, ...]:
    # Public tests import a shared file by the name that it has in the handout.
    roots = (path.parents[name.count("/")] for name, path in given.items() if path.suffix == ".py")
    return tuple(dict.fromkeys((folder, folder.parent, *roots)))


def _refuse_outside_files(file: TomlFile, given: Mapping[str, Path]) -> None:
    """A handout may come back from a student, with any settings."""
    for path in given.values():
        if not path.resolve().is_relative_to(file.path.parent.resolve()):
            raise file.error("files", problem=f"{path} leads out of the handout's folder.")


def _refuse_another_course(name: str, course: Path) -> None:
    """Called in a student's folder, the nearest `solutions/` may be the student's own."""
    for outer in course.parents:
        if os.path.isfile(outer / SOLUTIONS / name / SETTINGS):
            raise GraderError(f"Both {outer} and {course} have {name}. Name yours with --course.")


def _refuse_missing_libraries(file: TomlFile, libraries: Sequence[str]) -> None:
    for library in libraries:
        if importlib.util.find_spec(library.partition(".")[0]) is None:
            problem = f"the library {library!r} is not installed. {how_to_install(library)}"
            raise file.error("libraries", library, problem=problem)


def _refuse_stray_names(
    file: TomlFile,
    exercises: Sequence[str],
    mentions: Mentions,
    bound: Collection[str],
    master: Path,
) -> None:
    unchecked = [name for name in exercises if name not in mentions.checked and mentions.complete]
    for exercise in unchecked:
        if exercise not in bound and (match := closest(exercise, set(bound) - set(exercises))):
            problem = f"{master.name} does not define {exercise!r}. Did you mean {match!r}?"
            raise file.error("exercises", exercise, problem=problem)
    for name, place in mentions.checked.items():
        if name not in exercises:
            fix = f"Add it to `exercises` in {SETTINGS}."
            raise GraderError(
                f"{place}: {name!r} is not an exercise. "
                f"{fix if name in bound else suggest(name, exercises)}"
            )
    for exercise in unchecked:
        problem = f'{exercise!r} has no check. Mark a test with @check("{exercise}").'
        raise file.error("exercises", exercise, problem=problem)
    for name, place in mentions.read.items():
        if name not in bound and "*" not in bound and (match := closest(name, bound)):
            raise GraderError(
                f"{place}: {master.name} does not define {name!r}. Did you mean {match!r}?"
            )


def _refuse_stray_variants(
    variants: Sequence[Variant], exercises: Sequence[str], bound: Collection[str]
) -> None:
    for variant in variants:
        where = f"{variant.path}, line {variant.line}: {variant.exercise!r}"
        if variant.exercise not in exercises:
            raise GraderError(f"{where} is not an exercise. {suggest(variant.exercise, exercises)}")
        if variant.exercise not in bound:
            raise GraderError(
                f"{where} is a label that the master does not define, "
                f"so {variant.name} has nothing to replace."
            )
