"""What markers decide. These records are kept in the gradebook: a new field needs a default."""

from enum import StrEnum

from msgspec import Struct

from grader.errors import GraderError


class EditConflictError(GraderError):
    """A change was made on a view that another change has outdated. Nothing was saved."""


class Item(Struct, frozen=True, kw_only=True):
    """A rubric item. Marks name it by `id`, so a change to it reaches all who have it."""

    id: int
    text: str
    points: float
    # The item stays on record, so that undoing its removal restores the marks that had it.
    removed: bool = False


class Rubric(Struct, frozen=True, kw_only=True):
    items: tuple[Item, ...]
    # Whether an answer starts at full points, and not at zero.
    counts_down: bool = False
    version: int = 0

    @property
    def offered(self) -> list[Item]:
        return [item for item in self.items if not item.removed]


class Whole(StrEnum):
    """A mark that needs no rubric item."""

    FULL = "full"
    NONE = "none"


class Comment(Struct, frozen=True):
    text: str
    # A line of code, without its indentation. Only answers that have this line get the comment.
    code: str = ""
    # How many equal lines come before that one.
    occurrence: int = 0


class Mark(Struct, frozen=True, kw_only=True):
    """What a group of like answers gets."""

    items: frozenset[int] = frozenset()
    whole: Whole | None = None
    adjustment: float | None = None
    comments: tuple[Comment, ...] = ()
    # Whether the comments on failed code go into the hints for next year.
    keep: bool = False

    def applied(self, rubric: Rubric) -> list[Item]:
        return [item for item in rubric.offered if item.id in self.items]

    def like(self, other: "Mark", rubric: Rubric) -> "Mark":
        """With the other's points, and also its comments but for those on a line."""
        comments = (comment for comment in other.comments if not comment.code)
        return Mark(
            items=frozenset(item.id for item in other.applied(rubric)),
            whole=other.whole,
            adjustment=other.adjustment,
            comments=tuple(dict.fromkeys([*self.comments, *comments])),
            keep=self.keep,
        )

    def gives_points(self, rubric: Rubric) -> bool:
        return bool(self.whole or self.adjustment is not None or self.applied(rubric))

    def score(self, rubric: Rubric, maximum: float, checked: float | None) -> float | None:
        """`checked` is what the checks gave, or None for an exercise that is marked by hand."""
        if not self.gives_points(rubric):
            return checked
        is_full = self.whole is Whole.FULL or (rubric.counts_down and not self.whole)
        start = maximum if is_full else checked or 0.0
        points = start + sum(item.points for item in self.applied(rubric)) + (self.adjustment or 0)
        return round(min(max(points, 0.0), maximum), 6)
