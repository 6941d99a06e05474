"""The edits that are worth trying, the likeliest first."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from grader.feedback.evidence.student_code import OwnDefinition, names_in
from grader.feedback.repair.calls import call_edits
from grader.feedback.repair.edit import Edit, Odds
from grader.feedback.repair.expressions import expression_edits
from grader.feedback.repair.rewrites import rewrite_edits
from grader.feedback.repair.statements import guards, statement_edits
from grader.feedback.repair.variables import Scope

_MOST_PLACES = 4
# How much less likely an edit is in a statement that seems to have no part in the failure.
_FAR = 3


class Trouble(NamedTuple):
    """What is known of where a variant goes wrong."""

    # That of its first exception, or 0.
    line: int
    undefined: str
    right_items: set[int]
    # It fails on an empty input.
    is_empty: bool


def candidates(
    codes: list[OwnDefinition], trouble: Trouble
) -> Iterator[tuple[OwnDefinition, Edit]]:
    """Edits to a statement are made only when their turn may have come."""
    distances = {code: _distances(code, trouble, code is codes[0]) for code in codes}
    scopes = {code: Scope(code) for code in codes}
    ranked: dict[int, list[tuple[OwnDefinition, Edit]]] = defaultdict(list)
    for code in codes:
        ranked[-9] += ((code, edit) for edit in scopes[code].undefined(trouble.undefined))
    if trouble.is_empty:
        tests = (edit for node in codes[0].nodes for edit in rewrite_edits(codes[0], node))
        edits = [*(edit for edit in tests if edit.kind == "emptiness"), *guards(codes[0])]
        ranked[-9] += ((codes[0], edit) for edit in edits)
    for rank in range(-9, _FAR + Odds.REMOTE + 1):
        for code, far in distances.items():
            nodes = [n for one in far if far[one] == rank for n in (one, *code.parts[one])]
            kinds = statement_edits, rewrite_edits, call_edits, expression_edits
            edits = [edit for kind in kinds for node in nodes for edit in kind(code, node)]
            edits += (edit for node in nodes for edit in scopes[code].edits(node))
            for edit in *edits, *_together(edits):
                ranked[max(far.get(edit.place, rank), rank) + edit.odds].append((code, edit))
        yield from ranked.pop(rank, ())


def _distances(code: OwnDefinition, trouble: Trouble, is_answer: bool) -> dict[ast.stmt, int]:
    """For each statement, how far it is from the exception or from the wrong result."""
    if raising := code.statement_at(trouble.line):
        read = code.reads(raising)
        feeding = dict.fromkeys(code.feeding(read), 1) | dict.fromkeys(code.writers(read), -1)
        return dict.fromkeys(code.parts, 2) | {code.tree: 0} | feeding | {raising: -2}
    found = dict.fromkeys(code.parts, 0 if is_answer else 1)
    for item in trouble.right_items if is_answer else ():
        if (result := code.result(item)) and result is not code.result(None):
            found |= dict.fromkeys(code.feeding(name.id for name in names_in(result)), _FAR)
    # A value that is replaced before anything reads it, as a handout's `cost = 0` is.
    waiting: dict[str, ast.stmt] = {}
    for statement in code.tree.body:
        for name in names_in(statement):
            waiting.pop(name.id, None)
        match statement:
            case ast.Assign([ast.Name(name_set)]):
                if name_set in waiting:
                    found[waiting[name_set]] = 99
                waiting[name_set] = statement
    return found


def _together(edits: list[Edit]) -> Iterator[Edit]:
    habits: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    for edit in edits:
        if edit.habit:
            habits[edit.kind, edit.habit].append(edit)
    for alike in habits.values():
        if 1 < len(alike) <= _MOST_PLACES:
            changes = {node: new for edit in alike for node, new in edit.changes.items()}
            yield replace(alike[0], changes=changes, odds=max(alike[0].odds, Odds.GOOD))
