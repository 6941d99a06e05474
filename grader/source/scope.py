"""The walk through a syntax tree that records the effects of one scope."""

import ast
from collections.abc import Callable, Iterable
from typing import Any, get_args

from grader.source import libraries
from grader.source.effects import NO_EFFECTS, Budget, Effects, close_scope
from grader.source.expressions import (
    Access,
    Chain,
    Comprehension,
    Function,
    Named,
    carried,
    chain,
    changed_by_keyword,
    copied_at_once,
    is_inert,
    is_new,
    is_writing_mode,
    mutable_defaults,
    objects_of,
    parts,
)


class Scope:
    def __init__(self, later: Effects, budget: Budget) -> None:
        self.budget = budget
        self.effects = Effects()
        # Where the effects of the functions defined here go.
        self.later = later
        self.carried_by: dict[ast.expr, list[str]] = {}
        # Iterators that are used up where they are made.
        self.consumed: set[ast.expr] = set()

    def visit(self, *nodes: ast.AST | None) -> None:
        for node in nodes:
            if node is not None:
                _VISITORS.get(type(node), Scope.visit_parts)(self, node)

    def visit_parts(self, node: ast.AST) -> None:
        self.visit(*parts(node))

    def name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.effects.reads.add(node.id)
            self.effects.uses.add((node.id,))
        else:
            self.effects.binds.add(node.id)

    def access(self, node: Access) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.assign(node, None)
            return
        inner: ast.expr = node
        while isinstance(inner, Access):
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
        elif isinstance(target, Access):
            self.visit_parts(target)
            self.change(target.value, [value] if value else [])
        else:
            for part in parts(target):
                self.assign(part, value, whole=False)

    def flow(self, targets: Iterable[str], values: Iterable[ast.expr]) -> None:
        sources = self.carried(values)
        for target in targets:
            self.budget.spend(len(sources))
            self.effects.flows.setdefault(target, set()).update(sources)

    def carried(self, values: Iterable[ast.expr]) -> list[str]:
        names: list[str] = []
        for value in values:
            if value not in self.carried_by:
                self.carried_by[value] = carried(value)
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
        self.visit(node.value, getattr(node, "annotation", None))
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
        self.visit(node.iter, *node.body, *node.orelse)

    def context(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        if node.optional_vars:
            self.assign(node.optional_vars, node.context_expr)

    def matching(self, node: ast.Match) -> None:
        self.visit_parts(node)
        for part in (part for case in node.cases for part in ast.walk(case.pattern)):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                self.assign(ast.Name(name), node.subject, whole=False)

    def call(self, node: ast.Call) -> None:
        effects = self.effects
        arguments = node.args + [keyword.value for keyword in node.keywords]
        callee = chain(node.func)
        name = callee[-1]
        if name not in libraries.STORING_METHODS and name not in libraries.MAKES_ITERATOR:
            self.consumed.update(arguments)
        self.visit(node.func, *arguments)
        effects.calls.add(callee)
        passed = effects.passes.setdefault(callee[0], set())
        passed.update(self.carried(arguments))
        effects.has_state |= name in libraries.MAKES_ITERATOR and node not in self.consumed
        if isinstance(node.func, ast.Attribute):
            receivers = objects_of(node.func.value)
            holders = [found[0] for found in receivers]
            passed.update(holders)
            if name not in libraries.READING_METHODS:
                effects.receivers.update(receivers)
            if name in libraries.STORING_METHODS:
                self.flow(holders, arguments)
        for changed in libraries.changed_arguments(callee, node.args):
            self.change(changed, arguments)
        for changed in changed_by_keyword(node, arguments):
            self.change(changed, [])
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
        self.visit_parts(node)

    def yielding(self, node: ast.Yield | ast.YieldFrom) -> None:
        self.effects.has_state = True
        self.visit(node.value)

    def comprehension(self, node: Comprehension) -> None:
        inner = Scope(self.later, self.budget)
        self.consumed.update(generator.iter for generator in node.generators)
        inner.consumed = self.consumed
        first = node.generators[0].iter
        self.visit(first)
        for generator in node.generators:
            inner.assign(generator.target, generator.iter, whole=False)
        local = set(inner.effects.binds)
        for part in parts(node):
            if isinstance(part, ast.comprehension):
                inner.visit(None if part.iter is first else part.iter, *part.ifs)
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
        annotations = [parameter.annotation for parameter in parameters]
        self.visit(*signature.defaults, *signature.kw_defaults, *annotations)
        # What its own inner functions do counts as its doing.
        inner = Scope(Effects(), self.budget)
        if isinstance(node, ast.Lambda):
            inner.visit(node.body)
        else:
            self.define(node)
            self.visit(node.returns)
            inner.visit(*node.body)
        effects, nested = inner.effects, inner.later
        if nested != NO_EFFECTS:
            effects.has_state |= bool(nested.changes or nested.receivers)
            effects.declared_global |= nested.binds
            close_scope(nested, set(), set(), into=effects, budget=self.budget)
        names = {parameter.arg for parameter in parameters}
        for name in mutable_defaults(signature):
            # The function holds its default, so to change the one is to change the other.
            effects.flows.setdefault(name, set()).add(getattr(node, "name", name))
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
        self.visit(*node.bases, *node.keywords)
        inner = Scope(self.later, self.budget)
        inner.visit(*node.body)
        inner.effects.binds &= inner.effects.declared_global
        close_scope(inner.effects, set(), set(), into=self.effects, budget=self.budget)
        self.later.reads |= inner.effects.reads
        # Instances share what the class itself holds.
        if not is_inert(node) or any(_names_own_class(use) for use in self.later.uses):
            self.later.changes.add((node.name, "[]"))

    def define(self, node: Named) -> None:
        self.effects.binds.add(node.name)
        self.visit(*node.decorator_list)
        for decorator in node.decorator_list:
            self.call(ast.Call(decorator, [ast.Name(node.name, ast.Load())], []))


def _names_own_class(use: Chain) -> bool:
    return "__class__" in use or use[0] in ("type", "classmethod")


_VISITORS: dict[type, Callable[[Scope, Any], None]] = {
    **dict.fromkeys(get_args(Access), Scope.access),
    **dict.fromkeys([ast.Assign, ast.AnnAssign, ast.NamedExpr], Scope.assignment),
    **dict.fromkeys([ast.For, ast.AsyncFor], Scope.loop),
    **dict.fromkeys([ast.Import, ast.ImportFrom], Scope.importing),
    **dict.fromkeys([ast.Global, ast.Nonlocal], Scope.declaration),
    **dict.fromkeys([ast.Yield, ast.YieldFrom], Scope.yielding),
    **dict.fromkeys(get_args(Comprehension), Scope.comprehension),
    **dict.fromkeys(get_args(Function), Scope.function),
    ast.AugAssign: Scope.augmented,
    ast.BinOp: lambda scope, node: scope.visit(node.left, node.right),
    ast.Call: Scope.call,
    ast.ClassDef: Scope.class_body,
    ast.Constant: lambda scope, node: None,
    ast.ExceptHandler: Scope.handler,
    ast.Match: Scope.matching,
    ast.Name: Scope.name,
    ast.withitem: Scope.context,
}
