"""From a file to the statements that grading runs."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from grader.source.answers import misplaced
from grader.source.compiling import compile_statement, future_flags
from grader.source.definitions import find_definitions, unanswered
from grader.source.graph import Graph
from grader.source.model import Broken, Program, Statement
from grader.source.modules import Modules, further_stubs
from grader.source.repairing import importable, remaining
from grader.source.script import Script, imports_of, read_script
from grader.source.skipping import needed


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
    loaded = modules.loaded_by(imports.union(further))
    # Modules may run more than is needed, and that must find all that it imports.
    indirect = modules.loaded_by(dotted for module in loaded for dotted in module.imports)
    for module in loaded:
        runs = module.statements
        if (data := folder.get(module.path)) and data != given.get(module.path):
            if module not in indirect:
                runs = remaining(module, (step.placed for step in steps if step.module))
            folder[module.path] = importable(module, data, runs)
        imports |= imports_of(runs)
    definitions = find_definitions(script, statements, compiled, modules, names)
    for module in filter(None, map(modules.find, further)):
        # Checks look there only for what the graded file does not have.
        absent = names - definitions.keys()
        definitions |= find_definitions(module, module.statements, {}, modules, absent)
    return Program(
        path=script.path,
        statements=tuple(one for one in compiled.values() if isinstance(one, Statement)),
        broken=(
            *(one for _, one in script.broken),
            *(one for one in compiled.values() if isinstance(one, Broken)),
            *(replace(one, label=module.path) for module in loaded for _, one in module.broken),
        ),
        sources=script.sources | {module.path: module.document.cells[0].text for module in loaded},
        reaches=graph.reaches(names),
        imports=_with_parents(imports),
        files=folder,
        misplaced=misplaced(script, names, unanswered(names, definitions)),
        definitions=definitions,
    )


def _with_parents(imports: set[str]) -> frozenset[str]:
    """`from a.b import c` imports a and a.b, and a.b.c if that is a module."""
    split = [dotted.removesuffix(".*").split(".") for dotted in imports]
    return frozenset(".".join(parts[: end + 1]) for parts in split for end in range(len(parts)))
