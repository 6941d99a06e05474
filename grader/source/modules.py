"""The modules in a working folder, which a program may import."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from grader.errors import UnreadableError
from grader.source.answers import is_blank
from grader.source.libraries import is_light
from grader.source.script import MAX_STATEMENTS, Placed, Script, read_script
from grader.source.units import Unit

# The modules that were handed out recur throughout a class.
_CACHED_BYTES = 30_000
_MAX_STARS = 50
_MAX_STEPS = 600_000


def _read(path: str, data: bytes) -> Script | None:
    try:
        return read_script(path, data, {})
    except UnreadableError:
        return None


_read_cached = lru_cache(maxsize=32)(_read)


def further_stubs(given: Mapping[str, bytes], names: frozenset[str]) -> list[str]:
    """The handed-out modules that have graded names to fill in, which checks may import."""
    return [
        path.removesuffix(".py").replace("/", ".")
        for path, data in given.items()
        if path.endswith(".py") and _has_blanks(path, data, names)
    ]


@lru_cache(maxsize=64)
def _has_blanks(path: str, data: bytes, names: frozenset[str]) -> bool:
    script = _read(path, data)
    units = [placed.unit for placed in script.statements] if script else []
    return any(unit.facts.now.binds & names and is_blank(unit) for unit in units)


class Modules:
    def __init__(self, folder: Mapping[str, bytes]) -> None:
        self.folder = folder
        self._steps = 0
        self._scripts: dict[str, Script | None] = {}

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """By dotted name. Any tail of a path counts, since `sys.path` may have been extended."""
        paths: dict[str, list[str]] = {}
        for path in sorted(self.folder, key=lambda path: (path.count("/"), path)):
            if path.endswith(".py"):
                parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
                for start in range(len(parts)):
                    paths.setdefault(".".join(parts[start:]), []).append(path)
        return paths

    def find(self, dotted: str) -> Script | None:
        if dotted not in self._paths:
            return None
        path = self._paths[dotted][0]
        if "/" in path and "." not in dotted and is_light(dotted):
            return None
        if path not in self._scripts:
            data = self.folder[path]
            self._spend(len(data) // 4, path)
            self._scripts[path] = (_read_cached if len(data) < _CACHED_BYTES else _read)(path, data)
        return self._scripts[path]

    def _spend(self, steps: int, path: str) -> None:
        """Bounds the work on modules that are huge, or long and imported over and over."""
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise UnreadableError(f"{path} and the modules around it are too large to read.")

    def loaded_by(self, imports: Iterable[str]) -> list[Script]:
        """The modules that these imports run, at any depth."""
        seen: set[str] = set()
        waiting = list(imports)
        while waiting:
            if (dotted := waiting.pop()) not in seen:
                seen.add(dotted)
                waiting.append(dotted.rpartition(".")[0])
                if script := self.find(dotted):
                    self._spend(len(script.imports), script.path)
                    waiting += script.imports
        found = filter(None, map(self.find, sorted(seen)))
        return list({script.path: script for script in found}.values())

    def spell_out_stars(self, statements: Iterable[Placed]) -> list[Placed]:
        """Put a module's own imports before `from module import *`.

        Code that gets only `np` that way then needs neither the module nor its plotting library.
        """
        spelt = []
        for placed in statements:
            for unit in self._imports_behind(placed.unit, set()):
                offset = placed.offset + placed.unit.node.lineno - unit.node.lineno
                spelt.append(Placed(unit, placed.label, offset))
            spelt.append(placed)
            self._spend(1, placed.label)
            if len(spelt) > 2 * MAX_STATEMENTS:
                raise UnreadableError(f"{placed.label} imports too many names.")
        return spelt

    def _imports_behind(self, unit: Unit, seen: set[str]) -> Iterator[Unit]:
        script = self.find(starred(unit))
        if script and script.path not in seen and len(seen) < _MAX_STARS:
            seen.add(script.path)
            self._spend(len(script.statements), script.path)
            for placed in script.statements:
                if _is_passed_on(placed.unit, script):
                    yield from self._imports_behind(placed.unit, seen)
                    yield placed.unit

    def bound_by(self, unit: Unit) -> set[str]:
        """The names that a statement binds, with those of a module that it imports `*` from."""
        now = unit.facts.now
        if "*" not in now.binds:
            return now.binds
        names = set(now.binds)
        stars = [dotted.removesuffix(".*") for dotted in now.imports if dotted.endswith(".*")]
        # Inside `try` or `if` it is not spelt out, and so brings whatever it leads to.
        scripts = [self.find(starred(unit))] if starred(unit) else self.loaded_by(stars)
        for script in filter(None, scripts):
            self._spend(len(script.statements), script.path)
            for placed in script.statements:
                if not (starred(unit) and _is_passed_on(placed.unit, script)):
                    names |= placed.unit.facts.now.binds | placed.unit.facts.later.binds
        return names

    def definition_behind(self, unit: Unit, name: str) -> Unit:
        """The statement itself, or for an import the module's statement that binds the name."""
        for _ in range(_MAX_STARS):
            node = unit.node
            if not isinstance(node, ast.ImportFrom) or not (script := self.find(node.module or "")):
                break
            name = name if starred(unit) else node.names[0].name
            statements = reversed(self.spell_out_stars(script.statements))
            unit = next((one.unit for one in statements if name in self.bound_by(one.unit)), unit)
        return unit


def starred(unit: Unit) -> str:
    """The module of `from module import *`, and "" for any other statement."""
    node = unit.node
    return (
        (node.module or "")
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
        else ""
    )


def _is_passed_on(unit: Unit, script: Script) -> bool:
    node = unit.node
    if not isinstance(node, ast.Import | ast.ImportFrom) or getattr(node, "level", False):
        return False
    is_public = not any(name.startswith("_") for name in unit.facts.now.binds)
    is_future = getattr(node, "module", "") == "__future__"
    return is_public and not is_future and "__all__" not in script.bound
