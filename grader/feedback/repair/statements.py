"""Edits to whole statements: what they assign, where they stand, and whether they repeat."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from grader.feedback.evidence.student_code import Loop, OwnDefinition, altered, heading, names_in
from grader.feedback.repair.edit import Changes, Edit, Odds, assignment, edited, variable
from grader.feedback.repair.patterns import filled

_Simple = ast.Assign | ast.AugAssign | ast.Expr
_Block = ast.For | ast.While | ast.If


def statement_edits(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.stmt):
        return
    is_in_loop = any(isinstance(outer, Loop) for outer in code.around(node)[1:])
    yield from _surplus(code, node)
    yield from _assignments(node, is_in_loop)
    yield from _control(node)
    if isinstance(node, _Block):
        yield from _moved_out(node)
    if isinstance(node, ast.If) and is_in_loop:
        yield from _best_so_far(code, node)
    if isinstance(node, Loop):
        yield from _compounded(node.body)
        yield from _from_old_values(code, node)
    for block in getattr(node, "body", []), getattr(node, "orelse", []):
        yield from _reordered(block)
        yield from _moved_in(block)


def guards(code: OwnDefinition) -> Iterator[Edit]:
    """A case of its own for an empty input."""
    first: Any = next((one for one in code.parts if one is not code.tree), None)
    for name in code.parameters(None) if first and first in code.tree.body else ():
        for value in "0", "False", "True", "V":
            guard = filled(f"if len(V) == 0: return {value}", V=variable(name))
            instruction = f"Begin the function with `{heading(guard)}: {heading(guard.body[0])}`"
            yield Edit("empty input", Odds.HIGH, {first: [guard, first]}, instruction)


def _assignments(node: ast.stmt, is_in_loop: bool) -> Iterator[Edit]:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            for op, odds in (ast.Add(), Odds.GOOD), (ast.Sub(), Odds.FAIR), (ast.Mult(), Odds.LOW):
                if is_in_loop:
                    yield Edit("overwrites", odds, {node: ast.AugAssign(target, op, value)})
        case ast.Expr(ast.BinOp() | ast.Call() | ast.Compare() | ast.Name() as value):
            reads = sorted(names_in(value), key=lambda name: name.col_offset)
            for name in dict.fromkeys(read.id for read in reads[:2]):
                yield Edit("result not kept", Odds.FAIR, {node: assignment(name, value)})
            yield Edit("no return", Odds.GOOD, {node: ast.Return(value)})


def _control(node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.If(test, [*_, ast.Assign() | ast.AugAssign()] as body, []):
            yield Edit("if for while", Odds.GOOD, {node: ast.While(test, body, [])})
        case ast.Break() | ast.Continue():
            other = ast.Continue() if isinstance(node, ast.Break) else ast.Break()
            yield Edit("break, continue", Odds.GOOD, {node: other})


def _surplus(code: OwnDefinition, node: ast.AST) -> Iterator[Edit]:
    """These go first. Where one passes, so do edits that only switch the same code off."""
    is_alone = getattr(code.parents.get(node), "body", None) == [node]
    rest = ", and leave `pass` in its place" * (is_alone and not getattr(node, "orelse", None))
    match node:
        case ast.If(_, body, orelse):
            instruction = f"take out this condition and the code under it{rest}"
            yield Edit("surplus case", Odds.HIGH, {node: orelse or [ast.Pass()]}, instruction)
            instruction = "do what stands under it in every case"
            yield Edit("surplus case", Odds.GOOD, {node: body}, instruction)
        case ast.Assign([ast.Name(name)]) if code.bindings[name] == 1:
            pass
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break():
            yield Edit("surplus statement", Odds.HIGH, {node: ast.Pass()}, f"take it out{rest}")


def _named(block: _Block) -> str:
    return f"the {'`if`' if isinstance(block, ast.If) else 'loop'} of line {block.lineno}"


def _moved_out(block: _Block) -> Iterator[Edit]:
    body, is_loop = block.body, isinstance(block, Loop)
    match body[-1]:
        case ast.If(orelse=[ast.Return() as early]) as choice if is_loop:
            shorter = altered(block, body=[*body[:-1], altered(choice, orelse=[])])
            instruction = "take it out of the `else`, and put it after the loop"
            moved: Changes = {early: early, block: [shorter, early]}
            yield Edit("too far in", Odds.HIGH, moved, instruction)
    if len(body) < 2:
        return
    after = [altered(block, body=body[:-1]), last := body[-1]]
    odds = Odds.HIGH if isinstance(last, ast.Return | ast.If) and is_loop else Odds.GOOD
    instruction = f"indent it less, so that it comes after {_named(block)}"
    yield Edit("too far in", odds, {last: last, block: after}, instruction)
    for inner in (each for each in body if is_loop and isinstance(each, ast.Assign)):
        before = [inner, altered(block, body=[each for each in body if each is not inner])]
        changes: Changes = {inner: inner, block: before}
        yield Edit("too far in", Odds.GOOD, changes, f"move it above {_named(block)}")


def _moved_in(statements: list[ast.stmt]) -> Iterator[Edit]:
    for index, block in enumerate(statements):
        if not isinstance(block, _Block):
            continue
        for after in statements[index + 1 : index + 2]:
            longer = altered(block, body=[*block.body, after])
            instruction = f"indent it, so that it belongs to {_named(block)}"
            yield Edit("too far out", Odds.GOOD, {after: [], block: longer}, instruction)
        if isinstance(block, ast.If):
            continue
        stored = {name.id for name in names_in(block, ast.Store)}
        for before in (each for each in statements[:index] if isinstance(each, ast.Assign)):
            is_stale = any(name.id in stored for name in names_in(before))
            odds = Odds.HIGH if is_stale else Odds.FAIR
            first = altered(block, body=[before, *block.body])
            instruction = f"move it into {_named(block)}, as its first statement"
            yield Edit("too far out", odds, {before: [], block: first}, instruction)
            if is_stale:
                again = altered(block, body=[*block.body, before])
                instruction = f"repeat it at the end of {_named(block)}"
                yield Edit("too far out", odds, {before: before, block: again}, instruction)


def _reordered(statements: list[ast.stmt]) -> Iterator[Edit]:
    """Only where one of the two uses a name of the other's."""
    names = {one: {getattr(node, "id", "") for node in ast.walk(one)} - {""} for one in statements}
    for distance, odds in (1, Odds.GOOD), (2, Odds.LOW):
        for first, second in zip(statements, statements[distance:], strict=False):
            is_movable = isinstance(first, _Simple | ast.If) and isinstance(
                second, _Simple | _Block
            )
            if is_movable and names[first] & names[second]:
                instruction = f"move it below line {second.end_lineno}"
                changes: Changes = {first: [], second: [second, first]}
                yield Edit("order of statements", odds, changes, instruction)


def _best_so_far(code: OwnDefinition, choice: ast.If) -> Iterator[Edit]:
    """`if cost < lowest:`, with nothing that lowers `lowest`, or that notes where that was."""
    if not isinstance(test := choice.test, ast.Compare):
        return
    stored = {name.id for name in names_in(choice, ast.Store)}
    loop = next(outer for outer in code.around(choice) if isinstance(outer, Loop))
    changing = dict.fromkeys(name.id for name in names_in(loop, ast.Store))
    returned = (name for name in names_in(code.result(None) or test) if code.bindings[name.id])
    unchanged = [name for name in returned if name.id not in changing]
    compared = itertools.permutations([test.left, test.comparators[0]])
    for best, value in *compared, *itertools.product(unchanged, map(variable, reversed(changing))):
        if stored and isinstance(best, ast.Name) and best.id not in stored:
            new = altered(choice, body=[update := assignment(best.id, value), *choice.body])
            instruction = f"add `{heading(update)}` as the first statement under it"
            yield Edit("best not updated", Odds.GOOD, {choice: new}, instruction)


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
        own = assignment(fresh := f"{name}_now", value)
        if reads := [n for later in body[index + 1 :] for n in names_in(later) if n.id == name]:
            changes: Changes = {statement: own} | {read: variable(fresh) for read in reads}
            instruction = f"write `{heading(own)}`, and use `{fresh}` in the rest of the loop"
            yield Edit("compounds", Odds.FAIR, changes, instruction)


def _from_old_values(code: OwnDefinition, loop: ast.For | ast.While) -> Iterator[Edit]:
    """A vector is updated entry by entry, where all entries should see the old one."""
    stores = [
        (node, node.value.id)
        for node in ast.walk(loop)
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name)
        if isinstance(node.ctx, ast.Store)
    ]
    for name, last in {name: store for store, name in stores}.items():
        targets, old = {store.value for store, _ in stores}, f"{name}_old"
        reads = [n for n in names_in(loop) if n.id == name and n.lineno <= last.lineno]
        changes = {read: variable(old) for read in reads if read not in targets}
        snapshot = assignment(old, filled("V.copy()", V=variable(name)))
        if changes and loop.body[0].lineno <= min(read.lineno for read in changes):
            instruction = f"begin each round of {_named(loop)} with `{heading(snapshot)}`, and "
            instruction += f"work out the new entries from `{old}`"
            body = [snapshot, *edited(code, loop, changes).body]
            both: Changes = {last: last, loop: altered(loop, body=body)}
            yield Edit("updates too soon", Odds.GOOD, both, instruction)
