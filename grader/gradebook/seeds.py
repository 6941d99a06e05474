"""Which seed a run uses. A class is regraded on other data only when the instructor asks."""

from grader.gradebook.model import Settings


def seed_for(settings: Settings | None, *, chosen: int | None, assignments: int) -> int:
    """The one chosen now, or else the one chosen before, or else the assignment's."""
    if chosen is not None:
        return chosen
    if settings is None or settings.follows_assignments_seed:
        return assignments
    return settings.basis.seed
