"""The edits that are worth trying, the likeliest first, and each one in words."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from grader.feedback.evidence.literals import capped
from grader.feedback.evidence.student_code import OwnDefinition
from grader.feedback.repair.calls import call_edits
from grader.feedback.repair.edit import (
    Edit,
    Odds,
    edited,
    heading,
)
from grader.feedback.repair.expressions import expression_edits
from grader.feedback.repair.reasons import REASONS
from grader.feedback.repair.rewrites import rewrite_edits
from grader.feedback.repair.statements import statement_edits
from grader.feedback.repair.variables import variable_edits

_MOST_PLACES = 4
_LONGEST_QUOTE = 80


def candidates(
    codes: list[OwnDefinition], raising: Collection[tuple[str, int]]
) -> list[tuple[OwnDefinition, Edit]]:
    """`raising` holds the cell and line of each place where an exception passed."""

    def rank(candidate: tuple[OwnDefinition, Edit]) -> int:
        code, edit = candidate
        return edit.odds - 2 * ((code.statement.code.co_filename, code.line(edit.place)) in raising)

    kinds = statement_edits, rewrite_edits, call_edits, expression_edits, variable_edits
    found = [(code, edit) for kind in kinds for code in codes for edit in kind(code)]
    return sorted([*found, *_together(found)], key=rank)


def _together(found: list[tuple[OwnDefinition, Edit]]) -> Iterator[tuple[OwnDefinition, Edit]]:
    habits: dict[tuple[OwnDefinition, str, str], list[Edit]] = defaultdict(list)
    for code, edit in found:
        if edit.habit:
            habits[code, edit.kind, edit.habit].append(edit)
    for (code, *_), edits in habits.items():
        if 1 < len(edits) <= _MOST_PLACES:
            changes = {node: new for edit in edits for node, new in edit.changes.items()}
            yield code, replace(edits[0], changes=changes, odds=max(edits[0].odds, Odds.FAIR))


def in_words(code: OwnDefinition, edit: Edit) -> str:
    label = code.statement.code.co_filename
    if edit.instruction:
        quote = capped(heading(edit.place), _LONGEST_QUOTE)
        advice = [
            f"Look at `{quote}` in {label}, line {code.line(edit.place)}: {edit.instruction}."
        ]
    else:
        advice = [
            f"In {label}, line {code.line(quoted)}, change `{heading(quoted)}` to "
            f"`{heading(edited(code, quoted, edit.changes))}`."
            for quoted in dict.fromkeys(_quoted(code, node) for node in edit.changes)
        ]
    ending = "With that changed, your code passed the checks on other data."
    return " ".join(filter(None, [*advice, edit.reason or REASONS.get(edit.kind), ending]))


def _quoted(code: OwnDefinition, changed: ast.AST) -> Any:
    """The statement, or as much of it around the change as is easy to read."""
    quoted, *outer = code.around(changed)
    for node in outer:
        if isinstance(quoted, ast.stmt) or len(heading(node)) > _LONGEST_QUOTE:
            break
        quoted = node if isinstance(node, ast.stmt | ast.expr) else quoted
    return quoted
