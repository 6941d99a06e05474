"""The edits that are worth trying, the likeliest first, and each one in words."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from grader.feedback.literals import capped
from grader.feedback.repair.arithmetic import arithmetic_edits
from grader.feedback.repair.calls import call_edits
from grader.feedback.repair.edit import Code, Edit, Odds, heading, names_in
from grader.feedback.repair.statements import statement_edits
from grader.feedback.repair.variables import variable_edits
from grader.source import Program

_MOST_CHARACTERS = 6000
_MOST_NODES = 600
_MOST_PLACES = 4
_LONGEST_QUOTE = 80


def own_code(program: Program, name: str, graded: Collection[str]) -> Iterator[Code]:
    """The definition of `name`, then those of its helpers. Other exercises have their own turn."""
    latest = {bound: each for each in program.statements for bound in sorted(each.binds)}
    numpy = "numpy" if "numpy" in latest and "np" not in latest else "np"
    names, room = [program.spelling.get(name, name)], _MOST_NODES
    for wanted in names:
        statement = latest.get(wanted)
        if not (statement and statement.is_definition) or len(statement.text) > _MOST_CHARACTERS:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(statement.text).body[0]
        except SyntaxError:
            continue
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            code = Code(statement, tree, numpy)
            if (room := room - len(code.nodes)) < 0:
                return
            yield code
            used = (read.id for read in names_in(tree) if read.id not in graded)
            names += dict.fromkeys(each for each in used if each not in names)


def candidates(codes: list[Code], raising: Collection[tuple[str, int]]) -> list[tuple[Code, Edit]]:
    """`raising` holds the cell and line of each place where an exception passed."""

    def rank(candidate: tuple[Code, Edit]) -> int:
        code, edit = candidate
        return edit.odds - 2 * ((code.statement.code.co_filename, code.line(edit.place)) in raising)

    kinds = statement_edits, call_edits, arithmetic_edits, variable_edits
    found = [(code, edit) for kind in kinds for code in codes for edit in kind(code)]
    return sorted([*found, *_together(found)], key=rank)


def _together(found: list[tuple[Code, Edit]]) -> Iterator[tuple[Code, Edit]]:
    habits: dict[tuple[Code, str, str], list[Edit]] = defaultdict(list)
    for code, edit in found:
        if edit.habit:
            habits[code, edit.kind, edit.habit].append(edit)
    for (code, *_), edits in habits.items():
        if 1 < len(edits) <= _MOST_PLACES:
            changes = {node: new for edit in edits for node, new in edit.changes.items()}
            yield code, replace(edits[0], changes=changes, odds=max(edits[0].odds, Odds.FAIR))


def in_words(code: Code, edit: Edit) -> str:
    label = code.statement.code.co_filename
    if edit.instruction:
        quote = capped(heading(edit.place), _LONGEST_QUOTE)
        advice = [
            f"Look at `{quote}` in {label}, line {code.line(edit.place)}: {edit.instruction}."
        ]
    else:
        advice = [
            f"In {label}, line {code.line(quoted)}, change `{heading(quoted)}` to "
            f"`{heading(code.edited(quoted, edit.changes))}`."
            for quoted in dict.fromkeys(_quoted(code, node) for node in edit.changes)
        ]
    ending = "With that changed, your code passed the checks on other data."
    return " ".join(filter(None, [*advice, edit.reason, ending]))


def _quoted(code: Code, changed: ast.AST) -> Any:
    """The statement, or as much of it around the change as is easy to read."""
    quoted, *outer = code.around(changed)
    for node in outer:
        if isinstance(quoted, ast.stmt) or len(heading(node)) > _LONGEST_QUOTE:
            break
        quoted = node if isinstance(node, ast.stmt | ast.expr) else quoted
    return quoted
