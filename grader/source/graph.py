"""How the top-level names of a program and of its own modules hang together."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass

from grader.source.actions import Action, actions_of, origins_of
from grader.source.effects import reachable
from grader.source.libraries import Touch
from grader.source.modules import Modules, starred
from grader.source.script import Placed, Script, imports_of
from grader.source.units import Unit


@dataclass(slots=True, eq=False)
class Step:
    position: int
    placed: Placed
    unit: Unit
    # The path of the module that it stands in, or "" in the graded file.
    module: str
    now: Action
    later: Action
    # With the paths of the modules that it loads.
    binds: Set[str]
    # What its functions, or what it imports, may read at any later time.
    reads_later: Set[str]
    # The path of the own module that it imports `*` from.
    star_path: str = ""

    @property
    def only_defines(self) -> bool:
        node = self.unit.node
        return isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.decorator_list


class Graph:
    def __init__(
        self, statements: list[Placed], modules: Modules, further: Iterable[str] = ()
    ) -> None:
        """`further` names modules that are imported whether or not the statements do it."""
        self.modules = modules
        self.steps: list[Step] = []
        self.scripts = modules.loaded_by(imports_of(statements).union(further))
        for script in self.scripts:
            self._add(modules.spell_out_stars(script.statements), script.path)
        self._add(statements, "")
        # For each name, those whose values its own may be, hold or call; and the reverse.
        self._sources: dict[str, set[str]] = defaultdict(set)
        self._users: dict[str, set[str]] = defaultdict(set)
        self.binders: dict[str, list[Step]] = defaultdict(list)
        # Names that may be bound to another name's object.
        self.aliases: set[str] = set()
        self._link()
        self.functions = {name for step in self.steps if step.only_defines for name in step.binds}
        self.changeable = self._changeable()

    def _add(self, statements: list[Placed], module: str) -> None:
        prefix = module and f"{module}:"
        origins = origins_of(placed.unit for placed in statements)
        for placed in statements:
            unit = placed.unit
            now, later = actions_of(unit, origins, prefix)
            step = Step(len(self.steps), placed, unit, module, now, later, now.binds, later.reads)
            if imports := unit.facts.now.imports | unit.facts.later.imports:
                loaded = self.modules.loaded_by(unit.facts.now.imports)
                names = {prefix + name for name in self.modules.bound_by(unit)}
                step.binds = frozenset(names | {script.path for script in loaded})
                step.reads_later = set(later.reads).union(*map(self._imported, imports))
                if source := self.modules.find(starred(unit)):
                    step.star_path = source.path
            self.steps.append(step)

    def _imported(self, dotted: str) -> set[str]:
        """What an import gets from the program's own modules."""
        parent, _, name = dotted.rpartition(".")
        whole, holder = self.modules.find(dotted), self.modules.find(parent)
        if holder and not whole and name in holder.bound:
            return {f"{holder.path}:{name}"}
        return {name for script in (whole, holder) if script for name in self._names_in(script)}

    def _names_in(self, script: Script) -> set[str]:
        units = [placed.unit for placed in self.modules.spell_out_stars(script.statements)]
        return {f"{script.path}:{name}" for unit in units for name in self.modules.bound_by(unit)}

    def _link(self) -> None:
        for step in self.steps:
            for name in step.binds:
                self.binders[name].append(step)
            for action in (step.now, step.later):
                self.aliases |= action.aliases
                for target, sources in action.flows.items():
                    self._sources[target] |= sources
            if step.unit.facts.now.imports:
                self.aliases |= step.binds
            if step.star_path:
                for name in step.binds:
                    self._sources[name] |= copied_to(step, name)
            elif step.reads_later or isinstance(step.unit.node, ast.FunctionDef | ast.ClassDef):
                # By way of one entry for the statement, so that the links grow as the code does.
                self._sources[f"#{step.position}"] |= step.reads_later | step.now.reads
                for name in owners(step):
                    self._sources[name].add(f"#{step.position}")
        for target, sources in self._sources.items():
            for source in sources:
                self._users[source].add(target)

    def _changeable(self) -> set[str]:
        """All names but those of constants, libraries and plain functions."""
        found: set[str] = set()
        for step in self.steps:
            if not step.unit.facts.is_inert:
                found |= step.now.binds - {name for name, _ in step.unit.facts.now.origins}
            for action in (step.now, step.later):
                found |= action.assigns_into | (action.looks_into & self.functions)
            found |= step.later.binds
        return found

    def spellings(self, name: str) -> list[str]:
        """A graded name in the graded file, and in each module that binds it."""
        return [name, *(f"{one.path}:{name}" for one in self.scripts if name in one.bound)]

    def upstream(self, names: Iterable[str]) -> set[str]:
        return reachable(names, self._sources)

    def downstream(self, names: Iterable[str]) -> set[str]:
        return reachable(names, self._users)

    def leading_to(self, steps: Iterable[Step]) -> set[str]:
        """The names through which the functions of these steps can be called."""
        return self.downstream(name for step in steps for name in owners(step))

    def reaches(self, names: frozenset[str]) -> dict[str, frozenset[str]]:
        reads: dict[str, set[str]] = defaultdict(set)
        for step in self.steps:
            if step.star_path:
                for name in step.binds:
                    reads[name] |= copied_to(step, name)
                continue
            entry = f"#{step.position}"
            reads[entry] |= step.now.reads | step.reads_later
            if Touch.ANY_NAME in step.now.touches | step.later.touches:
                reads[entry] |= names
            changed = step.now.changes | step.later.binds | step.later.assigns_into
            for name in step.binds | (changed & self.changeable):
                reads[name].add(entry)
        reached = {name: reachable(self.spellings(name), reads) for name in names}
        return {name: names.intersection(map(_bare, reached[name])) - {name} for name in names}


def owners(step: Step) -> Set[str]:
    """The names that may come to hold a function which the step defines."""
    if step.only_defines:
        return step.binds
    return step.binds | step.now.assigns_into | set(step.now.flows)


def copied_to(star: Step, name: str) -> frozenset[str]:
    """The name in the module that `from module import *` copies to `name`."""
    return frozenset({f"{star.star_path}:{_bare(name)}"})


def _bare(name: str) -> str:
    return name.rpartition(":")[2]
