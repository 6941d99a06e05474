"""A submission's file as one sequence of statements, with the modules that lie beside it."""

import ast
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from grader.errors import UnreadableError
from grader.source import magics
from grader.source.cells import Document, read_document
from grader.source.lines import RETURN
from grader.source.magics import Magic
from grader.source.model import Broken
from grader.source.parsing import parse_cell, parse_script
from grader.source.units import Fault, Unit

MAX_STATEMENTS = 5_000


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    unit: Unit
    label: str
    # What to add to the unit's line numbers to get those of the cell.
    offset: int


@dataclass(kw_only=True, eq=False)
class Script:
    path: str
    document: Document
    statements: list[Placed] = field(default_factory=list)
    # Each with the number of statements before it.
    broken: list[tuple[int, Broken]] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    # What `%%writefile` cells put into the working folder.
    written: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def imports(self) -> set[str]:
        return imports_of(self.statements)

    @cached_property
    def bound(self) -> frozenset[str]:
        return frozenset(name for one in self.statements for name in one.unit.facts.now.binds)


def imports_of(statements: Iterable[Placed]) -> set[str]:
    return {
        dotted
        for placed in statements
        for effects in (placed.unit.facts.now, placed.unit.facts.later)
        for dotted in effects.imports
    }


def read_script(path: str, data: bytes, folder: Mapping[str, bytes]) -> Script:
    """`folder` is what `%run` may name."""
    script = Script(path=path, document=read_document(data, path))
    _add_document(script, script.document, "", folder, {PurePosixPath(path).name})
    return script


def _add_document(
    script: Script, document: Document, prefix: str, folder: Mapping[str, bytes], seen: set[str]
) -> None:
    parse = parse_cell if document.is_notebook else parse_script
    for cell in document.cells:
        if cell.kind != "code":
            continue
        label = prefix + cell.label
        script.sources[label] = cell.text
        for piece in parse(cell.text):
            match piece.content:
                case Unit() as unit:
                    script.statements.append(Placed(unit, label, piece.offset))
                case Fault(text=text, message=message, line=line, binds=binds):
                    if not binds and (function := _function_left(script, label, text)):
                        binds, text = (
                            frozenset(function.facts.now.binds),
                            f"{function.text}\n{text}",
                        )
                    line += piece.offset
                    broken = Broken(label=label, line=line, text=text, message=message, binds=binds)
                    script.broken.append((len(script.statements), broken))
                case Magic("run") as magic:
                    _add_run(script, _file_name(magic), folder, seen)
                case Magic() as magic if magic.name in magics.WRITERS:
                    _add_written(script, magic)
        if len(script.statements) + len(script.broken) > MAX_STATEMENTS:
            raise UnreadableError(f"{script.path} has more than {MAX_STATEMENTS:,} statements.")


def _function_left(script: Script, label: str, broken: str) -> Unit | None:
    """The function that a stray `return` fell out of."""
    follows_broken = script.broken and script.broken[-1][0] == len(script.statements)
    if not follows_broken and RETURN.search(broken):
        for placed in reversed(script.statements[-5:]):
            if placed.label == label and isinstance(placed.unit.node, ast.FunctionDef):
                return placed.unit
    return None


def _file_name(magic: Magic) -> str:
    """The file that a magic names, if it lies inside the working folder."""
    try:
        words = [word for word in shlex.split(magic.argument) if not word.startswith("-")]
    except ValueError:
        return ""
    path = PurePosixPath(words[0] if words else "")
    inside = path.name and not path.is_absolute() and ".." not in path.parts
    return str(path) if inside and str(path).isprintable() and len(str(path)) < 200 else ""


def _add_written(script: Script, magic: Magic) -> None:
    if name := _file_name(magic):
        appends = not {"-a", "--append"}.isdisjoint(magic.argument.split())
        before = script.written.get(name, b"") if appends else b""
        script.written[name] = before + magic.body.removesuffix("\n").encode() + b"\n"


def _add_run(script: Script, name: str, folder: Mapping[str, bytes], seen: set[str]) -> None:
    for path in (name, f"{name}.py"):
        data = script.written.get(path, folder.get(path))
        if data is None or path in seen:
            continue
        seen.add(path)
        try:
            document = read_document(data, path)
        except UnreadableError:
            return
        _add_document(script, document, f"{path}, " if document.is_notebook else "", folder, seen)
