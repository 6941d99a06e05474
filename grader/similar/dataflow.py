"""Follows what code computes, so that names, temporaries, order and dead lines do not matter."""

import ast
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from grader.similar.spellings import Value, combine, leaf

_LIBRARY = leaf("library")
_UNSET = leaf("unset")


class Step(NamedTuple):
    value: Value
    # How the student wrote it, where `value` would be the same for other spellings.
    spelling: str
    line: int
    # The helper function in which it stands, or "".
    helper: str
    # The name that it gives to the value, if the step is an assignment.
    variable: str = ""


class Dataflow:
    """Gives each variable the Value that describes its computation, and notes every Step."""

    def __init__(self, libraries: Iterable[str], helpers: Mapping[str, ast.FunctionDef]) -> None:
        self.variables = dict.fromkeys(libraries, _LIBRARY)
        self.steps: list[Step] = []
        # Each is followed at its first call, so moving code into a helper hides nothing.
        self._helpers = dict(helpers)
        self._helper = ""
        self._returned = _UNSET
        # What a function returns, changes outside itself, or stops on.
        self._effects: list[Value] = []

    def needed(self) -> set[int]:
        """The whole keys of the values on which some effect depends."""
        keys, values = set(), list(self._effects)
        while values:
            if (value := values.pop()).keys[-1] not in keys:
                keys.add(value.keys[-1])
                values += value.operands
        return keys

    def function(
        self, node: ast.FunctionDef | ast.Lambda, arguments: Iterable[Value] = ()
    ) -> Value:
        outer, returned = self.variables, self._returned
        names = [
            one.arg for one in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
        ]
        self.variables = outer | {name: leaf(f"parameter {at}") for at, name in enumerate(names)}
        self.variables |= zip(names, arguments, strict=False)
        if isinstance(node, ast.Lambda):
            self._returned = self._value(node.body)
        else:
            self.run(node.body)
        result, self.variables, self._returned = self._returned, outer, returned
        return result

    def run(self, statements: Iterable[ast.AST]) -> None:
        for node in statements:
            match node:
                case ast.Assign(targets, value):
                    assigned = self._value(value)
                    for target in targets:
                        self._assign(target, assigned)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, self._value(value))
                case ast.AugAssign(target, operator, value):
                    operands = self._value(target), self._value(value)
                    self._assign(target, self._step(node, _name(operator), operands, "in place"))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name))) as call):
                    # A method whose result is not used is called for what it changes.
                    self._effects.append(changed := self._value(call))
                    if self.variables.get(name, _LIBRARY) is not _LIBRARY:
                        self.variables[name] = changed
                case ast.Return(ast.expr() as value):
                    self._returned = self._value(value)
                    self._effects.append(self._returned)
                case ast.Expr(ast.Call(ast.Name("print")) as call):
                    self._value(call)
                case ast.Expr(ast.Call() as call):
                    self._effects.append(self._value(call))
                case ast.Import() | ast.ImportFrom():
                    self.variables |= dict.fromkeys(imported_names(node), _LIBRARY)
                case ast.If():
                    self._branch(node)
                case ast.For() | ast.While():
                    self._loop(node)
                case ast.FunctionDef(name):
                    self.variables[name] = combine("Lambda", self.function(node))
                case ast.expr():
                    self._value(node)
                case _:
                    self.run(ast.iter_child_nodes(node))

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
                self.steps.append(Step(value, "in a variable", target.lineno, self._helper, name))
            case ast.Tuple(parts) | ast.List(parts):
                for at, part in enumerate(parts):
                    self._assign(part, self._step(target, "item", [value, leaf(str(at))], "a, b ="))
            case ast.Subscript(whole, index):
                operands = self._value(whole), self._value(index), value
                self._effects.append(changed := self._step(target, "set", operands))
                self._assign(whole, changed)
            case ast.Attribute(_, name):
                self._effects.append(self._step(target, f"set {name}", [value]))

    def _branch(self, node: ast.If) -> None:
        test = self._value(node.test)
        before = dict(self.variables)
        self.run(node.body)
        then, self.variables = self.variables, before
        self.run(node.orelse)
        for name, value in {**self.variables, **then}.items():
            sides = then.get(name, _UNSET), self.variables.get(name, _UNSET)
            same = sides[0] is sides[1]
            self.variables[name] = value if same else self._step(node, "if", [test, *sides])
        if isinstance(leaving := node.body[-1], ast.Return | ast.Break | ast.Continue | ast.Raise):
            self._effects.append(self._step(node, f"{_name(leaving)} if", [test]))

    def _loop(self, node: ast.For | ast.While) -> None:
        before = dict(self.variables)
        counted = _as_for_loop(node, self.variables) if isinstance(node, ast.While) else node
        each = counted and self._step(node, "each", [self._value(counted.iter)], _name(node))
        changed = [n for n in _changed_names(node) if before.get(n, _LIBRARY) is not _LIBRARY]
        for name in changed:
            self.variables[name] = combine("so far", before[name])
        if counted and each:
            self._assign(counted.target, each)
        elif isinstance(node, ast.While):
            self._effects.append(self._step(node, "while", [self._value(node.test)]))
        self.run((counted or node).body)
        for name in changed:
            self.variables[name] = self._step(node, "in the end", [self.variables[name]])
        self.run(node.orelse)

    def _value(self, node: ast.AST) -> Value:
        match node:
            case ast.Name(name):
                return self.variables.get(name) or leaf(name)
            case ast.Constant(float(number)):
                return leaf(repr(number).removesuffix(".0"))
            case ast.Constant(int(number)) if abs(number) > 1e30:
                return leaf(hex(number))
            case ast.Constant(constant):
                return leaf(repr(constant))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                operation, operands = _name(operator), [left, right]
            case ast.UnaryOp(operator, operand):
                operation, operands = _name(operator), [operand]
            case ast.BoolOp(operator, operands):
                operation = _name(operator)
            case ast.Attribute(owner, operation):
                if (value := self._value(owner)) is _LIBRARY:
                    return _LIBRARY if operation in ("linalg", "random") else leaf(operation)
                return self._step(node, operation, [value], operation)
            case ast.Subscript(whole, index):
                operation, operands = "item", [whole, index]
            case ast.IfExp(test, then, otherwise):
                operation, operands = "if", [test, then, otherwise]
            case ast.Call():
                return self._call(node)
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node)
            case ast.Lambda():
                return combine("Lambda", self.function(node))
            case ast.Slice(lower, upper, step):
                parts = [self._value(part) if part else _UNSET for part in (lower, upper, step)]
                return combine("slice", *parts)
            case _:
                operation = _name(node)
                operands = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
        values = [self._value(operand) for operand in operands]
        return self._step(node, operation, values, operation)

    def _call(self, node: ast.Call) -> Value:
        """`np.sum(a, axis=0)`, `a.sum(0)` and `sum(a, 0)` are one operation."""
        keywords = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        arguments = [self._value(one) for one in (*node.args, *(k.value for k in keywords))]
        match node.func:
            case ast.Attribute(owner, name):
                if (value := self._value(owner)) is _LIBRARY:
                    return self._step(node, name, arguments, f"library.{name}")
                return self._step(node, name, [value, *arguments], f".{name}")
            case ast.Name(name) if name in self._helpers:
                caller, self._helper = self._helper, name
                result = self.function(self._helpers.pop(name), arguments)
                self._helper = caller
                return result
            case ast.Name(name) if self.variables.get(name, _LIBRARY) is _LIBRARY:
                return self._step(node, name, arguments, name)
        return self._step(node, "call", [self._value(node.func), *arguments])

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp) -> Value:
        """The same Value as that of a loop that appends."""
        outer = dict(self.variables)
        for loop in node.generators:
            self._assign(loop.target, self._step(node, "each", [self._value(loop.iter)], "[for]"))
        so_far = combine("so far", combine("List"))
        result = self._step(node, "append", [so_far, self._value(node.elt)])
        for test in (test for loop in node.generators for test in loop.ifs):
            result = self._step(node, "if", [self._value(test), result, so_far])
        self.variables = outer
        return self._step(node, "in the end", [result])

    def _step(
        self, node: ast.AST, operation: str, operands: Iterable[Value], spelling: str = ""
    ) -> Value:
        value = combine(operation, *operands)
        self.steps.append(Step(value, spelling, getattr(node, "lineno", 1), self._helper))
        return value


def imported_names(node: ast.AST) -> list[str]:
    aliases = node.names if isinstance(node, ast.Import | ast.ImportFrom) else []
    return [(alias.asname or alias.name).partition(".")[0] for alias in aliases]


def _name(node: ast.AST) -> str:
    return type(node).__name__


def _changed_names(loop: ast.AST) -> list[str]:
    names = set()
    for node in ast.walk(loop):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                names.add(name)
    return sorted(names)


def _as_for_loop(loop: ast.While, variables: Mapping[str, Value]) -> ast.For | None:
    """The `for` loop that a `while` loop with a counter stands for."""
    match loop.test:
        case ast.Compare(ast.Name(name) as counter, [ast.Lt()], [stop]) | ast.Compare(
            stop, [ast.Gt()], [ast.Name(name) as counter]
        ) if name in variables:
            counting = (f"{name} += 1", f"{name} = {name} + 1")
            body = [
                node
                for node in loop.body
                if not isinstance(node, ast.Assign | ast.AugAssign)
                or ast.unparse(node) not in counting
            ]
            if len(body) == len(loop.body) - 1:
                values = ast.Call(ast.Name("range"), [counter, stop], [], lineno=loop.lineno)
                return ast.For(counter, values, body, [])
    return None
