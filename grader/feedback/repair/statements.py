"""Edits to whole statements: what they assign, where they stand, and whether they repeat."""

import ast
import itertools
from collections.abc import Iterator

from grader.feedback.evidence.student_code import OwnDefinition, altered, names_in
from grader.feedback.repair.edit import (
    Changes,
    Edit,
    Loop,
    Odds,
    heading,
    variable,
)

_Simple = ast.Assign | ast.AugAssign | ast.Expr
_Block = ast.For | ast.While | ast.If


def statement_edits(code: OwnDefinition) -> Iterator[Edit]:
    for node in code.nodes:
        yield from _surplus(code, node)
        if not isinstance(node, ast.stmt):
            continue
        is_in_loop = any(isinstance(outer, Loop) for outer in code.around(node)[1:])
        yield from _assignments(node, is_in_loop)
        yield from _control(node)
        if isinstance(node, _Block):
            yield from _moved_out(node)
        if isinstance(node, ast.If) and is_in_loop:
            yield from _best_so_far(code, node)
        for block in getattr(node, "body", []), getattr(node, "orelse", []):
            yield from _reordered(code, block)
            yield from _moved_in(code, block)
            yield from _compounded(block) if isinstance(node, Loop) else ()


def _named(block: _Block) -> str:
    return "`if`" if isinstance(block, ast.If) else "loop"


def _assignments(node: ast.stmt, is_in_loop: bool) -> Iterator[Edit]:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            reason = f"`=` overwrites `{heading(target)}` in each round, so only the last counts."
            for op, odds in (ast.Add(), Odds.GOOD), (ast.Sub(), Odds.FAIR), (ast.Mult(), Odds.LOW):
                if is_in_loop:
                    yield Edit("overwrites", odds, {node: ast.AugAssign(target, op, value)}, reason)
        case ast.Expr(ast.BinOp() | ast.Call() | ast.Compare() as value):
            reads = sorted(names_in(value), key=lambda name: name.col_offset)
            for name in dict.fromkeys(read.id for read in reads[:2]):
                kept = ast.Assign([ast.Name(name, ast.Store())], value)
                yield Edit("result not kept", Odds.FAIR, {node: kept})
            yield Edit("no return", Odds.FAIR, {node: ast.Return(value)})


def _control(node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.If(test, [*_, ast.Assign() | ast.AugAssign()] as body, []):
            yield Edit("if for while", Odds.GOOD, {node: ast.While(test, body, [])})
        case ast.While(test, body, []):
            yield Edit("while for if", Odds.LOW, {node: ast.If(test, body, [])})
        case ast.Break() | ast.Continue():
            other = ast.Continue() if isinstance(node, ast.Break) else ast.Break()
            reason = "`break` ends the loop, and `continue` only this round."
            yield Edit("break, continue", Odds.GOOD, {node: other}, reason)


def _surplus(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    """These go first. Where one passes, so do edits that only switch the same code off."""
    match node:
        case ast.If(_, body, orelse):
            instruction = "take out this condition and the code under it"
            yield Edit("surplus case", Odds.HIGH, {node: orelse or [ast.Pass()]}, "", instruction)
            instruction = "do what stands under it in every case"
            yield Edit("surplus case", Odds.HIGH, {node: body}, "", instruction)
        case ast.Assign([ast.Name(name)]) if code.bindings[name] == 1:
            pass
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break():
            yield Edit("surplus statement", Odds.GOOD, {node: ast.Pass()}, "", "take it out")


def _moved_out(block: _Block) -> Iterator[Edit]:
    body, name = block.body, _named(block)
    match body[-1]:
        case ast.If(orelse=[ast.Return() as early]) as choice if isinstance(block, Loop):
            shorter = altered(block, body=[*body[:-1], altered(choice, orelse=[])])
            reason = "Where it stands, the loop always ends in its first round."
            instruction = "take it out of the `else`, and put it after the loop"
            moved: Changes = {early: early, block: [shorter, early]}
            yield Edit("too far in", Odds.HIGH, moved, reason, instruction)
    if len(body) < 2:
        return
    last, reason = body[-1], "Indentation decides what belongs to it."
    after = [altered(block, body=body[:-1]), last]
    odds = Odds.HIGH if isinstance(last, ast.Return) and name == "loop" else Odds.GOOD
    instruction = f"indent it less, so that it comes after the {name}"
    yield Edit("too far in", odds, {last: last, block: after}, reason, instruction)
    for inner in body if isinstance(block, Loop) else ():
        if isinstance(inner, ast.Assign):
            before = [inner, altered(block, body=[each for each in body if each is not inner])]
            reason = "Where it stands, it starts afresh in every round."
            changes: Changes = {inner: inner, block: before}
            yield Edit("too far in", Odds.GOOD, changes, reason, "move it above the loop")


def _moved_in(code: OwnDefinition, statements: list[ast.stmt]) -> Iterator[Edit]:
    for index, block in enumerate(statements):
        if not isinstance(block, _Block):
            continue
        where = f"the {_named(block)} of line {code.line(block)}"
        for after in statements[index + 1 : index + 2]:
            longer = altered(block, body=[*block.body, after])
            instruction = f"indent it, so that it belongs to {where}"
            yield Edit("too far out", Odds.GOOD, {after: [], block: longer}, "", instruction)
        if isinstance(block, ast.If):
            continue
        stored = {name.id for name in names_in(block, ast.Store)}
        for before in (each for each in statements[:index] if isinstance(each, ast.Assign)):
            is_stale = any(name.id in stored for name in names_in(before))
            odds = Odds.HIGH if is_stale else Odds.FAIR
            reason = "It runs only once, but is needed afresh in every round."
            first = altered(block, body=[before, *block.body])
            instruction = f"move it into {where}, as its first statement"
            yield Edit("too far out", odds, {before: [], block: first}, reason, instruction)
            if is_stale:
                again = altered(block, body=[*block.body, before])
                instruction = f"repeat it at the end of {where}"
                yield Edit("too far out", odds, {before: before, block: again}, reason, instruction)


def _reordered(code: OwnDefinition, statements: list[ast.stmt]) -> Iterator[Edit]:
    for distance, odds in (1, Odds.GOOD), (2, Odds.LOW):
        for first, second in zip(statements, statements[distance:], strict=False):
            if isinstance(first, _Simple | ast.If) and isinstance(second, _Simple | _Block):
                instruction = f"move it below `{heading(second)}` of line {code.line(second)}"
                instruction += " and what belongs to that" * isinstance(second, _Block)
                changes: Changes = {first: [], second: [second, first]}
                yield Edit("order of statements", odds, changes, "", instruction)


def _best_so_far(code: OwnDefinition, choice: ast.If) -> Iterator[Edit]:
    """`if cost < lowest:`, with nothing that lowers `lowest`, or that notes where that was."""
    if not isinstance(test := choice.test, ast.Compare):
        return
    stored = {name.id for name in names_in(choice, ast.Store)}
    loop = next(outer for outer in code.around(choice) if isinstance(outer, Loop))
    changing = dict.fromkeys(name.id for name in names_in(loop, ast.Store))
    returns = (node for node in code.nodes if isinstance(node, ast.Return))
    returned = (name for node in returns for name in names_in(node) if code.bindings[name.id])
    unchanged = [name for name in returned if name.id not in changing]
    compared = itertools.permutations([test.left, test.comparators[0]])
    for best, value in (
        *compared,
        *itertools.product(unchanged, map(variable, reversed(changing))),
    ):
        if stored and isinstance(best, ast.Name) and best.id not in stored:
            update = ast.Assign([ast.Name(best.id, ast.Store())], value)
            new = altered(choice, body=[update, *choice.body])
            reason = f"`{best.id}` is never updated, so it keeps its first value."
            instruction = f"add `{heading(update)}` as the first statement under it"
            yield Edit("best not updated", Odds.GOOD, {choice: new}, reason, instruction)


def _compounded(body: list[ast.stmt]) -> Iterator[Edit]:
    """`rate = rate / t` in a loop, where each round should start from the first `rate`."""
    for index, statement in enumerate(body):
        match statement:
            case ast.AugAssign(ast.Name(name), op, value):
                value = ast.BinOp(variable(name), op, value)
            case ast.Assign([ast.Name(name)], value) if name in (n.id for n in names_in(value)):
                pass
            case _:
                continue
        fresh = f"{name}_now"
        own = ast.Assign([ast.Name(fresh, ast.Store())], value)
        reads = [n for later in body[index + 1 :] for n in names_in(later) if n.id == name]
        if reads:
            changes: Changes = {statement: own} | {read: variable(fresh) for read in reads}
            reason = f"You overwrite `{name}`, so each round builds on the changes of those before."
            instruction = f"write `{heading(own)}`, and use `{fresh}` in the rest of the loop"
            yield Edit("compounds", Odds.FAIR, changes, reason, instruction)
