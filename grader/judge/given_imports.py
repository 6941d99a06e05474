"""An import that the handout has and a file lacks is one mistake, however many answers need it."""

from collections.abc import Collection

from grader.source import Candidate
from grader.source.finding import stub_units
from grader.source.script import Placed


def with_given_imports(candidate: Candidate, names: Collection[str]) -> Candidate | None:
    """The candidate after the handout's imports of those names, if there are any."""
    imports = [
        # Under a label of their own, since they are no line of the student's.
        Placed(unit, "the handout", 0)
        for unit in stub_units(candidate.task)
        if unit.is_import and unit.facts.binds & set(names) - candidate.script.binders.keys()
    ]
    return candidate.varied([*imports, *candidate.script.statements], {}) if imports else None
