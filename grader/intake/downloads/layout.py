"""Whether a folder is a class or one student's work, where no platform says.

The folder's *parts* are the subfolders, archives and programs that could be students: those with a
personal name, which no code beside them imports. `FolderShape.is_class` is the rule.
docs/platforms.md has it as a table, under "One student or a class".
"""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from grader.archives import can_be_opened, is_archive
from grader.errors import GraderError, UnreadableError
from grader.intake.files.code import answers, definitions, holds_code, imported_modules, peek
from grader.intake.files.contents import glance, is_results, is_work
from grader.intake.files.names import (
    NameRules,
    are_variants,
    is_a_title,
    is_surely_a_student,
    looks_like_an_id,
    names_a_class,
    stem,
    surely_names_a_class,
    without_version,
)
from grader.intake.files.tree import FileNode, FolderNode, Node, unpack
from grader.text import listing

# However large a folder is, only so many of its parts or files are read.
_SAMPLE = 40
# The folder of a known student may hold so many versions of the work.
_MAX_VERSIONS = 8
_SMALL_CLASS = 3


@dataclass(frozen=True)
class Hints:
    """What is known before any folder is looked at."""

    names: NameRules
    # The names that the assignment grades.
    graded: frozenset[str]
    # The one student whose work this is, if the instructor has said so.
    student: str | None
    # The ids and names of the students in the gradebook and on the roster, casefolded.
    known: frozenset[str]

    def is_known(self, name: str) -> bool:
        return name == self.student or name.casefold() in self.known

    def may_be_a_person(self, name: str) -> bool:
        return self.is_known(name) or self.names.may_be_a_person(name)

    def are_surely_students(self, names: Collection[str]) -> bool:
        by_form = sum(map(is_surely_a_student, names))
        return any(map(self.is_known, names)) or 2 * by_form >= len(names)

    def are_topics(self, names: Collection[str]) -> bool:
        """Titles, impersonal names, or versions of one name."""
        if len(names) > 1 and all(are_variants(*pair) for pair in combinations(names, 2)):
            return True
        return all(self.names.is_impersonal(name) or is_a_title(name) for name in names)

    def answers_in(self, node: Node) -> set[str]:
        """The graded names that a file, folder or archive seems to define."""
        return {name for text in _code_in(node) for name in answers(text, self.graded)}


class FolderShape:
    """The rule, applied to one folder."""

    def __init__(self, folder: FolderNode, hints: Hints) -> None:
        self.folder, self._hints, self._names = folder, hints, hints.names
        children = (node for node in folder.children() if not is_results(node))
        self.nodes = sorted(children, key=lambda node: node.name)
        self.programs = [n for n in self.nodes if isinstance(n, FileNode) and holds_code(n)]

    @cached_property
    def containers(self) -> list[Node]:
        """The archives, and the folders that hold code or an archive."""
        return [
            node
            for node in self.nodes
            if (isinstance(node, FolderNode) and any(map(is_work, glance(node))))
            or (isinstance(node, FileNode) and can_be_opened(node.name))
        ]

    @cached_property
    def imported(self) -> set[str]:
        """What the loose programs import, or else the code in folders like `notebooks`."""
        impersonal = (n for n in self.containers if self._names.is_impersonal(_label(n)))
        drivers = islice(self.programs or impersonal, _SAMPLE)
        return imported_modules(*(text for node in drivers for text in _code_in(node)))

    @cached_property
    def has_flat_students(self) -> bool:
        """Whether the loose programs count as parts. A single one may be the instructor's."""
        owned = self._owned_programs
        are_all = not self.containers and all(self._names.owner(f.name) for f in self.programs)
        if len(set(map(without_version, owned))) < 2:
            return bool(owned) and are_all and names_a_class(self.folder.name)
        if all(map(looks_like_an_id, owned)) or (are_all and not self.imported & owned.keys()):
            return True
        given = self._answers(owned)
        if not (self.containers or any(given.values())):
            # In the class of another assignment, any function counts as an answer.
            given = {part: definitions(b"".join(_code_in(owned[part]))) for part in given}
        return self._rivals(given) > 0

    def is_class(self) -> bool:
        """The first step that applies decides. Raises GraderError if the folder may be either."""
        hints, name, parts = self._hints, self.folder.name, self._parts()
        # 1. No part could be a student, or most are named with students' ids.
        if not parts or 2 * sum(map(looks_like_an_id, parts)) > len(parts):
            return bool(parts)
        # 2. Nothing speaks for one student, and the names speak for a class.
        is_a_students = looks_like_an_id(name) or hints.is_known(name)
        seems_one = is_a_students or self._is_work_elsewhere(parts)
        if not seems_one and (not hints.may_be_a_person(name) or hints.are_surely_students(parts)):
            return True
        # 3. Several parts hold the same work, in more versions than one student would keep.
        given = self._answers(parts)
        versions = _MAX_VERSIONS if hints.is_known(name) else 1
        if self._rivals(given) > versions + is_a_students:
            return True
        if self._with_own_file(parts.values()) > versions:
            return True
        # 4. Something speaks for one student, or the parts with answers are named like topics.
        answering = [part for part in given if given[part]]
        if seems_one or hints.are_topics(answering or given):
            return False
        # Nothing would be graded, as in the class of another assignment, which is refused as that.
        has_code = any(any(_code_files(node)) for node in parts.values())
        if not answering and (len(parts) >= _SMALL_CLASS or not has_code):
            return True
        if hints.student is not None:
            return len(parts) > 1
        raise GraderError(
            f"{self.folder.origin} may be one student's work, or a class: {listing(parts, 3)}. "
            f"For one student, add --student {shlex.quote(name)}. For a class, give a roster, or "
            "rename the folder to submissions."
        )

    def is_side_work(self, students: Sequence[str]) -> bool:
        """Whether what looks like a class in a subfolder is only a part of one student's work."""
        hints = self._hints
        if not hints.may_be_a_person(self.folder.name) or hints.are_surely_students(students):
            return False
        has_answers = any(map(hints.answers_in, self.programs[:_SAMPLE]))
        # Beside the handout, a class would be larger.
        return hints.are_topics(students) or (has_answers and len(students) <= _SMALL_CLASS)

    @cached_property
    def _owned_programs(self) -> dict[str, Node]:
        return {owner: file for file in self.programs if (owner := self._names.owner(file.name))}

    def _parts(self) -> dict[str, Node]:
        names = self._names
        containers = self.containers
        if not (containers or self.programs):
            # Nothing can be graded, but each student is to be told so.
            containers = [n for n in self.nodes if isinstance(n, FolderNode) or is_archive(n.name)]
        parts = {_label(n): n for n in containers if not names.is_impersonal(_label(n))}
        has_only_files = not any(isinstance(node, FolderNode) for node in self.nodes)
        if self.has_flat_students or (parts and has_only_files):
            parts |= self._owned_programs
        if not (parts or self.programs or looks_like_an_id(self.folder.name)):
            # Students may be called `test` or `script`.
            unversioned = {_label(n): n for n in containers if without_version(_label(n))}
            if names_a_class(self.folder.name) or self._with_own_file(unversioned.values()) > 1:
                return unversioned
        parts.pop(self.folder.name, None)
        modules = parts.keys() & self.imported
        # In a class, a student may import another's file, or one that was handed out.
        is_named = surely_names_a_class(self.folder.name)
        if modules and is_named and self._rivals(self._answers(parts)):
            return parts
        return {name: node for name, node in parts.items() if name not in modules}

    def _is_work_elsewhere(self, parts: Mapping[str, Node]) -> bool:
        """Whether the work is in the assignment's file, a package or a folder like `src`."""
        taken = {node.origin for node in parts.values()}
        rest = [node for node in (*self.programs, *self.containers) if node.origin not in taken]
        # Beside parts that have the assignment's file, the rest is the instructor's.
        if not rest or self._with_own_file(parts.values()):
            return False
        answering = [node for node in rest[:_SAMPLE] if self._hints.answers_in(node)]
        if self._with_own_file(self.programs) or self.imported & set(map(_label, answering)):
            return True
        return bool(answering) and not any(self._answers(parts).values())

    def _answers(self, parts: Mapping[str, Node]) -> dict[str, set[str]]:
        """Of the first parts."""
        return {part: self._hints.answers_in(parts[part]) for part in islice(parts, _SAMPLE)}

    def _rivals(self, given: Mapping[str, set[str]]) -> int:
        """How many parts give the same answer, or 0. Versions of one part count once."""
        distinct: dict[str, set[str]] = {}
        for part, found in given.items():
            if found and not any(are_variants(part, other) for other in distinct):
                distinct[part] = found
        is_flat = all(part in self._owned_programs for part in distinct)
        if is_flat and self._hints.may_be_a_person(self.folder.name):
            # One student's notebooks from a whole course have a few names in common too.
            most = max(map(len, distinct.values()), default=0)
            distinct = {part: found for part, found in distinct.items() if 2 * len(found) >= most}
            if sum(map(is_a_title, distinct)) == 1:
                distinct = {part: found for part, found in distinct.items() if not is_a_title(part)}
            if 2 * len(distinct) <= len(given):
                return 0
        counts = Counter(name for found in distinct.values() for name in found)
        return max((count for count in counts.values() if count > 1), default=0)

    def _with_own_file(self, nodes: Iterable[Node]) -> int:
        """How many of the first are or hold the assignment's file."""
        return sum(
            any(self._names.is_own_file(file.name) for file in _code_files(node))
            for node in islice(nodes, _SAMPLE)
        )


def _label(node: Node) -> str:
    return stem(node.name) if isinstance(node, FileNode) else node.name


def _code_files(node: Node) -> Iterator[FileNode]:
    """The scripts and notebooks of a folder or an archive, or the file itself if it is one."""
    if isinstance(node, FileNode) and can_be_opened(node.name):
        with suppress(UnreadableError):
            node = unpack(node)
    files = glance(node) if isinstance(node, FolderNode) else [node]
    return (file for file in files if isinstance(file, FileNode) and holds_code(file))


def _code_in(node: Node) -> Iterator[bytes]:
    return map(peek, islice(_code_files(node), _SAMPLE))
