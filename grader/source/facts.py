"""The names that one top-level statement mentions. Nothing here knows what a call does."""

import ast
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from types import CodeType
from typing import Any, NamedTuple

from grader.source import magics

_READS = {dis.opmap.get(name) for name in ("LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")}
_READS_SHIFTED = dis.opmap["LOAD_GLOBAL"]
_BINDS = {dis.opmap["STORE_NAME"], dis.opmap["DELETE_NAME"]}
_BINDS_GLOBAL = {dis.opmap["STORE_GLOBAL"], dis.opmap["DELETE_GLOBAL"]}
_ANY_NAME = frozenset({"exec", "eval", "globals", "vars", "locals", "__builtins__", "__import__"})
_ANY_NAMESPACE = frozenset({"__globals__", "f_globals", "f_locals"})
_SETTER = re.compile(r"set\w")


class Import(NamedTuple):
    # Dotted, with the leading dots of a relative import.
    module: str
    # What `from` takes, which may be "*". Empty for `import module`.
    name: str
    bound: str


@dataclass(slots=True)
class Facts:
    # The top-level names that it or its functions may bind or delete, and those that they read.
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    imports: list[Import] = field(default_factory=list)
    # The names that it writes into: `a` of `a.b[0] = 1` and of `a.set_b(1)`.
    alters: set[str] = field(default_factory=set)
    # The names that it uses other than to call them or to get an attribute.
    hands_on: set[str] = field(default_factory=set)
    # It may read or bind names that its text does not show.
    is_opaque: bool = False


def gather(node: ast.stmt, code: CodeType) -> Facts:
    facts = Facts()
    # The compiler has already told global names from local ones.
    for inner in nested(code):
        _note_names(inner, facts, _BINDS | _BINDS_GLOBAL if inner is code else _BINDS_GLOBAL)
    used_in_place: set[ast.AST] = set()
    # `ast.walk` takes longer. Parents come before their children here too.
    parts: list[Any] = [node]
    for part in parts:
        if (kind := type(part)) is ast.Name:
            if part not in used_in_place:
                facts.hands_on.add(part.id)
            continue
        if kind is list:
            parts += part
        elif isinstance(part, ast.AST):
            parts += [getattr(part, name, None) for name in kind._fields]
        if kind is ast.Attribute or kind is ast.Subscript:
            if isinstance(part.value, ast.Name):
                used_in_place.add(part.value)
            _note_access(part, facts)
        elif kind is ast.Call:
            used_in_place.add(part.func)
            _note_call(part, facts, used_in_place)
        elif kind is ast.Import or kind is ast.ImportFrom:
            facts.imports += _imports(part)
    facts.alters &= facts.reads
    facts.hands_on &= facts.reads
    facts.is_opaque |= (
        not _ANY_NAME.isdisjoint(facts.reads)
        or not _ANY_NAMESPACE.isdisjoint(facts.attributes)
        or any(one.module == "__main__" for one in facts.imports)
    )
    return facts


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _note_names(code: CodeType, facts: Facts, binding: set[int]) -> None:
    # `dis` takes twenty times as long, and this runs on every statement of a class.
    argument = 0
    for operation, byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        argument |= byte
        if operation == _READS_SHIFTED:
            facts.reads.add(code.co_names[argument >> 1])
        elif operation in _READS:
            facts.reads.add(code.co_names[argument])
        elif operation in binding:
            facts.binds.add(code.co_names[argument])
        argument = argument << 8 if operation == dis.EXTENDED_ARG else 0


def _note_access(node: ast.Attribute | ast.Subscript, facts: Facts) -> None:
    if isinstance(node, ast.Attribute):
        facts.attributes.add(node.attr)
    elif isinstance(node.value, ast.Attribute) and node.value.attr == "modules":
        facts.is_opaque = True
    if not isinstance(node.ctx, ast.Load):
        root, *attributes = _path(node)
        facts.alters.add(root)
        facts.is_opaque |= any(attribute.startswith("__") for attribute in attributes)


def _note_call(node: ast.Call, facts: Facts, used_in_place: set[ast.AST]) -> None:
    if _SETTER.match(getattr(node.func, "attr", None) or getattr(node.func, "id", "")):
        facts.alters.add(_path(node.func)[0])
    elif isinstance(node.func, ast.Attribute) and (magic := magics.magic_call(node)):
        used_in_place.add(node.func.value)
        facts.is_opaque |= not magic.binds_nothing
        if magic.name == "pylab":
            facts.imports.append(Import("matplotlib.pyplot", "", "plt"))
        elif magic.name == "run":
            facts.imports.append(Import(PurePosixPath(magic.file).stem, "*", "*"))
    elif getattr(node.func, "id", "") == "get_ipython" and node not in used_in_place:
        facts.is_opaque = True


def _path(node: ast.expr) -> list[str]:
    """`a.b(1).c[0]` is a, b, c."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        attributes += [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id if isinstance(node, ast.Name) else "", *reversed(attributes)]


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[Import]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield Import(alias.name, "", alias.asname or alias.name.partition(".")[0])
        else:
            module = "." * node.level + (node.module or "")
            yield Import(module, alias.name, alias.asname or alias.name)
