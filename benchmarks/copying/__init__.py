"""Classes of independent sample students, with disguised copies planted among them.

    pairs = write_class(Path("class"), "sgd", size=300, copies=30, seed=1)

`plant_copies` does the same with any students' files, such as `Work.read(path)` of real ones.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, cycle
from pathlib import Path

from .disguises import DISGUISES, copy_exercises
from .students import independent_work
from .work import Work

__all__ = ["DISGUISES", "LEVELS", "Pair", "Work", "independent_work", "plant_copies", "write_class"]

_COSMETIC = ["drop_comments", "reword_comments", "add_comments", "reformat", "drop_docstrings"]
_MOVES = ["reorder_statements", "reorder_functions", "add_dead_lines", "add_unused_functions"]
_MOVES += ["rename_parameters", "respell", "to_script", "to_notebook"]
_REWRITES = ["inline_temporaries", "add_temporaries", "rearrange_formulas", "extract_helpers"]
_REWRITES += ["for_to_while", "while_to_for", "comprehensions_to_loops", "swap_branches"]
# The disguises that a level always has, and how many it draws from each list.
LEVELS = {
    "verbatim": ([], []),
    "light": (["rename_variables"], [(_COSMETIC, 2)]),
    "medium": (["rename_variables"], [(_COSMETIC, 3), (_MOVES, 3), (_REWRITES, 1)]),
    "heavy": (
        ["rename_variables", "drop_comments", "respell", "reformat"],
        [(_COSMETIC, 2), (_MOVES, 5), (_REWRITES, 6)],
    ),
}
# The level of each copy in turn, and whether it takes only about half of the exercises.
_MIX = [
    ("light", False),
    ("medium", False),
    ("heavy", False),
    ("light", True),
    ("medium", False),
    ("heavy", False),
    ("medium", True),
    ("light", False),
    ("verbatim", False),
    ("heavy", True),
]
_SAME_SOURCE_SHARE = 0.15


@dataclass(frozen=True)
class Pair:
    # In alphabetical order.
    students: tuple[str, str]
    level: str
    disguises: tuple[str, ...]
    # Empty if the whole file was copied.
    exercises: tuple[str, ...] = ()
    # False for two students who copied from the same third. The rest describes the later copy.
    is_direct: bool = True


def write_class(
    folder: Path, assignment: str, *, size: int, copies: int, seed: int = 0
) -> list[Pair]:
    """Write `folder/s00000/...` for `gradient_descent` or `sgd`. `copies` of them have copied."""
    works = independent_work(assignment, size, seed)
    students = {f"s{number:05}": work for number, work in enumerate(works)}
    return plant_copies(folder, students, copies=copies, seed=seed)


def plant_copies(
    folder: Path, students: Mapping[str, Work], *, copies: int, seed: int = 0
) -> list[Pair]:
    """Write a folder for each student, with a copy in place of some students' own work."""
    if 2 * copies > len(students):
        raise ValueError(f"{copies} copies need at least {2 * copies} students.")
    chance = random.Random(seed)
    drawn = chance.sample(sorted(students), 2 * copies)
    works, pairs, source = dict(students), [], None
    copiers_of: dict[str, dict[str, Pair]] = {}
    for copier, other, (level, is_partial) in zip(drawn[::2], drawn[1::2], cycle(_MIX)):
        if source is None or chance.random() > _SAME_SOURCE_SHARE:
            source = other
        always, draws = LEVELS[level]
        wanted = {*always, *(name for names, k in draws for name in chance.sample(names, k))}
        work, exercises = students[source], []
        if is_partial:
            # The copier's own exercises are disguised too, which does them no harm.
            mixed, exercises = copy_exercises(work, students[copier], chance)
            work = mixed if exercises else work
        applied = []
        for name, disguise in DISGUISES.items():
            if name in wanted and (changed := disguise(work, chance)) != work:
                work = changed
                applied.append(name)
        works[copier] = work
        pair = Pair(_sorted(source, copier), level, tuple(applied), tuple(exercises))
        copiers_of.setdefault(source, {})[copier] = pair
        pairs.append(pair)
    for copiers in copiers_of.values():
        for first, second in combinations(copiers, 2):
            earlier, later = copiers[first], copiers[second]
            are_partial = earlier.exercises and later.exercises
            if not are_partial or set(earlier.exercises) & set(later.exercises):
                pairs.append(replace(later, students=_sorted(first, second), is_direct=False))
    for student, work in works.items():
        work.write(folder / student)
    return pairs


def _sorted(first: str, second: str) -> tuple[str, str]:
    return min(first, second), max(first, second)
