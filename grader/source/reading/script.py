"""One script or notebook as a sequence of statements."""

import ast
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from grader.errors import UnreadableError
from grader.source.reading import magics
from grader.source.reading.cells import Document, read_document
from grader.source.reading.lines import RETURN
from grader.source.reading.parsing import parse_cell, parse_script
from grader.source.reading.statement import Broken, Statement

MAX_STATEMENTS = 5_000


@dataclass(kw_only=True, eq=False)
class Script:
    path: str
    document: Document
    statements: list[Statement] = field(default_factory=list)
    # Each with the number of statements before it.
    broken: list[tuple[int, Broken]] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    # What its `%%writefile` cells leave behind, by path in the submission.
    written: dict[str, bytes] = field(default_factory=dict)
    rewrites_a_file: bool = False

    @cached_property
    def binders(self) -> dict[str, list[Statement]]:
        """The statements that may bind each name. Those that import `*` are under "*"."""
        found = defaultdict(list)
        for statement in self.statements:
            stars = {"*" for one in statement.facts.imports if one.name == "*"}
            for name in statement.binds | stars:
                found[name].append(statement)
        return dict(found)

    @cached_property
    def is_opaque(self) -> bool:
        return self.rewrites_a_file or any(one.facts.is_opaque for one in self.statements)


def read_script(path: str, data: bytes) -> Script:
    document = read_document(data, path)
    script = Script(path=path, document=document)
    for cell in document.cells:
        if cell.kind == "code":
            # A module's cells must not be taken for those of the notebook that imports it.
            label = f"{path}, {cell.label}" if path.endswith(".py") else cell.label
            _add_cell(script, cell.text, label if document.is_notebook else path)
    return script


# What was handed out recurs throughout a class.
read_given_script = lru_cache(maxsize=64)(read_script)


def _add_cell(script: Script, text: str, label: str) -> None:
    script.sources[label] = text
    for one in (parse_cell if script.document.is_notebook else parse_script)(text, label):
        if isinstance(one, Broken):
            script.broken.append((len(script.statements), _with_its_function(script, one)))
            continue
        script.statements.append(one)
        if (magic := magics.magic_call(one.node)) and magic.name in magics.WRITERS:
            _add_written(script, magic)
    if len(script.statements) + len(script.broken) > MAX_STATEMENTS:
        raise UnreadableError(f"{script.path} has more than {MAX_STATEMENTS:,} statements.")


def _with_its_function(script: Script, broken: Broken) -> Broken:
    """A `return` that lost its indentation belongs to the function just above it."""
    follows_broken = script.broken and script.broken[-1][0] == len(script.statements)
    if not (broken.binds or follows_broken) and RETURN.search(broken.text):
        for above in reversed(script.statements[-5:]):
            if above.label == broken.label and isinstance(above.node, ast.FunctionDef):
                return replace(broken, binds=above.binds, text=f"{above.text}\n{broken.text}")
    return broken


def _add_written(script: Script, magic: magics.Magic) -> None:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(script.path), magic.file))
    if not magic.file or path.startswith((".", "/")) or not path.isprintable() or len(path) > 200:
        return
    appends = not {"-a", "--append"}.isdisjoint(magic.argument.split())
    script.rewrites_a_file |= path in script.written
    before = script.written.get(path, b"") if appends else b""
    script.written[path] = before + magic.body.removesuffix("\n").encode() + b"\n"
