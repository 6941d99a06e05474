"""Whether the parts of a folder are students, where its shape would fit one student too."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from grader.archives import can_be_opened
from grader.errors import GraderError, UnreadableError
from grader.intake.files.code import answers, holds_code, imported_modules, peek
from grader.intake.files.contents import glance
from grader.intake.files.names import Names, are_variants, is_a_title, is_surely_a_student
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.files.unpacking import unpack
from grader.intake.model import Download, Platform

FILES_TO_COMPARE = 8
FILES_TO_SEARCH = 40
_LISTED = 3
_FEW = 3


@dataclass(frozen=True)
class Evidence:
    names: Names
    # The names that the assignment grades.
    graded: frozenset[str]
    # The one student whose work this is, if the instructor has said so.
    student: str | None
    # The ids and names of the students in the gradebook and on the roster, casefolded.
    known: frozenset[str]

    def is_known(self, name: str) -> bool:
        return name == self.student or name.casefold() in self.known

    def answers_in(self, node: Node) -> set[str]:
        """The graded names that a file, folder or archive seems to define."""
        if isinstance(node, FileNode) and can_be_opened(node.name):
            with suppress(UnreadableError):
                node = unpack(node)
        return {name for text in code_in(node) for name in answers(text, self.graded)}

    def are_students(self, download: Download, folder: FolderNode, nodes: Sequence[Node]) -> bool:
        """False if they are the parts of one student's work. GraderError if they may be either."""
        students = {submission.origin: submission.student for submission in download.submissions}
        parts = {students[node.origin]: node for node in nodes if node.origin in students}
        if self._are_sure(parts):
            return True
        if not (self.is_known(folder.name) or self.names.may_be_a_person(folder.name)):
            return True
        if self.is_known(folder.name) and len(parts) <= FILES_TO_COMPARE:
            return False
        drivers = [node for node in nodes if isinstance(node, FileNode) and holds_code(node)]
        imported = imported_modules(*map(peek, drivers[:FILES_TO_COMPARE]))
        others = {name: node for name, node in parts.items() if node.name not in imported}
        if self._give_the_same_answers(others):
            return True
        first = list(parts)[:FILES_TO_SEARCH]
        answering = [name for name in first if self.answers_in(parts[name])]
        if not answering and len(others) >= _FEW and not self._are_topics(list(others)):
            # Such as the class of another assignment, which is refused as that.
            return True
        answering = answering or first
        if any(name not in others for name in answering) or self._are_topics(answering):
            return False
        if self.student is not None:
            return len(parts) > 1
        if not any(any(code_in(node)) or self.answers_in(node) for node in parts.values()):
            # Nothing would be graded, under whichever name.
            return True
        raise _doubt(folder, list(parts))

    def is_a_part(self, folder: FolderNode, programs: Sequence[FileNode], inner: Download) -> bool:
        """Whether what looks like a class inside a person's folder is only their own side work."""
        if not (self.is_known(folder.name) or self.names.may_be_a_person(folder.name)):
            return False
        students = [s.student for s in inner.submissions]
        if any(s.platform != Platform.FOLDER for s in inner.submissions) or self._are_sure(
            students
        ):
            return False
        if self._are_topics(students):
            return True
        # Beside the handout, a class would be larger.
        return len(students) <= _FEW and any(map(self.answers_in, programs[:FILES_TO_COMPARE]))

    def _are_sure(self, students: Collection[str]) -> bool:
        by_form = sum(map(is_surely_a_student, students))
        return any(map(self.is_known, students)) or 2 * by_form >= len(students)

    def _are_topics(self, names: list[str]) -> bool:
        if len(names) > 1 and all(are_variants(*pair) for pair in combinations(names, 2)):
            return True
        return all(self.names.is_impersonal(name) or is_a_title(name) for name in names)

    def _give_the_same_answers(self, work: Mapping[str, Node]) -> bool:
        """That is how a class shows itself."""
        given: dict[str, set[str]] = {}
        loose = {
            name for name, node in work.items() if isinstance(node, FileNode) and holds_code(node)
        }
        for student in islice(work, FILES_TO_SEARCH):
            if not any(are_variants(student, other) for other in given if given[other]):
                given[student] = self.answers_in(work[student])
                if alike(given[name] for name in given if not self._may_be_a_part(name, loose)):
                    return True
                if len(given) == FILES_TO_COMPARE and set.intersection(*given.values()):
                    return True
        # One student's notebooks from a whole course have a few names in common too.
        most = max(map(len, given.values()), default=0)
        full = [student for student in given if 2 * len(given[student]) >= most]
        if sum(map(is_a_title, full)) == 1:
            full = [student for student in full if not is_a_title(student)]
        with_code = [student for student in given if student in loose or given[student]]
        return alike(given[student] for student in full) > 0 and 2 * len(full) > len(with_code)

    def _may_be_a_part(self, name: str, loose: set[str]) -> bool:
        return name in loose or self.names.is_impersonal(name)


def code_in(node: Node) -> Iterator[bytes]:
    """The start of each of its first scripts and notebooks."""
    files = (
        glance(node)
        if isinstance(node, FolderNode)
        else [node]
        if isinstance(node, FileNode)
        else []
    )
    return map(peek, islice(filter(holds_code, files), FILES_TO_SEARCH))


def alike(given: Iterable[set[str]]) -> int:
    """How many pairs have a name in common."""
    return sum(bool(first & second) for first, second in combinations(given, 2))


def _doubt(folder: FolderNode, students: list[str]) -> GraderError:
    listed = ", ".join(students[:_LISTED]) + ", ..." * (len(students) > _LISTED)
    return GraderError(
        f"{folder.origin} may be one student's work, or a class: {listed}. For one student, add "
        f"--student {shlex.quote(folder.name)}. For a class, give a roster, or rename the folder "
        "to submissions."
    )
