"""From a file to the statements that grading runs."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType

from grader.source.answers import is_blank, misplaced
from grader.source.compiling import compile_statement, future_flags
from grader.source.graph import Graph
from grader.source.model import Broken, Definition, Program, Statement
from grader.source.modules import Modules, further_stubs
from grader.source.repairing import importable, remaining
from grader.source.script import Placed, Script, imports_of, read_script
from grader.source.skipping import needed

_MAX_EARLIER_VERSIONS = 3


def read_program(
    path: str,
    files: Mapping[str, bytes],
    *,
    names: frozenset[str],
    given: Mapping[str, bytes] = MappingProxyType({}),
    run_everything: bool = False,
) -> Program:
    """`files` is the whole submission, and `names` are the graded names."""
    script = read_script(path, files[path], {**given, **beside(path, files)})
    return build_program(script, files, names=names, given=given, run_everything=run_everything)


def beside(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The other files in and below a file's folder, by their paths from there."""
    folder = posixpath.join(posixpath.dirname(path), "")
    return {
        other.removeprefix(folder): data
        for other, data in files.items()
        if other.startswith(folder) and other != path
    }


def build_program(
    script: Script,
    files: Mapping[str, bytes],
    *,
    names: frozenset[str],
    given: Mapping[str, bytes],
    run_everything: bool = False,
) -> Program:
    folder = beside(script.path, files) | script.written
    modules = Modules({**given, **folder})
    statements = modules.spell_out_stars(script.statements)
    further = further_stubs(given, names)
    graph = Graph(statements, modules, further)
    steps = graph.steps if run_everything else needed(graph, names)
    kept = [step.placed for step in steps if not step.module]
    flags = future_flags(statements)
    compiled = {
        placed: compile_statement(placed, frozenset(modules.bound_by(placed.unit)), flags)
        for placed in kept
    }
    imports = imports_of(kept)
    sources = dict(script.sources)
    broken = [one for _, one in script.broken]
    broken += [one for one in compiled.values() if isinstance(one, Broken)]
    loaded = modules.loaded_by(imports.union(further))
    # Modules may run more than is needed, and that must find all that it imports.
    indirect = modules.loaded_by(dotted for module in loaded for dotted in module.imports)
    for module in loaded:
        sources[module.path] = module.document.cells[0].text
        broken += [replace(one, label=module.path) for _, one in module.broken]
        runs = module.statements
        if (data := folder.get(module.path)) and data != given.get(module.path):
            if module not in indirect:
                runs = remaining(module, (step.placed for step in steps if step.module))
            folder[module.path] = importable(module, data, runs)
        imports |= imports_of(runs)
    definitions: dict[str, list[Definition]] = defaultdict(list)
    for name, definition in _definitions(script, statements, compiled, modules, names):
        definitions[name].append(definition)
    for module in filter(None, map(modules.find, further)):
        # Checks look there only for what the graded file does not have.
        absent = names - definitions.keys()
        for name, definition in _definitions(module, module.statements, {}, modules, absent):
            definitions[name].append(definition)
    answered = {
        name
        for name, found in definitions.items()
        if not all(one.unit and is_blank(one.unit) for one in found)
    }
    return Program(
        path=script.path,
        statements=tuple(one for one in compiled.values() if isinstance(one, Statement)),
        broken=tuple(broken),
        sources=sources,
        reaches=graph.reaches(names),
        imports=_with_parents(imports),
        files=folder,
        misplaced=misplaced(script, names, set(names - answered)),
        definitions={name: tuple(found) for name, found in definitions.items()},
    )


def _with_parents(imports: set[str]) -> frozenset[str]:
    """`from a.b import c` imports a and a.b, and a.b.c if that is a module."""
    split = [dotted.removesuffix(".*").split(".") for dotted in imports]
    return frozenset(".".join(parts[: end + 1]) for parts in split for end in range(len(parts)))


def _definitions(
    script: Script,
    statements: list[Placed],
    compiled: Mapping[Placed, Statement | Broken],
    modules: Modules,
    names: frozenset[str],
) -> Iterator[tuple[str, Definition]]:
    broken_after: dict[Placed | None, list[Broken]] = defaultdict(list)
    for count, broken in script.broken:
        broken_after[script.statements[count - 1] if count else None].append(broken)
    for placed in [None, *statements]:
        if placed:
            result = compiled.get(placed)
            for name in names.intersection(modules.bound_by(placed.unit)):
                unit = modules.definition_behind(placed.unit, name)
                statement = result if isinstance(result, Statement) else None
                yield name, Definition(text=unit.text, statement=statement, unit=unit)
        for broken in broken_after.get(placed, ()):
            for name in broken.binds & names:
                yield name, Definition(text=broken.text, statement=None, unit=None)


def definition_source(program: Program, name: str) -> str:
    """The text of a name's last definition, or of the broken code meant as it."""
    definitions = program.definitions.get(name, ())
    return definitions[-1].text if definitions else ""


def earlier_versions(program: Program, name: str) -> list[Program]:
    """The program as it would be if an earlier definition of `name` were the last; latest first."""
    definitions = [one for one in program.definitions.get(name, ()) if one.statement]
    versions: list[Program] = []
    if len(definitions) < 2:
        return versions
    seen = set()
    for count in range(len(definitions), 0, -1):
        unit = definitions[count - 1].unit
        if unit is None or unit.shape in seen:
            continue
        seen.add(unit.shape)
        if count == len(definitions) or is_blank(unit):
            continue
        later = {id(one.statement) for one in definitions[count:]}
        versions.append(
            replace(
                program,
                statements=tuple(one for one in program.statements if id(one) not in later),
                definitions={**program.definitions, name: tuple(definitions[:count])},
            )
        )
        if len(versions) == _MAX_EARLIER_VERSIONS:
            break
    return versions
