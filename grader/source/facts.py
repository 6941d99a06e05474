"""What one top-level statement may read, bind and change, judged from its text alone."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, get_args

from grader.source import libraries
from grader.source.effects import Budget, Effects, TangledError, close_scope
from grader.source.expressions import (
    Chain,
    Function,
    carried,
    chain,
    copied_at_once,
    is_immutable,
    is_inert,
    is_new,
    is_writing_mode,
    last_name,
    mutable_defaults,
    objects_of,
)

_Named = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True, slots=True)
class Facts:
    now: Effects
    # When the functions that it defines are called.
    later: Effects
    # Nothing can change what it binds, short of setting an attribute on it.
    is_inert: bool


def gather(node: ast.stmt, *, size: int) -> Facts:
    """`size` is the length of the statement's text."""
    scope = _Scope(Effects(), Budget(1000 + 3 * size))
    try:
        scope.visit(node)
        return Facts(scope.effects, scope.later, is_inert(node))
    except (RecursionError, TangledError):
        # It counts as `exec` does, so that nothing is skipped.
        targets = node.targets if isinstance(node, ast.Assign) else []
        binds = {node.name} if isinstance(node, _Named) else set(map(last_name, targets))
        return Facts(Effects(binds=binds, uses={("exec",)}), Effects(), is_inert=False)


class _Scope:
    def __init__(self, later: Effects, budget: Budget) -> None:
        self.budget = budget
        self.effects = Effects()
        # Where the effects of the functions defined here go.
        self.later = later
        self.carried_by: dict[ast.expr, list[str]] = {}
        # Iterators that are used up where they are made.
        self.consumed: set[ast.expr] = set()

    def visit(self, node: ast.AST) -> None:
        if method := _VISITORS.get(type(node)):
            method(self, node)
        else:
            self.visit_all(ast.iter_child_nodes(node))

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    def use(self, node: ast.Name | ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.assign(node, None)
            return
        inner: ast.expr = node
        while isinstance(inner, ast.Attribute | ast.Subscript):
            if isinstance(inner, ast.Subscript):
                self.visit(inner.slice)
            inner = inner.value
        if isinstance(inner, ast.Name):
            self.effects.reads.add(inner.id)
        else:
            self.visit(inner)
        self.effects.uses.add(chain(node))
        # Whoever gets hold of `a.append` may call it.
        if isinstance(node, ast.Attribute) and node.attr in libraries.CONTAINER_METHODS:
            self.effects.receivers.update(objects_of(node.value))

    def assign(self, target: ast.expr, value: ast.expr | None, *, whole: bool = True) -> None:
        if isinstance(target, ast.Name):
            self.effects.binds.add(target.id)
            if value is not None:
                self.flow([target.id], [value])
                if not (whole and is_new(value)):
                    self.effects.aliases.add(target.id)
                if whole and isinstance(value, ast.Name | ast.Attribute) and not is_new(value):
                    self.effects.renames.add((target.id, chain(value)))
        elif isinstance(target, ast.Attribute | ast.Subscript):
            self.visit_all(ast.iter_child_nodes(target))
            self.change(target.value, [value] if value else [])
        else:
            for part in ast.iter_child_nodes(target):
                if isinstance(part, ast.expr):
                    self.assign(part, value, whole=False)

    def flow(self, targets: Iterable[str], values: Iterable[ast.expr]) -> None:
        sources = self.carried(values)
        for target in targets:
            self.budget.spend(len(sources))
            self.effects.flows.update((target, source) for source in sources)

    def carried(self, values: Iterable[ast.expr]) -> list[str]:
        names: list[str] = []
        for value in values:
            if value not in self.carried_by:
                self.carried_by[value] = list(carried(value))
            names += self.carried_by[value]
            self.budget.spend(1 + len(self.carried_by[value]))
        return names

    def change(self, node: ast.expr, stored: list[ast.expr]) -> None:
        objects = objects_of(node)
        self.budget.spend(1)
        self.effects.changes.update(objects)
        self.flow((found[0] for found in objects), stored)

    def assignment(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        self.visit_all([node.value, getattr(node, "annotation", None)])
        for target in targets:
            self.assign(target, node.value, whole=len(targets) == 1)
        if len(targets) > 1:
            self.flow((name for target in targets for name in carried(target)), targets)

    def augmented(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        stored = [node.value] if isinstance(node.op, ast.Add | ast.BitOr) else []
        self.assign(node.target, None)
        self.change(node.target, stored)
        self.effects.reads.update(carried(node.target))

    def loop(self, node: ast.For | ast.AsyncFor) -> None:
        self.consumed.add(node.iter)
        self.assign(node.target, node.iter, whole=False)
        self.visit_all([node.iter, *node.body, *node.orelse])

    def context(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        if node.optional_vars:
            self.assign(node.optional_vars, node.context_expr)

    def matching(self, node: ast.Match) -> None:
        self.visit_all(ast.iter_child_nodes(node))
        for part in (part for case in node.cases for part in ast.walk(case.pattern)):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                self.assign(ast.Name(name), node.subject, whole=False)

    def call(self, node: ast.Call) -> None:
        effects = self.effects
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        callee, name = chain(node.func), last_name(node.func)
        if name not in libraries.STORING_METHODS and name not in libraries.MAKES_ITERATOR:
            self.consumed.update(arguments)
        self.visit_all([node.func, *arguments])
        effects.calls.add(callee)
        effects.passes.update((callee[0], one) for one in self.carried(arguments))
        effects.has_state |= name in libraries.MAKES_ITERATOR and node not in self.consumed
        if isinstance(node.func, ast.Attribute):
            receivers = objects_of(node.func.value)
            effects.passes.update((callee[0], found[0]) for found in receivers)
            if not libraries.only_reads(name):
                effects.receivers.update(receivers)
            if name in libraries.STORING_METHODS:
                self.flow((found[0] for found in receivers), arguments)
        for changed in libraries.changed_arguments(callee, node.args):
            self.change(changed, arguments)
        for keyword in node.keywords:
            if keyword.arg and libraries.CHANGING_KEYWORD.fullmatch(keyword.arg):
                for value in arguments if is_immutable(keyword.value) else [keyword.value]:
                    self.change(value, [])
        if name == "open" and any(map(is_writing_mode, arguments)):
            effects.uses.add(("", "write"))

    def importing(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                dotted = alias.name
                name = alias.asname or dotted.partition(".")[0]
                origin = dotted if alias.asname else name
            else:
                origin = dotted = f"{node.module}.{alias.name}" if node.module else alias.name
                name = alias.asname or alias.name
            self.effects.imports.add(dotted)
            self.effects.origins.add((name, origin))
            self.effects.binds.add(name)

    def declaration(self, node: ast.Global | ast.Nonlocal) -> None:
        if isinstance(node, ast.Global):
            self.effects.declared_global.update(node.names)
        else:
            self.effects.has_state = True

    def handler(self, node: ast.ExceptHandler) -> None:
        self.effects.binds.update([node.name] if node.name else [])
        self.visit_all(ast.iter_child_nodes(node))

    def yielding(self, node: ast.Yield | ast.YieldFrom) -> None:
        self.effects.has_state = True
        self.visit_all([node.value])

    def comprehension(self, node: _Comprehension) -> None:
        inner = _Scope(self.later, self.budget)
        self.consumed.update(generator.iter for generator in node.generators)
        inner.consumed = self.consumed
        first = node.generators[0].iter
        self.visit(first)
        for generator in node.generators:
            inner.assign(generator.target, generator.iter, whole=False)
        local = set(inner.effects.binds)
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.comprehension):
                inner.visit_all([None if part.iter is first else part.iter, *part.ifs])
            else:
                inner.visit(part)
        close_scope(inner.effects, local, set(), into=self.effects, budget=self.budget)
        if isinstance(node, ast.GeneratorExp) and node not in self.consumed:
            self.effects.has_state = True
            self.later.reads |= inner.effects.reads - local

    def function(self, node: Function) -> None:
        signature = node.args
        parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        parameters += filter(None, [signature.vararg, signature.kwarg])
        defaults = [*signature.defaults, *filter(None, signature.kw_defaults)]
        self.visit_all([*defaults, *(parameter.annotation for parameter in parameters)])
        # What its own inner functions do counts as its doing.
        inner = _Scope(Effects(), self.budget)
        if isinstance(node, ast.Lambda):
            inner.visit(node.body)
        else:
            self.define(node)
            self.visit_all([node.returns])
            inner.visit_all(node.body)
        effects, nested = inner.effects, inner.later
        effects.has_state |= bool(nested.changes or nested.receivers)
        effects.declared_global |= nested.binds
        close_scope(nested, set(), set(), into=effects, budget=self.budget)
        names = {parameter.arg for parameter in parameters}
        for name in mutable_defaults(signature):
            # The function holds its default, so to change the one is to change the other.
            effects.flows.add((name, getattr(node, "name", name)))
            effects.has_state |= isinstance(node, ast.Lambda)
        effects.aliases |= names - copied_at_once(node)
        close_scope(
            effects,
            effects.binds - effects.declared_global | names,
            names,
            into=self.later,
            budget=self.budget,
        )

    def class_body(self, node: ast.ClassDef) -> None:
        self.define(node)
        self.visit_all([*node.bases, *node.keywords])
        inner = _Scope(self.later, self.budget)
        inner.visit_all(node.body)
        inner.effects.binds &= inner.effects.declared_global
        close_scope(inner.effects, set(), set(), into=self.effects, budget=self.budget)
        self.later.reads |= inner.effects.reads
        # Instances share what the class itself holds.
        if not is_inert(node) or any(_names_own_class(use) for use in self.later.uses):
            self.later.changes.add((node.name, "[]"))

    def define(self, node: _Named) -> None:
        self.effects.binds.add(node.name)
        self.visit_all(node.decorator_list)
        for decorator in node.decorator_list:
            self.call(ast.Call(decorator, [ast.Name(node.name, ast.Load())], []))


def _names_own_class(use: Chain) -> bool:
    return "__class__" in use or use[0] in ("type", "classmethod")


_VISITORS: dict[type, Callable[[_Scope, Any], None]] = {
    **dict.fromkeys([ast.Name, ast.Attribute, ast.Subscript], _Scope.use),
    **dict.fromkeys([ast.Assign, ast.AnnAssign, ast.NamedExpr], _Scope.assignment),
    **dict.fromkeys([ast.For, ast.AsyncFor], _Scope.loop),
    **dict.fromkeys([ast.Import, ast.ImportFrom], _Scope.importing),
    **dict.fromkeys([ast.Global, ast.Nonlocal], _Scope.declaration),
    **dict.fromkeys([ast.Yield, ast.YieldFrom], _Scope.yielding),
    **dict.fromkeys(get_args(_Comprehension), _Scope.comprehension),
    **dict.fromkeys(get_args(Function), _Scope.function),
    ast.AugAssign: _Scope.augmented,
    ast.Call: _Scope.call,
    ast.ClassDef: _Scope.class_body,
    ast.ExceptHandler: _Scope.handler,
    ast.Match: _Scope.matching,
    ast.withitem: _Scope.context,
}
