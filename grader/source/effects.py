"""What running some code may do to names, and how that looks from outside its scope."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from grader.source.expressions import Chain

Links = dict[str, set[str]]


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
    # The names that it hands to calls, by the name that the callee begins with.
    passes: Links = field(default_factory=dict)
    # For each name, those whose values its own comes to hold, or be.
    flows: Links = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    # For each name bound by an import or by `a = b.c`, the dotted name behind it.
    origins: set[tuple[str, str]] = field(default_factory=set)
    renames: set[tuple[str, Chain]] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)
    changes_arguments: bool = False
    # It makes an iterator or a closure, whose state moves on when it is merely used.
    has_state: bool = False


NO_EFFECTS = Effects()


def close_scope(
    inner: Effects, local: set[str], parameters: set[str], *, into: Effects, budget: Budget
) -> None:
    """Add a scope's effects to `into`, with its own names traced to those of the outside."""
    sources = {name: found for name, found in inner.flows.items() if name in local}
    private = local - {name for name, _ in inner.origins}

    def upstream(names: Iterable[str]) -> set[str]:
        found = reachable(names, sources)
        budget.spend(len(found))
        return found

    shared = []
    for found, outer in ((inner.changes, into.changes), (inner.receivers, into.receivers)):
        for one in found:
            if one[0] not in private:
                outer.add(one)
            if one[0] in local and (len(one) > 1 or one[0] in inner.aliases):
                shared.append(one[0])
    changed = upstream(shared)
    into.receivers |= {(name, "()") for name in changed - local}
    into.changes_arguments |= not changed.isdisjoint(parameters)
    passed: Links = {}
    for callee, names in inner.passes.items():
        if callee not in local or callee in inner.aliases:
            passed.setdefault("" if callee in local else callee, set()).update(names)
    for callee, names in passed.items():
        into.passes.setdefault(callee, set()).update(upstream(names) - local)
    for target in inner.flows.keys() - local:
        held = upstream(inner.flows[target])
        into.flows.setdefault(target, set()).update(held - local)
        # An argument that it stores away can be changed by whoever finds it there.
        into.changes_arguments |= not held.isdisjoint(parameters)
    for found, outer in ((inner.uses, into.uses), (inner.calls, into.calls)):
        # A local's own name means nothing outside, but its methods still tell what is done.
        outer |= {("", *one[1:]) if one[0] in private else one for one in found}
    into.reads |= inner.reads - local
    into.binds |= inner.binds - local
    into.aliases |= inner.aliases - local
    into.imports |= inner.imports
    into.origins |= inner.origins
    into.changes_arguments |= inner.changes_arguments
    into.has_state |= inner.has_state


def reachable(start: Iterable[str], links: Mapping[str, set[str]]) -> set[str]:
    found = set(start)
    waiting = list(found)
    while waiting:
        if linked := links.get(waiting.pop()):
            waiting += linked - found
            found |= linked
    return found
