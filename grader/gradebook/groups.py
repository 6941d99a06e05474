"""Whose work counts for a student who handed in none of their own: that of their group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.gradebook.model import Attempt
from grader.intake import RosterEntry, RosterMatch

# A larger group in which one student has handed in is a tutorial group, not a team.
LARGEST_TEAM = 10


class GroupWork(NamedTuple):
    name: str
    attempt: Attempt
    # Those who have no work of their own.
    members: tuple[RosterEntry, ...]
    # Whether the submission has the group's name, and not that of the member who handed it in.
    has_groups_name: bool


def group_works(attempts: Sequence[Attempt], match: RosterMatch) -> list[GroupWork]:
    """A student is in several of these when it is not clear which work is their group's."""
    named = [
        GroupWork(group.name, attempt, group.members, has_groups_name=True)
        for attempt in attempts
        if (group := match.groups.get(attempt.student))
    ]
    return [*named, *_handed_in_by_members(attempts, match)]


def _handed_in_by_members(attempts: Sequence[Attempt], match: RosterMatch) -> Iterator[GroupWork]:
    sizes = Counter(n for entry in (*match.entries.values(), *match.missing) for n in entry.groups)
    works: dict[str, dict[str, Attempt]] = defaultdict(dict)
    for attempt in attempts:
        entry = match.entries.get(attempt.student)
        for name in entry.groups if entry else ():
            if sizes[name] <= LARGEST_TEAM:
                works[name].setdefault(attempt.work, attempt)
    # Where most groups have handed in several different pieces of work, the work is individual.
    if sum(len(own) > 1 for own in works.values()) * 2 > len(works):
        return
    absent = defaultdict(list)
    for entry in match.missing:
        for name in entry.groups:
            absent[name].append(entry)
    for name, members in absent.items():
        for attempt in works[name].values():
            yield GroupWork(name, attempt, tuple(members), has_groups_name=False)
