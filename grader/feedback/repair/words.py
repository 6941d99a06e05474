"""The slips that edits have found, in words for the student."""

import ast
from typing import Any

from grader.feedback.diagnosis import Diagnosis, Line
from grader.feedback.evidence.literals import capped
from grader.feedback.evidence.student_code import OwnDefinition, heading
from grader.feedback.repair.edit import Edit, edited
from grader.feedback.repair.search import Repair

_LONGEST_QUOTE = 90
# To find these is the exercise, so the replacement is never spelt out.
_CONCEPTS = ("threshold",)
# For each kind of edit, what is wrong. None of it gives the replacement away.
_SLIPS = {
    "accumulates": "It builds on the old value, where it should start afresh.",
    "and, or": "`and` needs both conditions to hold, and `or` only one.",
    "any for all": "`any` asks whether one entry is true, and `all` whether every one is.",
    "axis": "It works along the wrong axis: `axis=0` is down the columns, `axis=1` along the rows.",
    "best not updated": "The best value so far is never updated.",
    "brackets": "The brackets decide what is worked out first.",
    "break, continue": "`break` ends the loop, and `continue` only this round.",
    "call brackets": "A call needs round brackets, and an index square ones.",
    "comparison": "The comparison does not tell the cases apart as the task does.",
    "compounds": "It overwrites the variable, so each round builds on the changes of those before.",
    "constant": "One of its numbers is wrong.",
    "copy": "Without a copy both are the same object, so a change to one changes the other.",
    "empty input": "An empty input needs its answer before any item is looked at.",
    "emptiness": "An empty list is not equal to an empty tuple, so this test misses one of them.",
    "equality": "It matters what happens when both sides are equal.",
    "falls off": "For some inputs no `return` is reached, and the function gives None.",
    "first entry": "It treats the first entry like the others, where that must be left out.",
    "first for extreme": "It takes a fixed position, where the largest or smallest is needed.",
    "fixed number": "A fixed number stands where the value depends on the arguments.",
    "fixed size": "The loop makes a fixed number of rounds, whatever the size of the input.",
    "global": "It reads a variable from elsewhere in your file, which fits only that data.",
    "if for while": "`if` acts once at most. `while` repeats for as long as the condition holds.",
    "in place": "It changes the array in place, under every name that it has.",
    "index": "Positions count from 0, and a range or a slice stops before its end.",
    "integers": "An integer array cannot store fractions.",
    "items for positions": "It mixes up the items with their positions.",
    "missing abs": "The sign must not count.",
    "missing factor": "A factor is missing.",
    "missing index": "It uses the whole, where only a part belongs.",
    "no return": "The result is worked out, but not returned.",
    "not": "The condition is the wrong way round.",
    "not finite": "A value that is not finite may be NaN or infinite.",
    "not passed on": "An argument is not passed on.",
    "off by one": "It is off by one.",
    "one argument": "The function takes the two as one argument, in brackets of their own.",
    "operator": "One of its operators is wrong.",
    "overwrites": "It overwrites the value in each round, so only the last counts.",
    "power": "In Python `^` is not a power.",
    "products": "`*` multiplies entry by entry, and `@` is the matrix or dot product.",
    "result not kept": "The result is worked out, but not kept.",
    "returned value": "What it returns is not right for every input that gets there.",
    "row for column": "A single index picks a row, not a column.",
    "set again": "It gives a new value to a variable that your function reads.",
    "several results": "The function returns several things.",
    "shared rows": "`*` repeats one and the same row, so a change to one row shows in all.",
    "sign": "A sign is wrong.",
    "size": "`len` and `shape[0]` count the rows, `shape[1]` the columns, `size` all entries.",
    "start value": "The start value must lie beyond every value that it is compared with.",
    "sum for mean": "The mean is the sum divided by the number of terms.",
    "surplus case": "This condition does not belong there.",
    "surplus condition": "One of its conditions does not belong there.",
    "surplus statement": "It does not belong there.",
    "surplus slice": "The slice leaves out entries that count.",
    "swapped variables": "Two variables have changed places.",
    "threshold": "The number that it compares with is not the right one.",
    "too far in": "It stands inside a block to which it does not belong.",
    "too far out": "It stands outside a block to which it belongs.",
    "transpose": "A transpose is missing or misplaced.",
    "true, false": "True and False are mixed up.",
    "undefined name": "It uses a name that nothing defines.",
    "updates too soon": "Later entries are worked out from ones that have changed already.",
    "wrong variable": "It uses the wrong variable or function.",
}
# By a kind's first word.
_FAMILIES = {
    "missing": "A step is missing.",
    "surplus": "A part of it does not belong there.",
    "order": "Two things are in the wrong order.",
}


def described(repair: Repair, *, may_dictate: bool) -> Diagnosis:
    """Only a whole repair has been shown to be right, so only its edits are spelt out."""
    slips = repair.slips
    texts = [_slip(*slip, may_dictate and repair.is_whole) for slip in slips]
    opening = f"There are {len(slips)} slips." * (repair.is_whole and len(slips) > 1)
    them = "these" if slips[1:] else "that"
    ending = f"With {them} mended, your code was right on all further inputs that we tried."
    if not repair.is_whole:
        ending = f"Mend {them} first: it may be one of several slips."
    kinds = " and ".join(sorted({edit.kind for _, edit in slips}))
    key = f"edit: {kinds}{', and more' * (not repair.is_whole)}"
    return Diagnosis(key, " ".join([opening, *texts, ending]).strip(), line=lines_of(repair)[0])


def lines_of(repair: Repair) -> list[Line]:
    return [edit.line or code.line(edit.place) for code, edit in repair.slips]


def _slip(code: OwnDefinition, edit: Edit, may_dictate: bool) -> str:
    family = _FAMILIES.get(edit.kind.partition(" ")[0], "It calls the wrong function.")
    slip = _SLIPS.get(edit.kind, family)
    if edit.line:
        return f"Look at {edit.line}: {edit.instruction}. {slip}"
    if edit.instruction[:1].isupper():
        return f"{slip} {edit.instruction}." if may_dictate else slip
    quotes = dict.fromkeys(_quoted(code, node) for node in edit.changes)
    if not may_dictate or edit.kind in _CONCEPTS or edit.instruction:
        quote = capped(heading(next(iter(quotes))), _LONGEST_QUOTE)
        todo = f": {edit.instruction}" * bool(may_dictate and edit.instruction)
        return f"Look at `{quote}` in {code.line(edit.place)}{todo}. {slip}"
    changes = (
        f"In {code.line(old)}, change `{heading(old)}` to "
        f"`{heading(edited(code, old, edit.changes))}`."
        for old in quotes
    )
    return " ".join([*changes, slip])


def _quoted(code: OwnDefinition, changed: ast.AST) -> Any:
    """The statement, or as much of it around the change as is easy to read."""
    quoted, *outer = code.around(changed)
    for node in (node for node in outer if isinstance(node, ast.stmt | ast.expr)):
        if isinstance(quoted, ast.stmt) or len(heading(node)) > _LONGEST_QUOTE:
            break
        quoted = node
    return quoted
