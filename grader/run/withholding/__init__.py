"""The reasons to withhold a grade that has lost points: the loss may not be the student's doing."""

from grader.judge.search import Found, Search
from grader.run.withholding.libraries import require_libraries
from grader.run.withholding.unread import require_all_read
from grader.run.withholding.versions import require_versions

__all__ = ["require_all_read", "require_fair_loss"]


def require_fair_loss(search: Search, graded: list[Found]) -> None:
    """Raises GraderError or UnreadableError, with what the instructor should do."""
    require_libraries(search.stand_ins.runner.assignment, graded)
    require_versions(search, graded)
    require_all_read(search.submission, graded)
