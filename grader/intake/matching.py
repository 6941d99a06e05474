"""Which row of a class list a submission belongs to. When in doubt, none."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.intake.model import IdKind, Person, Roster, RosterEntry, RosterMatch

_COUNTERS = frozenset({IdKind.CANVAS, IdKind.MOODLE, IdKind.BRIGHTSPACE})


def match_roster(roster: Roster, people: Iterable[Person]) -> RosterMatch:
    people = list(people)
    rows = find_rows(roster.entries, people)
    entries = {}
    for person in people:
        if own := rows.get(person.student):
            first = roster.entries[own[0]]
            # A group is none of its members.
            group = replace(first, student=person.student, name=person.name, ids=())
            entries[person.student] = first if len(own) == 1 else group
    found = {row for own in rows.values() for row in own}
    taken = {person.student for person in people}
    return RosterMatch(
        entries=entries,
        missing=tuple(
            replace(entry, student=f"{entry.student} (roster)") if entry.student in taken else entry
            for row, entry in enumerate(roster.entries)
            if row not in found
        ),
        not_on_roster=tuple(person.student for person in people if person.student not in rows),
    )


def find_rows(entries: Sequence[RosterEntry], people: Sequence[Person]) -> dict[str, list[int]]:
    """Each matched student's positions among the entries: one, unless it is a group."""
    index = _Index(entries)
    rows = {}
    # Pairs of a kind of id in the download and one in the list that are known to be the same.
    shared = {(kind, kind) for kind in set(IdKind) - {IdKind.UNKNOWN, IdKind.GROUP}}
    no_id = []
    for person in people:
        if members := index.members(person):
            rows[person.student] = members
        elif not (hits := index.by_id(person)):
            no_id.append(person)
        elif len({entries[row] for row in hits}) == 1:
            rows[person.student] = list(hits)
            shared.update(hits.values())

    taken = {row for own in rows.values() for row in own}
    namesakes = Counter(key for person in people for key in _name_keys(person))
    by_name = {
        person.student: row
        for person in no_id
        if all(namesakes[key] == 1 for key in _name_keys(person))
        and (row := index.by_name(person, shared)) is not None
    }
    claims = Counter([*taken, *by_name.values()])
    return rows | {student: [row] for student, row in by_name.items() if claims[row] == 1}


class _Index:
    def __init__(self, entries: Sequence[RosterEntry]) -> None:
        self._entries = entries
        self._ids: dict[str, list[tuple[IdKind, int]]] = defaultdict(list)
        self._groups: dict[str, list[int]] = defaultdict(list)
        self._kinds = set()
        self._names: dict[str, list[int]] = defaultdict(list)
        for row, entry in enumerate(entries):
            for kind, value in _ids(entry):
                self._kinds.add(kind)
                if kind is IdKind.GROUP:
                    self._groups["".join(_words(value))].append(row)
                else:
                    self._ids[value].append((kind, row))
            for key in _name_keys(entry):
                self._names[key].append(row)

    def members(self, person: Person) -> list[int]:
        """The rows of the group that handed this in. Moodle numbers groups as it does students."""
        name = "".join(_words(person.name))
        kinds = {kind for kind, _ in _ids(person)}
        if not name or not kinds & {IdKind.MOODLE, IdKind.CANVAS} or name in self._names:
            return []
        return self._groups.get(name, [])

    def by_id(self, person: Person) -> dict[int, tuple[IdKind, IdKind]]:
        hits = [
            (own, listed, row)
            for own, value in _ids(person)
            for listed, row in self._ids.get(value, ())
            if self._is_same_id(own, listed, person, self._entries[row])
        ]
        best = [hit for hit in hits if hit[0] is hit[1] and hit[0] is not IdKind.UNKNOWN] or hits
        if any(own in _COUNTERS for own, _, _ in best):
            best = [hit for hit in best if hit[0] in _COUNTERS]
        return {row: (own, listed) for own, listed, row in best}

    def by_name(self, person: Person, shared: set[tuple[IdKind, IdKind]]) -> int | None:
        named = {row for key in _name_keys(person) for row in self._names.get(key, ())}
        if len(named) != 1:
            return None
        (row,) = named
        # With a kind of id on both sides and no match by it, this is a namesake.
        kinds = {(own, listed) for own, _ in _ids(person) for listed, _ in _ids(self._entries[row])}
        return None if kinds & shared else row

    def _is_same_id(self, own: IdKind, listed: IdKind, person: Person, entry: RosterEntry) -> bool:
        if own is IdKind.GROUP:
            return False
        if own is listed is IdKind.MOODLE and self._groups:
            # It may be the number of a group that has been renamed since.
            return set(_words(entry.name)) <= set(_words(person.name))
        if own is listed and own is not IdKind.UNKNOWN:
            return True
        if own not in _COUNTERS and listed not in _COUNTERS:
            return True
        if own in self._kinds & _COUNTERS or IdKind.UNKNOWN not in (own, listed):
            return False
        # A platform's counter and a plain "id" can be equal by chance, so names must not differ.
        return not (person.name and entry.name) or bool(_name_keys(person) & _name_keys(entry))


def _ids(person: Person) -> list[tuple[IdKind, str]]:
    pairs = (id_.partition(":") for id_ in person.ids)
    return [(IdKind(kind), value.casefold()) for kind, _, value in pairs]


def _name_keys(person: Person) -> set[str]:
    """Keys that `Ada Okafor`, `Okafor, Ada` and Canvas's `okaforada` have in common."""
    # A folder may be named after its student.
    words = _words(person.name or person.student)[:12]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
