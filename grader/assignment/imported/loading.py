"""From the notebooks of nbgrader or Otter, and the files beside them, to an `Assignment`."""

import importlib.util
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.author_files import imported_packages, nodes_of, read_bytes, suggest
from grader.assignment.course import SETTINGS, files_under
from grader.assignment.imported.conversion import Conversion
from grader.assignment.imported.nbgrader import read_nbgrader, solution_region
from grader.assignment.imported.otter import is_master, read_otter
from grader.assignment.imported.otter_config import path_in_handout
from grader.assignment.imported.stored import read_cells
from grader.assignment.model import Assignment
from grader.assignment.notebooks import Notebook, statements_of, tests_of
from grader.assignment.settings import Settings, TomlFile
from grader.text import decode_text

# Grading stands in for the first two.
_NOT_NEEDED = {"nose", "otter", "grader", *sys.stdlib_module_names}


def with_notebooks(public: Assignment, file: TomlFile, settings: Settings) -> Assignment:
    """Adds all that the settings do not say: exercises, tests, reference and stub."""
    folder = public.folder
    for name in (*settings.notebooks, SETTINGS):
        if name in public.given:
            raise file.error("files", name, problem=f"{name} must stay private. Leave it out.")
    converted = convert_notebooks(folder, settings)
    known = [test.name for test in tests_of(converted.notebooks)]
    for name in set(settings.skip_tests).difference(known):
        raise file.error("skip_tests", name, problem=f"no test is {name!r}. {suggest(name, known)}")

    handed_out, for_grading, students_own = (
        dict(_named_files(folder, converted.files.get(key, ()), settings))
        for key in ("files", "autograder_files", "student_files")
    )
    given = {**public.given, **handed_out}
    modules = dict(_solved_modules(given, settings))
    everything = {**for_grading, **given, **modules}
    assignment = replace(
        public,
        notebooks=tuple(converted.notebooks),
        exercises=tuple(converted.checked),
        by_hand=tuple(converted.by_hand),
        names=frozenset(_answered_names(converted.notebooks)),
        public_tests=(),
        given=everything,
        not_handed_out=frozenset(for_grading.keys() - given.keys()),
        stub=converted.stub | modules,
        solution=students_own | converted.solution | {name: given[name] for name in modules},
        caveats=tuple(converted.caveats),
    )
    installed = filter(importlib.util.find_spec, imported_libraries(assignment))
    return replace(assignment, libraries=tuple(dict.fromkeys((*public.libraries, *installed))))


def convert_notebooks(folder: Path, settings: Settings) -> Conversion:
    into = Conversion(skipped=settings.skip_tests)
    options = settings.nbgrader
    header, footer = (read_cells(folder / n) if n else [] for n in (options.header, options.footer))
    for name in settings.notebooks:
        if is_master(cells := read_cells(folder / name)):
            read_otter(folder / name, cells, into)
        else:
            read_nbgrader(name, [*header, *cells, *footer], options, into)
    return into


def imported_libraries(assignment: Assignment) -> list[str]:
    """What the notebooks, their tests and their modules import, whether or not it is installed."""
    cells = (cell for notebook in assignment.notebooks for cell in notebook.cells)
    texts = [cell.solved for cell in cells if cell.kind == "code"]
    texts += (test.source for test in tests_of(assignment.notebooks))
    statements = (one for text in texts for one in statements_of(text))
    modules = (one.module for each in statements for one in each.facts.imports)
    found = {name.partition(".")[0] for name in modules if not name.startswith("google.colab")}
    files = {**assignment.given, **assignment.solution}
    found.update(*(imported_packages(nodes_of(files[p])) for p in files if p.endswith(".py")))
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    return sorted(found - own - _NOT_NEEDED - {""})


def _named_files(
    folder: Path, entries: Iterable[str], settings: Settings
) -> Iterator[tuple[str, bytes]]:
    for entry in entries:
        source = folder / path_in_handout(entry)
        # Reading a path that is not there says so.
        for path in files_under(source) if source.exists() else [source]:
            name = path.relative_to(folder).as_posix()
            if name not in (*settings.notebooks, SETTINGS):
                yield name, read_bytes(path)


def _solved_modules(given: Mapping[str, bytes], settings: Settings) -> Iterator[tuple[str, bytes]]:
    """Each module with a marked solution, as a stub. Both tools would hand it out as it is."""
    for name, content in given.items():
        if name.endswith(".py"):
            text = decode_text(content)
            stub = solution_region(settings.nbgrader).cut(text, settings.nbgrader.code_stub)
            if stub != text:
                yield name, stub.encode()


def _answered_names(notebooks: Iterable[Notebook]) -> Iterator[str]:
    for cell in (cell for notebook in notebooks for cell in notebook.cells):
        if cell.kind == "code" and (cell.exercise or cell.solved != cell.handout):
            for statement in statements_of(cell.solved):
                yield from () if statement.is_import else statement.binds - {"__doc__"}
