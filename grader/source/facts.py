"""What one top-level statement may read, bind and change, judged from its text alone."""

import ast
from dataclasses import dataclass

from grader.source.effects import Budget, Effects, TangledError
from grader.source.expressions import Named, is_inert, last_name
from grader.source.scope import Scope


@dataclass(frozen=True, slots=True)
class Facts:
    now: Effects
    # When the functions that it defines are called.
    later: Effects
    # Nothing can change what it binds, short of setting an attribute on it.
    is_inert: bool


def gather(node: ast.stmt, *, size: int) -> Facts:
    """`size` is the length of the statement's text."""
    scope = Scope(Effects(), Budget(1000 + 3 * size))
    try:
        scope.visit(node)
        return Facts(scope.effects, scope.later, is_inert(node))
    except (RecursionError, TangledError):
        # It counts as `exec` does, so that nothing is skipped.
        targets = node.targets if isinstance(node, ast.Assign) else []
        binds = {node.name} if isinstance(node, Named) else set(map(last_name, targets))
        return Facts(Effects(binds=binds, uses={("exec",)}), Effects(), is_inert=False)
