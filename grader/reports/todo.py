"""The list "Needs you": what a person has to look at, what to do, and what is settled."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from grader.reports.names import page_name
from grader.result import WITHHELD, FlagKind, Status, SubmissionResult

# `settle` takes an entry off the list and changes no grade. The others are decisions.
Action = Literal["overrule", "excuse", "extend", "received", "comment", "settle"]


class Kind(NamedTuple):
    title: str
    # What to do, said to the instructor.
    remedy: str
    # What the served page offers, the likeliest first. Without `settle`, only a grade ends it.
    actions: tuple[Action, ...] = ("settle", "overrule", "comment")


_GIVE_A_GRADE: tuple[Action, ...] = ("overrule", "excuse")

# By status, by kind of flag, or by a name of its own. The page keeps this order.
KINDS: dict[str, Kind] = {
    Status.GRADER_ERROR: Kind(
        "Grader error",
        "A test, the grader or this machine failed. Mend the cause and run again, or set a score.",
        _GIVE_A_GRADE,
    ),
    Status.UNREADABLE: Kind(
        "Unreadable",
        "Get the file again and grade it with `grade run --student`, or set a score.",
        _GIVE_A_GRADE,
    ),
    Status.AMBIGUOUS: Kind(
        "Ambiguous",
        "Grade the file that is meant with `grade run --student`, or set a score.",
        _GIVE_A_GRADE,
    ),
    Status.UNMARKED: Kind(
        "Unmarked", "Mark these exercises by hand. Until then their students have no total.", ()
    ),
    FlagKind.OVERRULED_WORK_CHANGED: Kind(
        "Work changed",
        "Read the new work. Set the score again to confirm it, or undo it.",
        ("overrule",),
    ),
    Status.MISSING: Kind(
        "Missing",
        "Nothing was handed in. Set a score of 0, excuse the student, or give more time.",
        ("overrule", "excuse", "extend", "settle"),
    ),
    FlagKind.GROUP_UNCLEAR: Kind("Group unclear", "Choose the submission that is the group's."),
    FlagKind.NOT_ON_ROSTER: Kind(
        "Not on the roster", "Add the student with `grade roster`, or remove with `grade forget`."
    ),
    FlagKind.DRAFT: Kind("Draft", "Never submitted, and graded anyway. Keep the score or set one."),
    FlagKind.LATENESS_UNKNOWN: Kind(
        "Lateness unknown",
        "Enter the time of hand-in from the platform, or keep the score.",
        ("settle", "received", "extend"),
    ),
    FlagKind.MISPLACED_ANSWER: Kind(
        "Misplaced answer", "Work under another name or in a text cell. Set a score if it counts."
    ),
    FlagKind.NEAR_MISS: Kind(
        "Near miss", "Just outside the tolerance. If it is right, set a score or widen the check."
    ),
    FlagKind.EARLIER_DEFINITION: Kind(
        "Earlier definition", "One further up would have scored more. Run again to count it."
    ),
    FlagKind.MISSING_LIBRARY: Kind(
        "Missing library", "If the library is allowed, install it and run again."
    ),
    FlagKind.RIGGED_COMPARISON: Kind(
        "Rigged comparison", "It earned the code nothing. Read it, and decide whether to take it up."
    ),
    FlagKind.REFUSED_OPERATION: Kind(
        "Refused operation", "The sandbox stopped it. Read the code to see whether it was meant."
    ),
    FlagKind.GRADER_FAULT: Kind(
        "Grader fault", "The score stands, but its feedback may be missing. Add a comment."
    ),
    "stray": Kind(
        "Stray files",
        "They belong to nobody. Grade any that is a student's with `grade run --student`.",
        ("settle",),
    ),
    "suspect_check": Kind(
        "Checks that nearly everyone fails",
        "Read the check beside the handout. If one of them is at fault, mend it and run again.",
        ("settle",),
    ),
}


class Todo(NamedTuple):
    """Something for the instructor to look at. `kind` is a key of `KINDS`."""

    kind: str
    students: tuple[str, ...] = ()
    text: str = ""
    # An address, as seen from the class page. Each student's work is linked in any case.
    link: str = ""
    # What it is about, if `text` has figures that may change without its being another matter.
    subject: str = ""


class Entry(NamedTuple):
    todo: Todo
    # What a form sends for it: the key by which it is settled, and its students' page names.
    value: str


class Topic(NamedTuple):
    """The entries of one kind. Those with the same text stand together, under that text."""

    name: str
    kind: Kind
    by_text: dict[str, list[Entry]]

    @property
    def size(self) -> int:
        return sum(map(len, self.by_text.values()))


def todos_of(result: SubmissionResult) -> Iterator[Todo]:
    """One for each kind. The flags on a score that the instructor has set are dealt with."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    overruled = {exercise.name for exercise in result.exercises if exercise.overruled}
    for flag in result.flags:
        # The cause of a grader error, which the student may not see, comes as a flag.
        is_cause = flag.kind is FlagKind.GRADER_FAULT and result.status is Status.GRADER_ERROR
        is_dealt_with = result.is_overruled or flag.exercise in overruled
        if not is_dealt_with or flag.kind in _OUTLAST_AN_OVERRULING:
            texts[result.status if is_cause else flag.kind].append(flag.text)
    if result.score is None and result.status in (*WITHHELD, Status.MISSING):
        texts.setdefault(result.status, [result.problem])
    for kind, lines in texts.items():
        yield Todo(kind, (result.student,), "\n".join(dict.fromkeys(lines)))


_OUTLAST_AN_OVERRULING = (FlagKind.OVERRULED_WORK_CHANGED, FlagKind.NOT_ON_ROSTER)


def sort_out(
    todos: Iterable[Todo], settled: Container[str], works: Mapping[str, str]
) -> tuple[list[Topic], list[Topic]]:
    """The open topics and the settled ones. New work opens a student's entries again."""
    open_, closed = (
        {name: Topic(name, kind, {}) for name, kind in KINDS.items()} for _ in range(2)
    )
    for todo in todos:
        about = [todo.kind, todo.subject or todo.text, [(s, works.get(s)) for s in todo.students]]
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()[:20]
        is_settled = key in settled and "settle" in KINDS[todo.kind].actions
        entry = Entry(todo, "/".join([key, *map(page_name, todo.students)]))
        (closed if is_settled else open_)[todo.kind].by_text.setdefault(todo.text, []).append(entry)
    return [t for t in open_.values() if t.size], [t for t in closed.values() if t.size]
