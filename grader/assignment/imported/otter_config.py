"""The settings that an Otter master has in YAML: the assignment's, a question's and a test's."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from grader.assignment.author_files import read_text
from grader.assignment.imported.conversion import Conversion
from grader.assignment.imported.otter_cells import read_yaml
from grader.assignment.imported.stored import StoredCell

_Points = Annotated[float, Meta(ge=0, le=1e9)]
_Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
_Config = TypeVar("_Config", bound=Struct)
_CONFIG = re.compile(r"(?i)\s*#\s*assignment\s+config")
# They choose between ways of Otter's own, and no grade or handout of ours differs for them.
_WITHOUT_MEANING = {
    "name",
    "init_cell",
    "run_tests",
    "runs_on",
    "files",
    "strip_solutions_from_all_cells",
}


class _Seed(Struct):
    variable: _Name | None = None
    autograder_value: int | None = None
    student_value: int | None = None


class _Generate(Struct):
    seed: int | None = None
    seed_variable: _Name | None = None


class _Tests(Struct):
    ok_format: bool = True


class AssignmentConfig(Struct):
    config_file: str = ""
    files: list[str] = []
    autograder_files: list[str] = []
    student_files: list[str] = []
    seed: _Seed = field(default_factory=_Seed)
    generate: _Generate | bool = True
    tests: _Tests = field(default_factory=_Tests)
    check_all_cell: bool = False
    show_question_points: bool = False

    @property
    def before_each_cell(self) -> str:
        variable, seed = self.seed.variable, self.seed.autograder_value
        if not variable and isinstance(self.generate, _Generate):
            variable, seed = self.generate.seed_variable, self.generate.seed
        if seed is None:
            return ""
        if variable:
            return f"{variable} = {seed}"
        return f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"


class TestConfig(Struct):
    points: _Points | None = None
    hidden: bool = False
    failure_message: str | float = ""


class QuestionConfig(Struct):
    name: str | float
    points: _Points | list[_Points | None] | dict[Literal["each"], _Points] | None = None
    manual: bool = False
    all_or_nothing: bool = False
    check_cell: bool = True

    def share_out(self, stated: Sequence[float | None], cell: StoredCell) -> list[float]:
        """Each test's points, given those that some tests state for themselves."""
        total = self.points
        if isinstance(total, list):
            if len(total) != len(stated):
                raise cell.error(f"`points` has {len(total)} entries for {len(stated)} tests.")
            stated, total = total, None
        elif isinstance(total, dict):
            total = total.get("each", 1) * len(stated)
        taken = sum(filter(None, stated))
        if total is None:
            total = taken or 1
        if taken > total + 1e-9:
            raise cell.error(f"its tests are worth {taken:g} points, and the question {total:g}.")
        return [
            max(total - taken, 0) / stated.count(None) if one is None else one for one in stated
        ]


def is_config(cell: StoredCell) -> bool:
    return cell.type != "code" and bool(_CONFIG.match(cell.text))


def read_assignment_config(
    cells: Sequence[StoredCell], folder: Path, into: Conversion
) -> AssignmentConfig:
    """From those of the cells that have it, and the file that they may name."""
    config = AssignmentConfig()
    merged: dict[str, Any] = {}
    for cell in filter(is_config, cells):
        values = read_yaml(cell.text, cell)
        if name := values.get("config_file"):
            values = read_yaml(read_text(_beside(folder, str(name))), cell) | values
        # Version 3 of Otter has the seed as a plain number.
        if isinstance(values.get("seed"), int):
            values["seed"] = {"autograder_value": values["seed"]}
        merged |= values
        config = convert(merged, AssignmentConfig, cell, into)
    return config


def _beside(folder: Path, entry: str) -> Path:
    """Where `grade import` has put a file, or else where the setting says."""
    copy = folder / path_in_handout(entry)
    return copy if copy.exists() else folder / entry


def path_in_handout(entry: str) -> str:
    """Otter hands out a file from outside the master's folder under its base name."""
    path = PurePosixPath(entry)
    return path.name if path.is_absolute() or ".." in path.parts else path.as_posix()


def convert(
    values: dict[str, Any], kind: type[_Config], cell: StoredCell, into: Conversion
) -> _Config:
    stated = {key: value for key, value in values.items() if value is not None}
    try:
        config = msgspec.convert(stated, kind, strict=False)
    except msgspec.ValidationError as error:
        raise cell.error(f"its settings cannot be used: {error}.") from error
    if unused := _unused(stated, config):
        into.caveat(cell, f"these settings have no effect here: {', '.join(unused)}.")
    return config


def _unused(values: dict[str, Any], config: Struct, prefix: str = "") -> list[str]:
    """The keys that ask for something which `config` has no field for."""
    unused = []
    for key, value in values.items():
        if isinstance(inner := getattr(config, key, None), Struct):
            unused += _unused(value, inner, f"{key}.")
        elif value and not hasattr(config, key) and key not in _WITHOUT_MEANING:
            unused.append(prefix + key)
    return unused
