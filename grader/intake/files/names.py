"""What the name of a file or folder says about whose it is."""

import re
from collections.abc import Iterable

from grader.archives import is_archive, without_archive_ending

_PROGRAM = re.compile(r"\.(py|ipynb)(\.txt|\.json|\.py|\.ipynb)?$", re.IGNORECASE)
_TEXT_NOTEBOOK = re.compile(r"\.(md|markdown|myst|mystnb|mnb|rmd|qmd)$", re.IGNORECASE)
_ABOUT_THE_FOLDER = re.compile(r"read[ _-]?me|install|changelog|contributing|licen[cs]e", re.I)
_EXTENSION = re.compile(r"(?<=.)(\.tar)?\.([A-Za-z0-9]{1,5}|markdown|mystnb)$")
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")
_VERSION = re.compile(
    r"(^|[ _-]+)((v|version|attempt|draft) ?\d+|final|old|backup|previous)$|[ _-]+copy ?\d*$",
    re.IGNORECASE,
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
# Words for where an instructor keeps work, which may be that of a class or of one student.
_PLACE_WORD = re.compile(
    r"(again|all|alone|batch|canvas|course|desktop|dir|document|drop|dropbox|early|email|export"
    r"|extra|first|folder|grade|graded|grading|group|hand|handed|handin|in|inbox|incoming|input"
    r"|just|late|later|mail|mailed|misc|moodle|more|next|one|only|other|regrade|resit|resubmission"
    r"|resubmit|resubmitted|round|run|saved|second|single|sub|temp|tmp|todo|two|zip)s?"
)
_COURSE_OR_YEAR = re.compile(r"(?<![^\W_])[a-z]{0,4}\d{3,4}[a-z]?(?![^\W_])", re.IGNORECASE)
_MAX_NAME_WORDS = 4


def is_program(name: str) -> bool:
    return bool(_PROGRAM.search(name))


def may_be_text_notebook(name: str) -> bool:
    return bool(_TEXT_NOTEBOOK.search(name)) and not _ABOUT_THE_FOLDER.match(name)


def is_hand_in(name: str) -> bool:
    """A kind of file that students hand in, whether or not it can be graded."""
    is_document = name.lower().endswith((*_DOCUMENTS, ".gz")) or may_be_text_notebook(name)
    return is_program(name) or is_archive(name) or is_document


def stem(name: str) -> str:
    """Without the extension and the number that a browser gives to a second download."""
    if is_archive(name):
        bare = without_archive_ending(name)
    else:
        bare = (_PROGRAM if is_program(name) else _EXTENSION).sub("", name)
    return _COPY_NUMBER.sub("", bare) or name


def names_a_class(name: str) -> bool:
    return any(_CLASS_WORD.fullmatch(word) for word in _WORD.findall(name.lower()))


def surely_names_a_class(name: str) -> bool:
    """As `names_a_class`, but not Downloads, where anything at all may lie."""
    return names_a_class(name) and name.lower() != "downloads"


def looks_like_an_id(name: str) -> bool:
    """Like `s001` or `ab123456`, and unlike a course's `cs229` or `ml2026`."""
    return bool(re.fullmatch(r"[A-Za-z]\d{3,}|[A-Za-z]{0,3}\d{5,}", name))


def is_surely_a_student(name: str) -> bool:
    """An id, an email or a name like `student7`, which no part of anyone's work has."""
    return looks_like_an_id(name) or bool(re.search(r"^(sample|student)|@\w+\.", name.lower()))


def is_a_title(name: str) -> bool:
    """Like `C1_W3_Regression` or a whole sentence, and unlike a person's name."""
    numbered = re.findall(r"(?<![^\W\d_])[A-Za-z]\d\d?(?!\d)", name)
    return len(numbered) > 1 or len(_WORD.findall(name)) > _MAX_NAME_WORDS


def are_variants(first: str, second: str) -> bool:
    """Like `lab_3`, `lab_3-Copy1` and `2026_lab_3`: one has all the words of the other."""
    one, other = (set(re.findall(r"[^\W_]+", without_version(n).lower())) for n in (first, second))
    return one <= other or other <= one


def without_version(name: str) -> str:
    return _VERSION.sub("", name)


class NameRules:
    """Reads names in the light of one assignment's name."""

    def __init__(self, assignment: str, notebooks: Iterable[str] = ()) -> None:
        """An imported assignment also goes by the file names of its `notebooks`."""
        names = sorted({assignment, *map(stem, notebooks)}, key=len, reverse=True)
        words = "|".join("[ _-]*".join(map(re.escape, re.split("[ _-]+", one))) for one in names)
        self._assignment = re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)

    def is_assignment(self, name: str) -> bool:
        return bool(self._assignment.fullmatch(name))

    def after_assignment(self, name: str) -> str:
        """`ada` for `<assignment>-ada`, and nothing for a name that starts otherwise."""
        match = self._assignment.match(name)
        return name[match.end() + 1 :] if match else ""

    def is_own_file(self, name: str) -> bool:
        """The assignment's file, perhaps as a copy or a version, with no student's name on it."""
        is_code = is_program(name) or may_be_text_notebook(name)
        return is_code and self.has_assignment(name) and not self.owner(name)

    def has_assignment(self, name: str) -> bool:
        return bool(self._assignment.search(name))

    def may_be_a_person(self, name: str) -> bool:
        """Whether a folder's name may be a person's, unlike `late`, `week 3` or `cs229`."""
        words = _WORD.findall(self._assignment.sub(" ", name).lower())
        own = [word for word in words if not _WORK_WORD.fullmatch(word)]
        if names_a_class(name) or any(map(_PLACE_WORD.fullmatch, own)):
            return False
        return 0 < len(own) <= _MAX_NAME_WORDS and not _COURSE_OR_YEAR.search(name)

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
