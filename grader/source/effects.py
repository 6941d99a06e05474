"""What running some code may do to names, and how that looks from outside its scope."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from grader.source.expressions import Chain


class TangledError(Exception):
    """The analysis of a statement would take far longer than its size warrants."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TangledError


@dataclass(slots=True)
class Effects:
    """What running some code does."""

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    # Bound to something that another name may also refer to.
    aliases: set[str] = field(default_factory=set)
    uses: set[Chain] = field(default_factory=set)
    calls: set[Chain] = field(default_factory=set)
    # The objects that it changes, or that it calls an unknown method of.
    changes: set[Chain] = field(default_factory=set)
    receivers: set[Chain] = field(default_factory=set)
    # Names that it hands to a call, each with the name that the callee begins with.
    passes: set[tuple[str, str]] = field(default_factory=set)
    # Names whose value comes to hold, or be, another name's.
    flows: set[tuple[str, str]] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    # For each name bound by an import or by `a = b.c`, the dotted name behind it.
    origins: set[tuple[str, str]] = field(default_factory=set)
    renames: set[tuple[str, Chain]] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)
    changes_arguments: bool = False
    # It makes an iterator or a closure, whose state moves on when it is merely used.
    has_state: bool = False


def close_scope(
    inner: Effects, local: set[str], parameters: set[str], *, into: Effects, budget: Budget
) -> None:
    """Add a scope's effects to `into`, with its own names traced to those of the outside."""
    sources: dict[str, set[str]] = {}
    for target, source in inner.flows:
        sources.setdefault(target, set()).add(source)
    imported = {name for name, _ in inner.origins} & local

    def upstream(names: Iterable[str]) -> set[str]:
        found = closure(names, lambda name: sources.get(name, ()) if name in local else ())
        budget.spend(len(found))
        return found

    def is_shared(name: str, *rest: str) -> bool:
        return bool(rest) or name in inner.aliases

    for found, outer in ((inner.changes, into.changes), (inner.receivers, into.receivers)):
        outer.update(one for one in found if one[0] not in local or one[0] in imported)
        shared = upstream(one[0] for one in found if one[0] in local and is_shared(*one))
        into.receivers.update((name, "()") for name in shared - local)
        into.changes_arguments |= not shared.isdisjoint(parameters)
    passed: dict[str, set[str]] = {}
    for callee, name in inner.passes:
        if callee not in local:
            passed.setdefault(callee, set()).add(name)
        elif callee in inner.aliases:
            passed.setdefault("", set()).add(name)
    for callee, names in passed.items():
        into.passes.update((callee, name) for name in upstream(names) - local)
    for target in sources.keys() - local:
        held = upstream(sources[target])
        into.flows.update((target, name) for name in held - local)
        # An argument that it stores away can be changed by whoever finds it there.
        into.changes_arguments |= not held.isdisjoint(parameters)
    for found, outer in ((inner.uses, into.uses), (inner.calls, into.calls)):
        # A local's own name means nothing outside, but its methods still tell what is done.
        outer.update(
            ("", *one[1:]) if one[0] in local and one[0] not in imported else one for one in found
        )
    into.reads |= inner.reads - local
    into.binds |= inner.binds - local
    into.aliases |= inner.aliases - local
    into.imports |= inner.imports
    into.origins |= inner.origins
    into.changes_arguments |= inner.changes_arguments
    into.has_state |= inner.has_state


def closure(start: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    waiting = list(found)
    while waiting:
        for name in step(waiting.pop()):
            if name not in found:
                found.add(name)
                waiting.append(name)
    return found
