"""A statement's effects once it is known which of its names stand for libraries."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import nsmallest
from weakref import WeakKeyDictionary

from grader.source import libraries
from grader.source.effects import Effects, Links
from grader.source.libraries import Touch
from grader.source.units import Unit

# Pairs of a name and a dotted name that it may stand for, such as ("np", "numpy").
Origins = frozenset[tuple[str, str]]

# No real program imports more things than this under one name.
_MAX_MEANINGS = 8


@dataclass(kw_only=True, slots=True)
class Action:
    """The names of a module other than the graded file begin with that module's prefix."""

    reads: Set[str]
    binds: Set[str]
    aliases: Set[str]
    flows: Links
    # Whose object it may change, and whose object's parts.
    changes: Set[str]
    changes_inside: Set[str]
    # Of these, the ones that it surely assigns into.
    assigns_into: Set[str]
    # Whose attributes it reads, and which it uses whole without calling them.
    looks_into: Set[str]
    hands_on: Set[str]
    calls: Set[str]
    passes: Links
    # The packages whose settings it may change.
    configures: Set[str]
    touches: Set[Touch]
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
        now = _resolve(unit.facts.now, known, at_top=True)
        later = _resolve(unit.facts.later, known, at_top=False)
        if prefix:
            now, later = _prefixed(now, prefix), _prefixed(later, prefix)
        remembered[origins, prefix] = now, later
    return remembered[origins, prefix]


def _resolve(effects: Effects, known: dict[str, list[str]], *, at_top: bool) -> Action:
    touches = {Touch.ANY_NAME} if at_top and {"vars", "locals"} & effects.reads else set()
    configures: set[str] = set()
    looks_into, hands_on = set(), set()
    for use in effects.uses:
        root, *rest = use
        if rest:
            looks_into.add(root)
        elif use not in effects.calls:
            hands_on.add(root)
        for origin in known.get(root, [root]):
            dotted = ".".join([origin, *rest])
            touches |= libraries.touches(dotted)
            # A whole module that is handed on may be patched by whoever gets it.
            if root in known and (libraries.is_setting(dotted) or "." not in dotted):
                configures.add(dotted)
        if "*" in known and root not in known and libraries.is_setting(root):
            configures.update(known["*"])
    assigned = {change[0] for change in effects.changes if change[-1] != "()"}
    for root in assigned:
        configures.update(known.get(root, ()))
    changed = effects.changes | effects.receivers
    return Action(
        reads=effects.reads,
        binds=effects.binds,
        aliases=effects.aliases,
        # `np.append(a, b)` stores nothing in numpy.
        flows={
            target: sources
            for target, sources in effects.flows.items()
            if sources and (target not in known or target in effects.binds)
        },
        changes={change[0] for change in changed},
        changes_inside={change[0] for change in changed if len(change) > 1},
        assigns_into=assigned - known.keys(),
        looks_into=looks_into,
        hands_on=hands_on,
        calls={call[0] for call in effects.calls if call[1:] in ((), ("[]",))},
        passes=effects.passes,
        configures={dotted.partition(".")[0] for dotted in configures},
        touches=touches,
        changes_arguments=effects.changes_arguments,
        has_state=effects.has_state,
    )


def _prefixed(action: Action, prefix: str) -> Action:
    def named(names: Set[str]) -> set[str]:
        return {prefix + name for name in names}

    def linked(links: Links) -> Links:
        return {key and prefix + key: named(names) for key, names in links.items()}

    return replace(
        action,
        reads=named(action.reads),
        binds=named(action.binds),
        aliases=named(action.aliases),
        flows=linked(action.flows),
        changes=named(action.changes),
        changes_inside=named(action.changes_inside),
        assigns_into=named(action.assigns_into),
        looks_into=named(action.looks_into),
        hands_on=named(action.hands_on),
        calls=named(action.calls),
        passes=linked(action.passes),
    )
