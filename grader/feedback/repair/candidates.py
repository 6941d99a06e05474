"""The edits that are worth trying, the likeliest first, and each one in words."""

import ast
import warnings
from collections.abc import Collection, Iterator

from grader.feedback.literals import capped
from grader.feedback.repair.arithmetic import arithmetic_edits
from grader.feedback.repair.calls import call_edits
from grader.feedback.repair.edit import Code, Edit, heading, names_in
from grader.feedback.repair.statements import statement_edits
from grader.feedback.repair.variables import variable_edits
from grader.source import Program

_MOST_CHARACTERS = 6000
_MOST_NODES = 600
_LONGEST_QUOTE = 80


def own_code(program: Program, name: str, graded: Collection[str]) -> Iterator[Code]:
    """The definition of `name`, then those of its helpers. Other exercises have their own turn."""
    latest = {bound: each for each in program.statements for bound in sorted(each.binds)}
    numpy = "numpy" if "numpy" in latest and "np" not in latest else "np"
    names, room = [name], _MOST_NODES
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
    return sorted(found, key=rank)


def in_words(code: Code, edit: Edit) -> str:
    place = f"{code.statement.code.co_filename}, line {code.line(edit.place)}"
    if edit.instruction:
        quote = capped(heading(edit.place), _LONGEST_QUOTE)
        advice = f"Look at `{quote}` in {place}: {edit.instruction}."
    else:
        quoted = _quoted(code, edit)
        before, after = heading(quoted), heading(code.edited(quoted, edit.changes))
        advice = f"In {place}, change `{before}` to `{after}`."
    ending = "With this one change, your code passed the checks on other data."
    return " ".join(filter(None, [advice, edit.reason, ending]))


def _quoted(code: Code, edit: Edit) -> ast.AST:
    """The statement, or as much of it around the edit as is easy to read."""
    chains = [code.around(node) for node in edit.changes]
    quoted, *outer = (node for node in chains[0] if all(node in chain for chain in chains))
    for node in outer:
        if isinstance(quoted, ast.stmt) or len(heading(node)) > _LONGEST_QUOTE:
            break
        quoted = node
    return quoted
