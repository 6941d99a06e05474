"""Where each graded name is defined, and what the program would be with an earlier definition."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from grader.source.answers import is_blank
from grader.source.model import Broken, Definition, Program, Statement
from grader.source.modules import Modules
from grader.source.script import Placed, Script

_MAX_EARLIER_VERSIONS = 3


def find_definitions(
    script: Script,
    statements: list[Placed],
    compiled: Mapping[Placed, Statement | Broken],
    modules: Modules,
    names: frozenset[str],
) -> dict[str, tuple[Definition, ...]]:
    found: dict[str, list[Definition]] = defaultdict(list)
    broken_after: dict[Placed | None, list[Broken]] = defaultdict(list)
    for count, broken in script.broken:
        broken_after[script.statements[count - 1] if count else None].append(broken)
    for placed in [None, *statements]:
        if placed:
            result = compiled.get(placed)
            for name in names.intersection(modules.bound_by(placed.unit)):
                unit = modules.definition_behind(placed.unit, name)
                statement = result if isinstance(result, Statement) else None
                found[name].append(Definition(text=unit.text, statement=statement, unit=unit))
        for broken in broken_after.get(placed, ()):
            for name in broken.binds & names:
                found[name].append(Definition(text=broken.text, statement=None, unit=None))
    return {name: tuple(definitions) for name, definitions in found.items()}


def unanswered(
    names: frozenset[str], definitions: Mapping[str, tuple[Definition, ...]]
) -> set[str]:
    return {
        name
        for name in names
        if all(one.unit and is_blank(one.unit) for one in definitions.get(name, ()))
    }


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
