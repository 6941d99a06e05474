"""An import that the handout has and a file lacks is one mistake, however many answers need it."""

import functools
from collections.abc import Collection

from grader.source import Candidate, Task
from grader.source.script import Placed, read_script


def with_given_imports(candidate: Candidate, names: Collection[str]) -> Candidate | None:
    """The candidate after the handout's imports of those names, if there are any."""
    imports = [
        # Under a label of their own, since they are no line of the student's.
        Placed(placed.unit, "the handout", 0)
        for placed in _imports(candidate.task)
        if placed.unit.facts.binds & set(names) - candidate.script.binders.keys()
    ]
    return candidate.varied([*imports, *candidate.script.statements], {}) if imports else None


@functools.lru_cache(maxsize=8)
def _imports(task: Task) -> list[Placed]:
    scripts = map(read_script, task.stub, task.stub.values())
    return [placed for script in scripts for placed in script.statements if placed.unit.is_import]
