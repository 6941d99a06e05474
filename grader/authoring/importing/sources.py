"""What belongs to an assignment of nbgrader or Otter: its masters, and the files beside them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from grader.assignment.author_files import read_bytes, read_text
from grader.assignment.course import SETTINGS, files_under, is_litter
from grader.assignment.imported import nbgrader, otter
from grader.assignment.imported.conversion import Conversion
from grader.assignment.imported.otter_cells import as_otter_reads
from grader.assignment.imported.otter_config import path_in_handout, read_assignment_config
from grader.assignment.imported.stored import read_cells
from grader.assignment.notebooks import Caveat
from grader.assignment.settings import NbgraderSettings
from grader.authoring.importing.nbgrader_config import find_config, read_options
from grader.errors import GraderError

_MOST_BYTES = 500_000_000
_EXPORTS = (".html", ".md", ".pdf", ".qmd", ".rmd", ".tex")
# What tells a script that jupytext or nbconvert made from a module of the same name.
_CELLS = re.compile(rb"(?m)^# +(?:%%|In\[|jupytext:)")


@dataclass(kw_only=True)
class Source:
    # The folder or the notebook.
    path: Path
    masters: list[Path]
    # All that is copied but the masters, by its path in the assignment's folder.
    copies: dict[str, Path] = field(default_factory=dict)
    # The entries of `files`. An Otter master lists its own.
    given: list[str] = field(default_factory=list)
    options: NbgraderSettings = field(default_factory=NbgraderSettings)
    caveats: list[Caveat] = field(default_factory=list)


def find_sources(path: Path) -> list[Source]:
    """One assignment, or each of those in a course's folder."""
    if not path.exists():
        raise GraderError(f"There is no file or folder {path}.")
    if path.is_file() and path.suffix != ".ipynb":
        raise GraderError(f"{path} is not a notebook. Name a .ipynb file, or its folder.")
    # A course's header notebook lies in source/, and may ask for the student's name.
    found = [] if path.name == "source" and any(path.glob("*/*.ipynb")) else list(_sources_at(path))
    if not found and path.is_dir():
        parent = path / "source" if (path / "source").is_dir() else path
        folders = (one for one in sorted(parent.glob("*/")) if not is_litter(one.name))
        found = [source for folder in folders for source in _sources_at(folder)]
    if not found:
        raise GraderError(
            f"{path} has no notebook with nbgrader's solution or test cells, "
            "and none with Otter's `# BEGIN QUESTION`."
        )
    return found


def _sources_at(path: Path) -> Iterator[Source]:
    paths = [path] if path.is_file() else sorted(path.glob("*.ipynb"))
    notebooks = {one: read_cells(one) for one in paths if not is_litter(one.name)}
    # For Otter a notebook is an assignment, and for nbgrader a folder.
    if masters := [one for one, cells in notebooks.items() if otter.is_master(cells)]:
        yield from map(_otter_source, masters)
    elif any(map(nbgrader.is_source, notebooks.values())):
        yield _nbgrader_source(path, list(notebooks))


def _otter_source(master: Path) -> Source:
    source = Source(path=master, masters=[master])
    config = read_assignment_config(as_otter_reads(read_cells(master)), master.parent, Conversion())
    named = (config.config_file, *config.files, *config.autograder_files, *config.student_files)
    for entry in filter(None, named):
        found = master.parent / entry
        if not found.exists():
            raise GraderError(
                f"The settings of {master.name} name {entry}, and there is no {found}."
            )
        for path in files_under(found):
            source.copies[Path(path_in_handout(entry), path.relative_to(found)).as_posix()] = path
    source.copies.pop(master.name, None)
    return source


def _nbgrader_source(path: Path, masters: list[Path]) -> Source:
    folder = masters[0].parent
    source = Source(path=path, masters=masters)
    _add_options(source, folder)
    entries = [one for one in sorted(folder.iterdir()) if not is_litter(one.name)]
    entries = [one for one in entries if one.suffix != ".ipynb"]
    if path.is_file():
        entries = _mentioned(entries, path)
    files = [file for entry in entries for file in files_under(entry)]
    if sum(file.stat().st_size for file in files) > _MOST_BYTES:
        raise GraderError(f"The files in {folder} take over {_MOST_BYTES // 10**6} MB.")
    for file in files:
        name = file.relative_to(folder).as_posix()
        if reason := _why_left_out(name, file, source):
            source.caveats.append(Caveat(name, f"it is not copied, since {reason}."))
        else:
            source.copies[name] = file
            source.given.append(name.partition("/")[0])
    source.given = list(dict.fromkeys(source.given))
    return source


def _add_options(source: Source, folder: Path) -> None:
    if not (config := find_config(folder)):
        return
    options, computed = read_options(config)
    for option in computed:
        text = f"`{option}` is computed, and is not read. State it under [nbgrader] in {SETTINGS}."
        source.caveats.append(Caveat(config.name, text))
    for key in {"header", "footer"}.intersection(options):
        path = config.parent / options.pop(key)
        if path.is_file():
            options[key] = f"{key}.ipynb"
            source.copies[options[key]] = path
            source.masters = [master for master in source.masters if master.name != options[key]]
        else:
            source.caveats.append(Caveat(config.name, f"its {key} {path} is not there."))
    source.options = msgspec.convert(options, NbgraderSettings)


def _mentioned(entries: Sequence[Path], notebook: Path) -> list[Path]:
    """A single notebook may lie anywhere, so it brings only what it, or a module of it, names."""
    found: list[Path] = []
    waiting = ["\n".join(cell.text for cell in read_cells(notebook))]
    while waiting:
        text = waiting.pop()
        for entry in entries:
            name, module = re.escape(entry.name), re.escape(entry.name.removesuffix(".py"))
            pattern = rf"""["'(/]{name}["')/]|\b(?:import|from) +{module}\b"""
            if entry not in found and re.search(pattern, text):
                found.append(entry)
                waiting += (read_text(one) for one in files_under(entry) if one.suffix == ".py")
    return sorted(found)


def _why_left_out(name: str, file: Path, source: Source) -> str:
    if file.suffix.lower() == ".ipynb":
        return "nbgrader too leaves out the notebooks in further folders"
    if name in (SETTINGS, "nbgrader_config.py", "gradebook.db"):
        return "it is not for students"
    content, options = read_bytes(file), source.options
    is_export = file.suffix.lower() in _EXPORTS or (file.suffix == ".py" and _CELLS.search(content))
    if is_export and any(file.stem == master.stem for master in source.masters):
        return "it may be the master in another form, with the solutions"
    # A module's solution can be cut. An export of the master has more than that to hide.
    marks = [options.begin_hidden, *([] if file.suffix == ".py" else [options.begin_solution])]
    return next((f"it has a `{mark}`" for mark in marks if mark.encode() in content), "")
