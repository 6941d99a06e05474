"""Edits that put one variable in the place of another, or bring in one that is left out."""

import ast
import difflib
import itertools
from collections.abc import Iterator

from grader.feedback.diagnosis import Line
from grader.feedback.evidence.student_code import (
    Loop,
    OwnDefinition,
    altered,
    called_name,
    heading,
    names_in,
)
from grader.feedback.repair.edit import Edit, Odds, variable
from grader.feedback.repair.patterns import filled

_MOST_VARIABLES = 32
_SOURCES = ("{}", "len({})", "{}.shape[1]")


class Scope:
    """The variables of one definition."""

    def __init__(self, code: OwnDefinition) -> None:
        self.code = code
        arguments = (node.arg for node in code.parents if isinstance(node, ast.arg))
        self.parameters = [name for name in dict.fromkeys(arguments) if name != "self"]
        names = [node for node in code.nodes if isinstance(node, ast.Name)]
        self.stores = [name for name in names if type(name.ctx) is ast.Store]
        self.reads = [name for name in names if type(name.ctx) is ast.Load]
        self.names = [name for name in code.bindings if name not in ("_", "self")][:_MOST_VARIABLES]
        calls = (node.func for node in code.nodes if isinstance(node, ast.Call))
        self.called = {function.id for function in calls if isinstance(function, ast.Name)}
        self.unused = set(self.names) - {name.id for name in self.reads}
        slices = (node.slice for node in code.nodes if isinstance(node, ast.Subscript))
        self.indices = {name.id for each in slices for name in names_in(each)}
        self.alike = {frozenset(pair) for node in code.nodes for pair in _alike(node)}
        loops = (node for node in code.parts if isinstance(node, ast.For))
        counters = [name.id for loop in loops for name in names_in(loop.target, ast.Store)]
        self.alike |= set(map(frozenset, itertools.combinations(counters[:_MOST_VARIABLES], 2)))
        self.functions = [n for n, by in code.binders.items() if by[-1].is_function_or_class]
        self.lengths = [f"len({name})" for name in self.parameters]

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Name) and type(node.ctx) is ast.Load:
            yield from self._replaced(node)
            yield from self._indexed(node) if node.id in self.names else self._global(node)
        if isinstance(node, ast.BinOp | ast.Call | ast.Compare):
            yield from self._swapped(node)
        yield from self._left_out(node)
        yield from self._results(node)

    def undefined(self, name: str) -> Iterator[Edit]:
        """Each name that may be meant, the most similar first."""
        used = (read for read in self.reads if not isinstance(self.code.parents[read], ast.Expr))
        reads = [read for read in used if read.id == name]
        others = [*self.names, *self.functions, "True", "False", "None"]
        others.sort(key=lambda x: -difflib.SequenceMatcher(a=x.lower(), b=name.lower()).ratio())
        others.sort(key=lambda other: other not in self.unused.intersection(self.parameters))
        numpy = f"{self.code.numpy}.{name}"
        for other in [*others[:12], numpy, *self.lengths] if reads else ():
            changes = {read: filled(other) for read in reads}
            yield Edit("undefined name", Odds.HIGH, changes)

    def _global(self, read: ast.Name) -> Iterator[Edit]:
        """A variable of the file is set again further down, or stands in for an argument."""
        binders = self.code.binders.get(read.id, [])
        reads = [other for other in self.reads if other.id == read.id]
        if not binders or binders[-1].is_definition or read is not reads[0]:
            return
        for earlier in binders[:-1]:
            if isinstance(earlier.node, ast.Assign) and isinstance(
                earlier.node.targets[0], ast.Name
            ):
                value, last = ast.unparse(earlier.node.value), binders[-1]
                changes = {each: filled(value) for each in reads}
                fact = f"`{read.id}` is set again there, after `{heading(earlier.node)}`"
                yield Edit("set again", Odds.HIGH, changes, fact, line=Line(last.label, last.line))
        for form, name in itertools.product(_SOURCES, self.parameters):
            changes = {each: filled(form.format(name)) for each in reads}
            yield Edit("global", Odds.GOOD, changes)

    def _known_at(self, node: ast.expr | ast.stmt) -> list[str]:
        """The variables that may have a value there."""
        loops = [outer for outer in self.code.around(node) if isinstance(outer, Loop)]
        last = (loops[-1] if loops else node).end_lineno or 0
        stored = {name.id for name in self.stores if name.lineno <= last}
        return [name for name in self.names if name in stored or name in self.parameters]

    def _replaced(self, read: ast.Name) -> Iterator[Edit]:
        parent = self.code.parents[read]
        is_measured = called_name(parent) == "len" or getattr(parent, "attr", "") == "shape"
        others = self._known_at(read) if read.id in self.names else []
        for name in self.functions if read.id in self.functions else others:
            is_same_sort = (name in self.called) == (read.id in self.called) or name in self.unused
            if name in (read.id, self.code.tree.name) or (others and not is_same_sort):
                continue
            odds = Odds.FAIR if name in self.unused or not others else Odds.REMOTE
            is_likely = is_measured and name in self.parameters
            odds = Odds.GOOD if is_likely or frozenset((name, read.id)) in self.alike else odds
            habit = f"{read.id} {name}" * (odds < Odds.REMOTE)
            yield Edit("wrong variable", odds, {read: variable(name)}, habit=habit)

    def _indexed(self, read: ast.Name) -> Iterator[Edit]:
        """With an index that the function uses elsewhere, or without its first entry."""
        if read.id in self.called or read.id in self.indices:
            return
        parent = self.code.parents[read]
        place = parent if isinstance(parent, ast.Subscript) and parent.value is read else read
        if isinstance(place.ctx, ast.Store) or isinstance(getattr(place, "slice", None), ast.Name):
            return
        is_given = any(x == read.id or {x, read.id} in self.alike for x in self.parameters)
        odds = Odds.FAIR if is_given else Odds.LOW
        for index in (name for name in self._known_at(read) if name in self.indices):
            yield Edit("missing index", odds, {place: filled("V[W]", V=read, W=variable(index))})
        if place is read and isinstance(parent, ast.BinOp | ast.Call) and "np" in self.code.binders:
            twice = [n for n in names_in(parent) if n.id == read.id and n.lineno == read.lineno]
            for pattern in ("V[1:]", "np.append(0, V[1:])", "V[:, 1:]") * (read is twice[0]):
                changes = {each: filled(pattern, V=each) for each in twice}
                yield Edit("first entry", Odds(odds - (pattern[-3] != " ")), changes)

    def _swapped(self, node: ast.expr) -> Iterator[Edit]:
        if isinstance(self.code.parents[node], ast.BinOp):
            return
        reads = [name for name in names_in(node) if name.id in self.names]
        names = dict.fromkeys(name.id for name in reads if name.id not in self.called)
        for first, second in itertools.combinations(names, 2) if len(names) <= 5 else ():
            other = {first: second, second: first}
            changes = {read: variable(other[read.id]) for read in reads if read.id in other}
            yield Edit("swapped variables", Odds.FAIR if len(names) <= 3 else Odds.REMOTE, changes)

    def _results(self, node: ast.AST) -> Iterator[Edit]:
        """A plain value, at an end without a `return` or in the place of a fixed one."""
        own = [name for name in self.names if name not in self.parameters][:3]
        counts = [form.format(name) for name in own for form in ("{} == 1", "len({}) == 1")]
        values = [*self.lengths, "0", "False", "True", *counts]
        match node:
            case ast.FunctionDef(body=[*_, _]):
                last = [one for one in node.body if one in self.code.parts][-1:]
                for end in (one for one in last if not isinstance(one, ast.Return)):
                    for value in *values, *self._known_at(end):
                        instruction = f"After its last line, the function needs `return {value}`"
                        changes = {end: [end, ast.Return(filled(value))]}
                        yield Edit("falls off", Odds.HIGH, changes, instruction)
            case ast.Return(None | ast.Constant() | ast.Tuple([]) | ast.List([]) | ast.Name()):
                for value in values:
                    yield Edit("returned value", Odds.FAIR, {node: ast.Return(filled(value))})

    def _left_out(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(int() | float() as number):
                in_range = called_name(self.code.parents[node]) == "range"
                is_size = type(number) is int and number > 2
                for name in self._known_at(node) + self.lengths * is_size:
                    odds = Odds.HIGH if name in self.unused else Odds.REMOTE
                    odds = min(odds, Odds.HIGH if in_range else Odds.GOOD) if is_size else odds
                    yield Edit(
                        "fixed size" if is_size and in_range else "fixed number",
                        odds,
                        {node: filled(name)},
                        habit=f"{number}{name}",
                    )
            case ast.Call(ast.Name(), arguments, []):
                for name in (each for each in self.parameters if each in self.unused):
                    new = altered(node, args=[*arguments, variable(name)])
                    yield Edit("not passed on", Odds.GOOD, {node: new})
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
            odds = Odds.LOW if name in self.parameters else Odds.REMOTE
            odds = Odds.FAIR if name in self.unused else odds
            yield Edit("missing factor", odds, {value: filled("V * A", V=variable(name), A=value)})
        for name in self.parameters[:3] if not isinstance(holder, ast.BinOp) else ():
            mean = filled("A / len(V)", A=value, V=variable(name))
            yield Edit("missing factor", Odds.LOW, {value: mean})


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
