"""One script or notebook as a sequence of statements."""

import ast
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from grader.errors import UnreadableError
from grader.source import magics
from grader.source.cells import Document, read_document
from grader.source.lines import RETURN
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

    @property
    def line(self) -> int:
        return self.unit.node.lineno + self.offset


@dataclass(kw_only=True, eq=False)
class Script:
    path: str
    document: Document
    statements: list[Placed] = field(default_factory=list)
    # Each with the number of statements before it.
    broken: list[tuple[int, Broken]] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    # What its `%%writefile` cells leave behind, by path in the submission.
    written: dict[str, bytes] = field(default_factory=dict)
    rewrites_a_file: bool = False

    @cached_property
    def binders(self) -> dict[str, list[Placed]]:
        """The statements that may bind each name. Those that import `*` are under "*"."""
        found = defaultdict(list)
        for placed in self.statements:
            facts = placed.unit.facts
            for name in facts.binds | {"*" for one in facts.imports if one.name == "*"}:
                found[name].append(placed)
        return dict(found)

    @cached_property
    def is_opaque(self) -> bool:
        return self.rewrites_a_file or any(one.unit.facts.is_opaque for one in self.statements)


def read_script(path: str, data: bytes) -> Script:
    document = read_document(data, path)
    script = Script(path=path, document=document)
    for cell in document.cells:
        if cell.kind == "code":
            # A module's cells must not be taken for those of the notebook that imports it.
            label = f"{path}, {cell.label}" if path.endswith(".py") else cell.label
            _add_cell(script, cell.text, label if document.is_notebook else path)
    return script


def _add_cell(script: Script, text: str, label: str) -> None:
    script.sources[label] = text
    for piece in (parse_cell if script.document.is_notebook else parse_script)(text):
        if isinstance(content := piece.content, Fault):
            _add_fault(script, content, label, piece.offset)
            continue
        script.statements.append(Placed(content, label, piece.offset))
        if (magic := magics.magic_call(content.node)) and magic.name in magics.WRITERS:
            _add_written(script, magic)
    if len(script.statements) + len(script.broken) > MAX_STATEMENTS:
        raise UnreadableError(f"{script.path} has more than {MAX_STATEMENTS:,} statements.")


def _add_fault(script: Script, fault: Fault, label: str, offset: int) -> None:
    binds, text = fault.binds, fault.text
    if not binds and (function := _function_left(script, label, text)):
        binds, text = frozenset(function.facts.binds), f"{function.text}\n{text}"
    line = fault.line + offset
    broken = Broken(label=label, line=line, text=text, message=fault.message, binds=binds)
    script.broken.append((len(script.statements), broken))


def _function_left(script: Script, label: str, broken: str) -> Unit | None:
    """The function that a stray `return` fell out of."""
    follows_broken = script.broken and script.broken[-1][0] == len(script.statements)
    if not follows_broken and RETURN.search(broken):
        for placed in reversed(script.statements[-5:]):
            if placed.label == label and isinstance(placed.unit.node, ast.FunctionDef):
                return placed.unit
    return None


def _add_written(script: Script, magic: magics.Magic) -> None:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(script.path), magic.file))
    if not magic.file or path.startswith((".", "/")) or not path.isprintable() or len(path) > 200:
        return
    appends = not {"-a", "--append"}.isdisjoint(magic.argument.split())
    script.rewrites_a_file |= path in script.written
    before = script.written.get(path, b"") if appends else b""
    script.written[path] = before + magic.body.removesuffix("\n").encode() + b"\n"
