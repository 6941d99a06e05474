"""What the name of a file or folder says about whose it is."""

import re

from grader.archives import is_archive, without_archive_ending

_PROGRAM = re.compile(r"\.(py|ipynb)(\.txt|\.json|\.py|\.ipynb)?$", re.IGNORECASE)
_EXTENSION = re.compile(r"(?<=.)(\.tar)?\.[A-Za-z0-9]{1,5}$")
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")
_VERSION = re.compile(
    r"(^|[ _-]+)((v|version|attempt|draft) ?\d+|final|old|backup|previous)$", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_]+")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".html")
_SEPARATORS = " _-."
# Words for a piece of work, its parts and its versions.
_WORK_WORD = re.compile(
    r"(answer|archive|assignment|asset|attempt|backup|bak|build|checkpoint|code|common|conftest"
    r"|copy|data|dataset|demo|doc|draft|ex|example|exercise|figure|file|final|fixed|handout|helper"
    r"|homework|hw|image|img|init|instruction|lab|latest|lib|main|master|my|mywork|new|notebook|of"
    r"|old|original|output|part|plot|previous|problem|project|ps|pset|public|python|question|readme"
    r"|report|result|scratch|script|setup|sheet|solution|source|src|starter|task|template|test"
    r"|tool|untitled|upload|util|v|version|week|work)s?|submission"
)
_CLASS_WORD = re.compile(r"class|cohort|downloads?|samples|section|students|submissions|submitted")


def is_program(name: str) -> bool:
    return bool(_PROGRAM.search(name))


def is_hand_in(name: str) -> bool:
    """A kind of file that students hand in, whether or not it can be graded."""
    return is_program(name) or is_archive(name) or name.lower().endswith((*_DOCUMENTS, ".gz"))


def stem(name: str) -> str:
    """Without the extension and the number that a browser gives to a second download."""
    if is_archive(name):
        bare = without_archive_ending(name)
    else:
        bare = (_PROGRAM if is_program(name) else _EXTENSION).sub("", name)
    return _COPY_NUMBER.sub("", bare) or name


def names_a_class(name: str) -> bool:
    return any(_CLASS_WORD.fullmatch(word) for word in _WORD.findall(name.lower()))


def looks_like_an_id(name: str) -> bool:
    """Like `s001` or `ab123456`, and unlike a course's `cs229` or `ml2026`."""
    return bool(re.fullmatch(r"[A-Za-z]\d{3,}|[A-Za-z]{0,3}\d{5,}", name))


def without_version(name: str) -> str:
    return _VERSION.sub("", name)


class Names:
    """Reads names in the light of one assignment's name."""

    def __init__(self, assignment: str) -> None:
        words = "[ _-]?".join(map(re.escape, re.split("[ _-]+", assignment)))
        self._assignment = re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)

    def is_assignment(self, name: str) -> bool:
        return bool(self._assignment.fullmatch(name))

    def after_assignment(self, name: str) -> str:
        """`ada` for `<assignment>-ada`, and nothing for a name that starts otherwise."""
        match = self._assignment.match(name)
        return name[match.end() + 1 :] if match else ""

    def is_own_file(self, name: str) -> bool:
        """The assignment's file, perhaps as a copy or a version, with no student's name on it."""
        return is_program(name) and bool(self._assignment.search(name)) and not self.owner(name)

    def owner(self, file_name: str) -> str:
        """The student that a file is named after, or nothing."""
        bare = stem(file_name)
        if self.is_impersonal(bare):
            return ""
        return self._assignment.sub("", bare).strip(_SEPARATORS)

    def is_impersonal(self, name: str) -> bool:
        """Like `hw1`, `src` or `<assignment> final`: any student could have chosen it."""
        rest, mentions = self._assignment.subn(" ", _COPY_NUMBER.sub("", name))
        words = _WORD.findall(rest.lower())
        if re.search(r"\d{3}", rest) or not (words or mentions):
            return False
        if words == ["submission"]:
            return not re.search(r"\d", rest)
        return all(_WORK_WORD.fullmatch(word) for word in words)
