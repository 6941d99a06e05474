"""What a cell is made of: valid statements, faults and magics."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from grader.source.facts import Facts, gather
from grader.source.magics import Magic

_MEANT_NAME = re.compile(
    r"^[ \t]*+(?:async +)?(?:[Dd]ef|class) +(\w+)|^(\w+) *(?::[^=\n]*)?=(?!=)"
    r"|^(?:from \S+ )?import (?:\S+ as )?(\w+)",
    re.MULTILINE,
)


@dataclass(frozen=True, eq=False)
class Unit:
    """One valid statement. Submissions share it, so it knows nothing of where it stands."""

    node: ast.stmt
    text: str

    @cached_property
    def facts(self) -> Facts:
        return gather(self.node, size=len(self.text))

    @cached_property
    def shape(self) -> str:
        """Equal for statements that differ only in comments and layout."""
        try:
            return ast.dump(self.node)
        except (RecursionError, ValueError):
            return self.text


@dataclass(frozen=True, kw_only=True)
class Fault:
    text: str
    message: str
    # Counted from the start of `text`.
    line: int
    binds: frozenset[str]


@dataclass(frozen=True)
class Piece:
    content: Unit | Fault | Magic
    # What to add to the content's line numbers to get those of the cell.
    offset: int = 0


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def meant_names(text: str) -> frozenset[str]:
    """The names that text which does not run seems meant to define."""
    return frozenset("".join(groups) for groups in _MEANT_NAME.findall(text))
