"""Edits that put one variable in the place of another, or bring in one that is left out."""

import ast
import itertools
from collections.abc import Iterator

from grader.feedback.evidence.student_code import OwnDefinition, altered, names_in
from grader.feedback.repair.edit import (
    Edit,
    Loop,
    Odds,
    called_name,
    variable,
)
from grader.feedback.repair.patterns import filled

_MOST_VARIABLES = 24
_MOST_GLOBALS = 3
_SOURCES = ("{}", "len({})", "{}.shape[1]")


def variable_edits(code: OwnDefinition) -> Iterator[Edit]:
    bodies = code.tree.body if isinstance(code.tree, ast.ClassDef) else [code.tree]
    for function in bodies:
        if isinstance(function, ast.FunctionDef):
            yield from _Scope(code, function).edits()


class _Scope:
    def __init__(self, code: OwnDefinition, function: ast.FunctionDef) -> None:
        self.code = code
        inside = set(ast.walk(function))
        self.nodes = [node for node in code.nodes if node in inside]
        self.parameters = [each.arg for each in function.args.args if each.arg != "self"]
        self.stores = names_in(function, ast.Store)
        names = dict.fromkeys([*self.parameters, *(name.id for name in self.stores)])
        self.reads = [n for n in self.nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Load]
        called = {n.func.id for n in self.nodes if type(n) is ast.Call and type(n.func) is ast.Name}
        self.called = called & names.keys()
        self.names = [name for name in names if name != "_"][:_MOST_VARIABLES]
        self.unused = set(self.names) - {name.id for name in self.reads}
        slices = (node.slice for node in self.nodes if isinstance(node, ast.Subscript))
        self.indices = {name.id for each in slices for name in names_in(each)}
        self.alike = {frozenset(pair) for node in self.nodes for pair in _alike(node)}
        loops = (node for node in self.nodes if isinstance(node, ast.For))
        counters = [name.id for loop in loops for name in names_in(loop.target, ast.Store)]
        self.alike |= set(map(frozenset, itertools.combinations(counters[:_MOST_VARIABLES], 2)))

    def edits(self) -> Iterator[Edit]:
        yield from self._globals()
        for read in self.reads:
            if read.id in self.names:
                yield from self._replaced(read)
                yield from self._indexed(read)
        for node in self.nodes:
            yield from self._left_out(node)
            if isinstance(node, ast.BinOp | ast.Call | ast.Compare):
                yield from self._swapped(node)

    def _globals(self) -> Iterator[Edit]:
        """Variables of the file that are read in place of what the arguments give."""
        reads = [n for n in self.reads if n.id in self.code.global_variables.difference(self.names)]
        names = list(dict.fromkeys(read.id for read in reads))[:_MOST_GLOBALS]
        sources = [form.format(each) for form in _SOURCES for each in self.parameters]
        unused = [each for each in self.parameters if each in self.unused]
        choices = [{name: source} for name in names for source in sources]
        for chosen in (
            itertools.permutations(unused[:_MOST_GLOBALS], len(names)) if names[1:] else ()
        ):
            choices.append(dict(zip(names, chosen, strict=True)))
        for choice in choices:
            changes = {
                n: ast.parse(choice[n.id], mode="eval").body for n in reads if n.id in choice
            }
            listed = " and ".join(f"`{name}`" for name in choice)
            reason = f"The global {listed}, from elsewhere in your file, fits only that data."
            yield Edit("global", Odds.GOOD, changes, reason)

    def _known_at(self, node: ast.expr) -> list[str]:
        """The variables that may have a value there."""
        loops = [outer for outer in self.code.around(node) if isinstance(outer, Loop)]
        last = loops[-1].end_lineno if loops else node.lineno
        stored = {name.id for name in self.stores if name.lineno <= (last or 0)}
        return [name for name in self.names if name in stored or name in self.parameters]

    def _replaced(self, read: ast.Name) -> Iterator[Edit]:
        parent = self.code.parents[read]
        is_measured = called_name(parent) == "len" or getattr(parent, "attr", "") == "shape"
        for name in self._known_at(read):
            is_same_sort = (name in self.called) == (read.id in self.called) or name in self.unused
            if name == read.id or not is_same_sort:
                continue
            odds = Odds.FAIR if name in self.unused else Odds.REMOTE
            if frozenset((name, read.id)) in self.alike or (
                is_measured and name in self.parameters
            ):
                odds = Odds.GOOD
            reason = f"`{read.id}` stands where `{name}` belongs."
            habit = reason if odds < Odds.REMOTE else ""
            yield Edit("wrong variable", odds, {read: variable(name)}, reason, habit=habit)

    def _indexed(self, read: ast.Name) -> Iterator[Edit]:
        """With an index that the function uses elsewhere."""
        if read.id in self.called or read.id in self.indices:
            return
        parent = self.code.parents[read]
        place = parent if isinstance(parent, ast.Subscript) and parent.value is read else read
        if isinstance(place.ctx, ast.Store) or isinstance(getattr(place, "slice", None), ast.Name):
            return
        for index in (name for name in self._known_at(read) if name in self.indices):
            odds = Odds.FAIR if read.id in self.parameters else Odds.LOW
            new = ast.Subscript(read, variable(index), ast.Load())
            reason = f"Only the part of `{read.id}` that `{index}` picks belongs there."
            yield Edit("missing index", odds, {place: new}, reason)

    def _swapped(self, node: ast.expr) -> Iterator[Edit]:
        if isinstance(self.code.parents[node], ast.BinOp):
            return
        reads = [name for name in names_in(node) if name.id in self.names]
        names = dict.fromkeys(name.id for name in reads if name.id not in self.called)
        for first, second in itertools.combinations(names, 2):
            other = {first: second, second: first}
            changes = {read: variable(other[read.id]) for read in reads if read.id in other}
            reason = f"`{first}` and `{second}` have changed places."
            odds = Odds.FAIR if len(names) <= 3 else Odds.REMOTE
            yield Edit("swapped variables", odds, changes, reason)

    def _left_out(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(int() | float()) if self.code.parents[node] in self.nodes:
                for name in self._known_at(node):
                    odds = Odds.HIGH if name in self.unused else Odds.REMOTE
                    reason = f"A fixed number stands where `{name}` belongs."
                    yield Edit("fixed number", odds, {node: variable(name)}, reason)
            case ast.Call(ast.Name(), arguments, []):
                for name in (each for each in self.parameters if each in self.unused):
                    new = altered(node, args=[*arguments, variable(name)])
                    reason = f"`{name}` is not passed on."
                    yield Edit("not passed on", Odds.GOOD, {node: new}, reason)
            case (
                ast.AugAssign(value=value)
                | ast.Return(ast.BinOp() | ast.Name() | ast.Call() as value)
                | ast.Assign(value=ast.BinOp(_, ast.Add() | ast.Sub(), value) | value)
            ) if not isinstance(value, ast.Constant | ast.List | ast.Tuple):
                yield from self._factors(node, value)
            case ast.BinOp(_, ast.Add() | ast.Sub(), ast.BinOp(op=ast.Mult()) as term):
                yield from self._factors(node, term)

    def _factors(self, holder: ast.AST, value: ast.expr) -> Iterator[Edit]:
        for name in (each for each in self._known_at(value) if each not in self.called):
            odds = Odds.LOW if isinstance(holder, ast.AugAssign | ast.BinOp) else Odds.REMOTE
            odds = Odds.FAIR if name in self.unused else odds
            product = ast.BinOp(variable(name), ast.Mult(), value)
            yield Edit("missing factor", odds, {value: product}, f"The factor `{name}` is missing.")
        for name in self.parameters[:2] if isinstance(holder, ast.Return) else ():
            mean = filled("A / len(V)", A=value, V=variable(name))
            yield Edit("missing factor", Odds.LOW, {value: mean}, "A division is missing.")


def _alike(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Variables that hold the same sort of thing, and so are easily taken for each other."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            for target, value in zip(targets, values, strict=False):
                yield from _alike(ast.Assign([target], value))
        case ast.Assign([ast.Tuple([ast.Name(one), ast.Name(other)])]):
            yield one, other
        case ast.Assign([ast.Name(one)], value):
            reads = names_in(value)
            if isinstance(value, ast.BinOp | ast.Subscript):
                reads = [min(reads, key=lambda name: name.col_offset)] if reads else []
            yield from ((one, read.id) for read in reads if len(reads) <= 3)
        case ast.Compare(ast.Name(one), _, [ast.Name(other)]):
            yield one, other
        case ast.BinOp(ast.Name(one), ast.Add() | ast.Sub(), ast.Name(other)):
            yield one, other
