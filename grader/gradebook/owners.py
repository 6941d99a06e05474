"""Work that comes by another route than before must land with the same student."""

from collections import defaultdict
from dataclasses import replace

from grader.errors import GraderError
from grader.gradebook.model import HandIn
from grader.gradebook.students import Student, find_student
from grader.intake import Download, Roster, RosterEntry, match_roster


def given_to(download: Download, who: str, students: list[Student]) -> Download:
    """The instructor says whose the one submission is. In an empty class, any id will do."""
    if len(download.submissions) != 1:
        first, second, *others = (submission.student for submission in download.submissions)
        raise GraderError(
            f"--student is for one submission, and this looks like a class: {first}, {second}"
            f"{', ...' * bool(others)}. Give the one file, or a folder named '{who}'."
        )
    owner = find_student(students, who) if students else Student(student=who)
    submission = replace(download.submissions[0], student=owner.student, name="", ids=owner.ids)
    return replace(download, submissions=(submission,))


def under_known_ids(download: Download, hand_ins: list[HandIn], roster: Roster | None) -> Download:
    """The roster can show that the folder `aokafor` is by the student whom Canvas calls 4021."""
    present = {submission.student for submission in download.submissions}
    absent = [hand_in for hand_in in hand_ins if hand_in.student not in present]
    known = {hand_in.student for hand_in in hand_ins}
    new = [submission for submission in download.submissions if submission.student not in known]
    if roster is None or not absent or not new:
        return download
    claims: dict[RosterEntry, list[str]] = defaultdict(list)
    for people in (absent, new):
        for student, entry in match_roster(roster, people).entries.items():
            claims[entry].append(student)
    same = {
        pair[1]: pair[0]
        for pair in claims.values()
        if len(pair) == 2 and pair[0] in known and pair[1] not in known
    }
    submissions = (replace(s, student=same.get(s.student, s.student)) for s in download.submissions)
    return replace(download, submissions=tuple(submissions))
