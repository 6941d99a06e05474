"""Which statements the graded names may need. When in doubt, a statement is kept."""

import ast
import builtins
import math

from grader.source import libraries
from grader.source.actions import Action
from grader.source.graph import Graph, Step, read_for
from grader.source.libraries import Touch
from grader.source.modules import starred
from grader.source.script import Placed

# Real programs settle in two or three.
_MAX_ROUNDS = 12


def needed(graph: Graph, names: frozenset[str]) -> list[Placed]:
    """The statements of the graded file that have to run."""
    search = _Search(graph, names)
    settled = any(not search.round() for _ in range(_MAX_ROUNDS))
    keeps_all = not settled or Touch.ANY_NAME in search.touches
    steps = [step for step in graph.steps if not step.module]
    return [step.placed for step in steps if keeps_all or step in search.kept]


class _Search:
    def __init__(self, graph: Graph, names: frozenset[str]) -> None:
        self.graph = graph
        self.graded = names
        self.kept: set[Step] = set()
        # For each name, the last position at which its value is read.
        self.read_until: dict[str, float] = dict.fromkeys(names, math.inf)
        # What the kept steps touch and import.
        self.touches = Touch.NOTHING
        self.packages = set(libraries.ALWAYS_IN_USE)
        # Checks seed the shared generator afresh, so only top-level draws depend on earlier ones.
        self.draws_until = -1
        self.drawing = graph.leading_to(lambda step: Touch.SHARED_RANDOM in step.later.touches)
        self.mutators = graph.leading_to(lambda step: step.later.changes_arguments)
        self.stateful = graph.leading_to(lambda step: step.now.has_state or step.later.has_state)
        # The changeable objects that kept code can see, and all that may share a part with them.
        self.watched: set[str] = set()
        self.sharing: set[str] = set()
        self.used_up_by: set[str] = set()

    def round(self) -> bool:
        """Keep the steps that those kept so far depend on, and say whether there were any."""
        graph, before = self.graph, (len(self.kept), dict(self.read_until))
        self._follow_bindings()
        self.watched = graph.upstream(self.read_until) & graph.changeable
        self.sharing = graph.downstream(self.watched)
        self.used_up_by = graph.downstream(self.watched & self.stateful - self.graph.functions)
        triggers = graph.leading_to(self._call_matters)
        for position, step in enumerate(graph.steps):
            if step not in self.kept and (
                self._matters(step.now)
                or not triggers.isdisjoint(step.now.reads)
                or (not step.only_defines and self._call_matters(step))
                or (position < self.draws_until and self._draws(step))
                or self._import_matters(step)
            ):
                self._keep(step, position)
                if step.module:
                    self.read_until[step.module] = math.inf
        return before != (len(self.kept), self.read_until)

    def _follow_bindings(self) -> None:
        positions = {step: position for position, step in enumerate(self.graph.steps)}
        followed: dict[str, float] = {}
        while waiting := self.read_until.items() - followed.items():
            for name, until in waiting:
                followed[name] = until
                for step in self.graph.binders.get(name, ()):
                    if positions[step] < until or step.module:
                        self._keep(step, positions[step])
                        self._read(read_for(step, name) - step.now.reads, math.inf)

    def _keep(self, step: Step, position: int) -> None:
        if step in self.kept:
            return
        self.kept.add(step)
        self._read(step.now.reads, position)
        if not starred(step.unit):
            self._read(step.reads_later, math.inf)
        self.touches |= step.now.touches | step.later.touches
        facts = step.unit.facts
        self.packages.update(_package(one) for one in facts.now.imports | facts.later.imports)
        if self._draws(step):
            self.draws_until = max(self.draws_until, position)

    def _read(self, names: frozenset[str], until: float) -> None:
        for name in names:
            self.read_until[name] = max(self.read_until.get(name, -1), until)

    def _draws(self, step: Step) -> bool:
        return Touch.SHARED_RANDOM in step.now.touches or bool(step.now.reads & self.drawing)

    def _call_matters(self, step: Step) -> bool:
        return not step.later.binds.isdisjoint(self.read_until) or self._matters(step.later)

    def _matters(self, action: Action) -> bool:
        """Whether an action does more than bind a name at top level, to kept code."""
        return (
            Touch.ANY_NAME in action.touches
            or (Touch.WRITES_FILES in action.touches and Touch.READS_FILES in self.touches)
            or any(
                one in self.packages or self.graph.modules.find(one) for one in action.configures
            )
            or (bool(self.watched) and self._changes_watched(action))
        )

    def _changes_watched(self, action: Action) -> bool:
        shared = action.changes_inside | (action.changes & self.graph.aliases)
        if action.changes & self.watched or shared & self.sharing:
            return True
        if action.reads & self.used_up_by:
            return True
        # A library may call back a function that it is given, with anything else that it is given.
        calls_back = bool(action.hands_on & self.mutators & self.graph.functions)
        return bool(self.mutators) and any(
            name in self.sharing and (calls_back or not callee or callee in self.mutators)
            for callee, name in action.passes
        )

    def _import_matters(self, step: Step) -> bool:
        """Imports that bind more than they say: `import a.b` and a library's `import *`."""
        facts = step.unit.facts.now
        for dotted in facts.imports:
            if dotted.endswith(".*"):
                if not self.graph.modules.find(dotted[:-2]) and self._star_matters(step, dotted):
                    return True
            elif (_package(dotted),) * 2 in facts.origins and _package(dotted) in self.packages:
                return "." in dotted
        return False

    def _star_matters(self, step: Step, dotted: str) -> bool:
        if libraries.is_light(dotted):
            return True
        prefix = step.module and f"{step.module}:"
        computes = _package(dotted) not in libraries.FOR_DISPLAY
        for name in self.read_until:
            bare, binders = name.removeprefix(prefix), self.graph.binders.get(name, [])
            if not name.startswith(prefix) or not bare.isidentifier() or bare in self.graded:
                continue
            if binders:
                hidden = computes and any(
                    isinstance(one.unit.node, ast.ImportFrom) for one in binders
                )
            else:
                hidden = bare not in _BUILTINS or (computes and bare in libraries.SHADOWED_BUILTINS)
            if hidden:
                return True
        return False


_BUILTINS = frozenset({*dir(builtins), "display"})


def _package(dotted: str) -> str:
    return dotted.partition(".")[0]
