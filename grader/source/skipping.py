"""Which statements the graded names may need. When in doubt, a statement is kept."""

import ast
import builtins
import math
from collections.abc import Iterable

from grader.source import libraries
from grader.source.actions import Action
from grader.source.graph import Graph, Step, copied_to
from grader.source.libraries import Touch

# Real programs settle in two or three.
_MAX_ROUNDS = 12
_BUILTINS = frozenset({*dir(builtins), "display"})


def needed(graph: Graph, names: frozenset[str]) -> list[Step]:
    """The steps that have to run, in order."""
    search = _Search(graph, frozenset(one for name in names for one in graph.spellings(name)))
    settled = any(not search.round() for _ in range(_MAX_ROUNDS))
    keeps_all = not settled or Touch.ANY_NAME in search.touches
    return [step for step in graph.steps if keeps_all or step in search.kept]


class _Search:
    def __init__(self, graph: Graph, names: frozenset[str]) -> None:
        self.graph = graph
        self.graded = names
        self.kept: set[Step] = set()
        # For each name, the last position at which its value is read.
        self.read_until: dict[str, float] = dict.fromkeys(names, math.inf)
        self.waiting = list(names)
        self.unvisited = {name: steps[::-1] for name, steps in graph.binders.items()}
        # What the kept steps touch and import.
        self.touches: set[Touch] = set()
        self.packages = set(libraries.ALWAYS_IN_USE)
        # Checks seed the shared generator afresh, so only top-level draws depend on earlier ones.
        self.draws_until = -1
        steps = graph.steps
        self.drawing = graph.leading_to(
            step for step in steps if Touch.SHARED_RANDOM in step.later.touches
        )
        self.mutators = graph.leading_to(step for step in steps if step.later.changes_arguments)
        self.stateful = graph.leading_to(
            step for step in steps if step.now.has_state or step.later.has_state
        )
        # The changeable objects that kept code can see, and all that may share a part with them.
        self.watched: set[str] = set()
        self.sharing: set[str] = set()
        self.used_up_by: set[str] = set()
        self.star_verdicts: dict[tuple[str, bool], bool] = {}

    def round(self) -> bool:
        """Keep the steps that those kept so far depend on, and say whether there were any."""
        self._follow_bindings()
        graph, before = self.graph, len(self.kept)
        self.watched = graph.upstream(self.read_until) & graph.changeable
        self.sharing = graph.downstream(self.watched)
        self.used_up_by = graph.downstream(self.watched & self.stateful - graph.functions)
        self.star_verdicts.clear()
        triggers = graph.leading_to(filter(self._call_matters, graph.steps))
        for step in graph.steps:
            if step not in self.kept and self._import_matters(step):
                self._keep(step)
            elif (step not in self.kept or step.module) and (
                self._matters(step.now)
                or not triggers.isdisjoint(step.now.reads)
                or (not step.only_defines and self._call_matters(step))
                or (step.position < self.draws_until and self._draws(step))
            ):
                self._keep(step)
                # A module's statement runs only if the module is imported.
                self._read(frozenset({step.module}) - {""}, math.inf)
        return len(self.kept) > before or bool(self.waiting)

    def _follow_bindings(self) -> None:
        while self.waiting:
            name = self.waiting.pop()
            binders = self.unvisited.get(name, [])
            while binders and (binders[-1].position < self.read_until[name] or binders[-1].module):
                step = binders.pop()
                self._keep(step)
                if step.star_path:
                    self._read(copied_to(step, name), math.inf)

    def _keep(self, step: Step) -> None:
        if step in self.kept:
            return
        self.kept.add(step)
        self._read(step.now.reads, step.position)
        if not step.star_path:
            self._read(step.reads_later, math.inf)
        if step.later.changes_arguments:
            # It may have given an argument a second name.
            self._read(step.later.binds, math.inf)
        self.touches |= step.now.touches | step.later.touches
        facts = step.unit.facts
        self.packages.update(_package(one) for one in facts.now.imports | facts.later.imports)
        if self._draws(step):
            self.draws_until = max(self.draws_until, step.position)

    def _read(self, names: Iterable[str], until: float) -> None:
        for name in names:
            if until > self.read_until.get(name, -1):
                self.read_until[name] = until
                self.waiting.append(name)

    def _draws(self, step: Step) -> bool:
        return Touch.SHARED_RANDOM in step.now.touches or bool(step.now.reads & self.drawing)

    def _call_matters(self, step: Step) -> bool:
        return not step.later.binds.isdisjoint(self.read_until) or self._matters(step.later)

    def _matters(self, action: Action) -> bool:
        """Whether an action does more than bind a name at top level, to kept code."""
        return (
            Touch.ANY_NAME in action.touches
            or (Touch.WRITES_FILES in action.touches and Touch.READS_FILES in self.touches)
            or not self.packages.isdisjoint(action.configures)
            or any(map(self.graph.modules.find, action.configures))
            or (bool(self.watched) and self._changes_watched(action))
        )

    def _changes_watched(self, action: Action) -> bool:
        shared = action.changes_inside | ((action.changes | action.calls) & self.graph.aliases)
        if action.changes & self.watched or shared & self.sharing:
            return True
        if action.reads & self.used_up_by:
            return True
        # A library may call back a function that it is given, with anything else that it is given.
        calls_back = bool(action.hands_on & self.mutators & self.graph.functions)
        return bool(self.mutators) and any(
            names & self.sharing and (calls_back or not callee or callee in self.mutators)
            for callee, names in action.passes.items()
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
        kind = step.module, _package(dotted) not in libraries.FOR_DISPLAY
        if kind not in self.star_verdicts:
            self.star_verdicts[kind] = self._may_bind_needed(*kind)
        return libraries.is_light(dotted) or self.star_verdicts[kind]

    def _may_bind_needed(self, module: str, computes: bool) -> bool:
        prefix = module and f"{module}:"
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


def _package(dotted: str) -> str:
    return dotted.partition(".")[0]
