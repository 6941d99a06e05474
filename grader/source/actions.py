"""A statement's effects once it is known which of its names stand for libraries."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from heapq import nsmallest
from weakref import WeakKeyDictionary

from grader.source import libraries
from grader.source.effects import Effects
from grader.source.libraries import Touch
from grader.source.parsing import Unit

# Pairs of a name and a dotted name that it may stand for, such as ("np", "numpy").
Origins = frozenset[tuple[str, str]]

# No real program imports more things than this under one name.
_MAX_MEANINGS = 8


@dataclass(frozen=True, kw_only=True, slots=True)
class Action:
    """The names of a module other than the graded file begin with that module's prefix."""

    reads: frozenset[str]
    binds: frozenset[str]
    aliases: frozenset[str]
    flows: frozenset[tuple[str, str]]
    # Whose object it may change, and whose object's parts.
    changes: frozenset[str]
    changes_inside: frozenset[str]
    # Of these, the ones that it surely assigns into.
    assigns_into: frozenset[str]
    # Whose attributes it reads, and which it uses whole without calling them.
    looks_into: frozenset[str]
    hands_on: frozenset[str]
    calls: frozenset[str]
    passes: frozenset[tuple[str, str]]
    # The packages whose settings it may change.
    configures: frozenset[str]
    touches: Touch
    changes_arguments: bool
    has_state: bool


_remembered: WeakKeyDictionary[Unit, dict[tuple[Origins, str], tuple[Action, Action]]]
_remembered = WeakKeyDictionary()


def origins_of(units: Iterable[Unit]) -> Origins:
    known: dict[str, set[str]] = {}
    for unit in units:
        now, later = unit.facts.now, unit.facts.later
        for name, dotted in now.origins | later.origins:
            known.setdefault(name, set()).add(dotted)
        for name, (root, *rest) in now.renames:
            for dotted in nsmallest(_MAX_MEANINGS, known.get(root, ())):
                known.setdefault(name, set()).add(".".join([dotted, *rest])[-200:])
    return frozenset(
        (name, dotted)
        for name, found in known.items()
        for dotted in nsmallest(_MAX_MEANINGS, found)
    )


@lru_cache(maxsize=32)
def _by_name(origins: Origins) -> dict[str, list[str]]:
    known: dict[str, list[str]] = {}
    for name, dotted in origins:
        known.setdefault(name, []).append(dotted)
    return known


def actions_of(unit: Unit, origins: Origins, prefix: str) -> tuple[Action, Action]:
    """What the statement does when it runs, and when its functions are called."""
    remembered = _remembered.setdefault(unit, {})
    if (origins, prefix) not in remembered:
        if len(remembered) > 16:
            remembered.clear()
        known = _by_name(origins)
        now = _resolve(unit.facts.now, known, prefix, at_top=True)
        remembered[origins, prefix] = now, _resolve(unit.facts.later, known, prefix, at_top=False)
    return remembered[origins, prefix]


def _resolve(effects: Effects, known: dict[str, list[str]], prefix: str, *, at_top: bool) -> Action:
    def named(names: Iterable[str]) -> frozenset[str]:
        return frozenset(prefix + name for name in names)

    touches = Touch.ANY_NAME if at_top and {"vars", "locals"} & effects.reads else Touch.NOTHING
    configures: set[str] = set()
    for use in effects.uses:
        root, *rest = use
        for origin in known.get(root, [root]):
            dotted = ".".join([origin, *rest])
            touches |= libraries.touch(dotted)
            # A whole module that is handed on may be patched by whoever gets it.
            if root in known and (libraries.is_setting(dotted) or "." not in dotted):
                configures.add(dotted)
        if "*" in known and root not in known and libraries.is_setting(root):
            configures.update(known["*"])
    assigned = {change[0] for change in effects.changes if change[-1] != "()"}
    configures.update(dotted for root in assigned for dotted in known.get(root, ()))
    # `np.append(a, b)` stores nothing in numpy.
    flows = [pair for pair in effects.flows if pair[0] not in known or pair[0] in effects.binds]
    changed = effects.changes | effects.receivers
    return Action(
        reads=named(effects.reads),
        binds=named(effects.binds),
        aliases=named(effects.aliases),
        flows=frozenset((prefix + target, prefix + source) for target, source in flows),
        changes=named(change[0] for change in changed),
        changes_inside=named(change[0] for change in changed if len(change) > 1),
        assigns_into=named(assigned - known.keys()),
        looks_into=named(use[0] for use in effects.uses if len(use) > 1),
        hands_on=named(use[0] for use in effects.uses - effects.calls if len(use) == 1),
        calls=named(call[0] for call in effects.calls if call[1:] in ((), ("[]",))),
        passes=frozenset(
            (callee and prefix + callee, prefix + name) for callee, name in effects.passes
        ),
        configures=frozenset(dotted.partition(".")[0] for dotted in configures),
        touches=touches,
        changes_arguments=effects.changes_arguments,
        has_state=effects.has_state,
    )
