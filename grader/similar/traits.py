"""A submission as its traits: the small things in it that another may have too."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from grader.similar.dataflow import Dataflow, Step, imported_names
from grader.similar.reading import Parsed, Text, read_text
from grader.similar.spellings import leaf

# The topics beside the exercises. No function can have one of these names.
OTHER_CODE, NAMES, WORDS = "other code", "variable names", "comments and text"

_PHRASE_WORDS = 5
# Chinese and Japanese have no spaces, so each of their signs counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_COMMENT_OR_STRING = re.compile(
    r"""#.*|("{3}|'{3})(?s:.*?)(?:\1|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
)
_OWN_FUNCTION = leaf("own function")


class Kind(IntEnum):
    # What is computed, and by which steps. Disguises leave this as it is.
    METHOD = 0
    # How that is written down.
    SPELLING = 1
    TEXT = 2
    MISTAKE = 3


class Trait(NamedTuple):
    # A hash of what it is, and one of what it is and of the exercise in which it stands.
    what: int
    key: int
    kind: Kind
    # The exercise or handed-out function that it belongs to, or one of the three other topics.
    topic: str
    # Where it stands. Lines count from 1, and 0 is nowhere.
    passage: int = 0
    line: int = 0
    # The variable's name or the phrase, if it is one.
    name: str = ""


class TraitFinder:
    """Finds the traits of submissions, leaving out all that the starter files have."""

    def __init__(self, starter: Mapping[str, bytes], exercises: Iterable[str]) -> None:
        self._files = list(starter.values())
        text = read_text(starter)
        given = [one for file in text.statements for one in file]
        self._topics = {*exercises, *(name for one in given for name, _ in _definitions(one))}
        # The handouts of other tools name no variable as an exercise, but leave `name = ...`.
        self._variables = self._topics | {
            name for one in given if _is_blank(one.node) for name in _assigned(one.node)
        }
        self._lines: set[str] = set()
        self._keys: set[int] = set()
        self._keys = {trait.key for trait in self.traits(text)}
        self._lines = {_bare(line) for passage in text.passages for line in passage.lines} | {""}

    def read(self, files: Mapping[str, bytes]) -> Text:
        return read_text(files, skipped=self._files)

    def is_given(self, line: str) -> bool:
        return _bare(line) in self._lines

    def traits(self, text: Text) -> list[Trait]:
        own = [
            {at for at, line in enumerate(passage.lines, start=1) if not self.is_given(line)}
            for passage in text.passages
        ]
        found = list(_words(text, own))
        for statements in text.statements:
            found += self._code(text, statements, own)
        return [t for t in found if t.key not in self._keys and t.line in own[t.passage]]

    def _code(
        self, text: Text, statements: Sequence[Parsed], own: Sequence[set[int]]
    ) -> Iterator[Trait]:
        def is_own(one: Parsed) -> bool:
            return not own[one.passage].isdisjoint(_line_numbers(one))

        libraries = [name for one in statements for name in imported_names(one.node)]
        functions = [found for one in statements for found in _definitions(one)]
        helpers = {name: one for name, one in functions if name not in self._topics}
        nodes = {n: one.node for n, one in helpers.items() if isinstance(one.node, ast.FunctionDef)}

        def dataflow(followed: Mapping[str, ast.FunctionDef]) -> Dataflow:
            flow = Dataflow(["np", *libraries], followed)
            flow.variables |= dict.fromkeys(helpers, _OWN_FUNCTION)
            return flow

        followed: set[str] = set()
        for name, one in sorted(functions, key=lambda found: found[0] in helpers):
            if is_own(one) and name not in followed and isinstance(one.node, ast.FunctionDef):
                flow = dataflow({} if name in helpers else nodes)
                with contextlib.suppress(RecursionError):
                    flow.function(one.node)
                topic = OTHER_CODE if name in helpers else name
                followed |= {step.helper for step in flow.steps}
                yield from _of_steps(flow.steps, topic, topic, {**helpers, "": one}, flow.needed())
                yield from _of_lines(text, one, topic, topic)

        flow = dataflow({})
        loose = [one for one in statements if not isinstance(one.node, _NOT_LOOSE)]
        for one, topic in zip(loose, self._loose_topics(loose), strict=True):
            if is_own(one):
                flow.steps = []
                with contextlib.suppress(RecursionError):
                    flow.run([one.node])
                # Cells get moved, so these keys do not depend on the topic.
                yield from _of_steps(flow.steps, topic, OTHER_CODE, {"": one})
                yield from _of_lines(text, one, topic, OTHER_CODE)

    def _loose_topics(self, statements: Sequence[Parsed]) -> list[str]:
        """A statement outside functions belongs to the next exercise that is assigned."""
        topics = [OTHER_CODE]
        for one in reversed(statements):
            names = (name for name in _assigned(one.node) if name in self._variables)
            topics.append(next(names, topics[-1]))
        return topics[:0:-1]


_NOT_LOOSE = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom


def _assigned(node: ast.stmt) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else []
    return [part.id for one in targets for part in ast.walk(one) if isinstance(part, ast.Name)]


def _is_blank(node: ast.stmt) -> bool:
    value = getattr(node, "value", None)
    return isinstance(value, ast.Constant) and value.value in (..., None)


def _bare(line: str) -> str:
    """A script has as a comment what its notebook has as Markdown."""
    return line.strip("# \t")


def _line_numbers(one: Parsed) -> range:
    return range(one.node.lineno + one.offset, (one.node.end_lineno or 0) + one.offset + 1)


def _definitions(one: Parsed) -> list[tuple[str, Parsed]]:
    match one.node:
        case ast.FunctionDef(name):
            return [(name, one)]
        case ast.ClassDef(name, body=body):
            methods = [node for node in body if isinstance(node, ast.FunctionDef)]
            return [(f"{name}.{node.name}", one._replace(node=node)) for node in methods]
    return []


def _of_steps(
    steps: Iterable[Step],
    topic: str,
    scope: str,
    homes: Mapping[str, Parsed],
    needed: set[int] | None = None,
) -> Iterator[Trait]:
    """Only the `needed` values belong to the method. Outside functions, any may be."""
    for value, spelling, line, helper, variable in steps:
        _, passage, offset = homes[helper]
        line += offset
        if variable:
            yield Trait(hash(variable), hash(variable), Kind.TEXT, NAMES, passage, line, variable)
        elif needed is None or value.keys[-1] in needed:
            for key in dict.fromkeys(value.keys):
                yield Trait(key, hash((scope, key)), Kind.METHOD, topic, passage, line)
        if spelling:
            key = hash((spelling, value.keys[2]))
            yield Trait(key, hash((scope, key)), Kind.SPELLING, topic, passage, line)


def _of_lines(text: Text, one: Parsed, topic: str, scope: str) -> Iterator[Trait]:
    lines = text.passages[one.passage].lines
    for at in _line_numbers(one):
        if at <= len(lines) and (code := lines[at - 1].partition("#")[0].strip()):
            key = hash(("line", code))
            yield Trait(key, hash((scope, key)), Kind.TEXT, topic, one.passage, at)


def _words(text: Text, own: Sequence[set[int]]) -> Iterator[Trait]:
    """Each run of a few words in Markdown, comments and strings."""
    for number, passage in enumerate(text.passages):
        if not own[number]:
            continue
        lines = _prose_in(passage.lines) if passage.is_code else enumerate(passage.lines, start=1)
        for at, line in lines:
            words = _WORD.findall(line.casefold()) if at in own[number] else []
            for start in range(max(len(words) - _PHRASE_WORDS, 0) + (len(words) > 1)):
                phrase = " ".join(words[start : start + _PHRASE_WORDS])
                yield Trait(hash(phrase), hash(phrase), Kind.TEXT, WORDS, number, at, phrase)


def _prose_in(code: Sequence[str]) -> Iterator[tuple[int, str]]:
    source, line, position = "\n".join(code), 1, 0
    for found in _COMMENT_OR_STRING.finditer(source):
        line += source.count("\n", position, found.start())
        position = found.start()
        yield from enumerate(found[0].split("\n"), start=line)
