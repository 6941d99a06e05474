"""The instructor's page of the whole class."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from grader.reports.names import page_name
from grader.reports.pages import points, render
from grader.reports.tally import ClassTally, Row
from grader.reports.todo import KINDS, Todo, by_topic, still_open
from grader.result import Outline, Status, SubmissionResult
from grader.text import counted, with_name

_BANDS = 10


class Band(NamedTuple):
    """A bar of the score distribution."""

    percent: int
    students: int


class Person(NamedTuple):
    # The name, with the id where two students share it.
    label: str
    page_name: str
    # `page_name`, as a part of an address.
    address: str
    # The name and id in plain letters, by which the search finds Łukasz and Søren.
    spelling: str
    # The titles of the student's open entries.
    tags: list[str]


class Served(NamedTuple):
    """What only the served page has. It can also open any submission, and take decisions."""

    has_deadline: bool
    # What the last decision did, or that a run is going on.
    notices: Sequence[str] = ()


class ClassPage:
    def __init__(
        self,
        outline: Outline,
        results: Iterable[SubmissionResult],
        *,
        strays: Sequence[str] = (),
        more: Iterable[Todo] = (),
        settled: Mapping[str, str] = {},
        works: Mapping[str, str] = {},
    ) -> None:
        """`more` adds to "Needs you". `settled` has the key and text of all that has left it.

        `works` has the digest of each student's files.
        """
        self._outline = outline
        self._tally = tally = ClassTally(outline)
        for result in results:
            tally.add(result)
        self._settled = settled
        todos = [*tally.todos, *_class_todos(outline, tally, strays), *more]
        self.todos = list(still_open(todos, settled, works))

    def render(self, *, shown: Container[str] = (), served: Served | None = None) -> str:
        """`shown` has the students whose submission has a page in the results folder."""
        tally = self._tally
        people = _people(tally.rows, self.todos)
        scores = [row.score for row in tally.rows if row.score is not None]
        groups = sorted(tally.groups.values(), key=lambda group: (-group.size, -group.points_lost))
        settled = defaultdict(list)
        for key, text in self._settled.items():
            settled[text].append(key)
        return render(
            "class.html",
            outline=self._outline,
            served=served,
            shown=shown,
            people=people,
            handed_in={row.student for row in tally.rows if row.status is not Status.MISSING},
            rows=sorted(tally.rows, key=lambda row: _natural_order(people[row.student])),
            statuses=Counter(row.status.value for row in tally.rows),
            topics=by_topic(self.todos),
            settled=settled,
            score_cells=_score_cells,
            found_elsewhere=tally.found_elsewhere,
            scores=scores,
            mean=statistics.fmean(scores) if scores else None,
            median=statistics.median(scores) if scores else None,
            bands=_bands(scores, self._outline.max_score),
            exercises=list(tally.exercises.values()),
            shared=[group for group in groups if group.size > 1],
            single=[group for group in groups if group.size == 1 and group.heading],
        )


def _class_todos(outline: Outline, tally: ClassTally, strays: Sequence[str]) -> Iterator[Todo]:
    """The entries that are about no one student."""
    first_words = {e.name: e.by_hand.first_words for e in outline.exercises if e.by_hand}
    for path in strays:
        yield Todo("stray", text=path)
    for exercise in tally.exercises.values():
        name, blank = exercise.name, exercise.standings["blank"]
        if unmarked := exercise.standings["unmarked"]:
            about = f" ({words})" if (words := first_words.get(name)) else ""
            text = f"`{name}`{about}: {counted(unmarked, 'answer')} to mark"
            link = f"mark/find?exercise={quote(name, safe='')}"
            yield Todo(Status.UNMARKED, text=text, link=link, subject=name)
        for check in exercise.checks:
            if check.is_suspect:
                subject = f"`{name}` {check.name}"
                text = f"{subject}: {check.passed} of {check.students} pass"
                text += f", {blank} did not attempt it" if blank else ""
                yield Todo("suspect_check", text=text, link="#mistakes", subject=subject)


def _people(rows: list[Row], todos: list[Todo]) -> dict[str, Person]:
    from anyascii import anyascii

    tags = defaultdict(list)
    for todo in todos:
        for student in todo.students:
            tags[student].append(todo.kind)
    bearers = Counter(row.name or row.student for row in rows)
    people = {}
    for row in rows:
        label, name = row.name or row.student, page_name(row.student)
        both = f"{label} {row.student}"
        people[row.student] = Person(
            label=with_name(label, row.student) if bearers[label] > 1 else label,
            page_name=name,
            address=quote(name),
            spelling="" if both.isascii() else anyascii(both),
            tags=[KINDS[k].title for k in dict.fromkeys(tags[row.student]) if k != row.status],
        )
    return people


def _score_cells(scores: Iterable[tuple[float | None, float]]) -> Markup:
    """In the template, these cells would take a third of a large class's time."""
    return Markup("".join(starmap(_score_cell, scores)))


@lru_cache(maxsize=1024)
def _score_cell(score: float | None, max_score: float) -> str:
    lost = " lost" if score is not None and score < max_score else ""
    return f'<td class="number{lost}">{"–" if score is None else points(score)}</td>'


def _bands(scores: list[float], max_score: float) -> list[Band]:
    """Tenths of the maximum, and a last band for full marks."""
    shares = (min(max(score / max_score, 0), 1) if max_score else 1 for score in scores)
    counts = Counter(math.floor(round(share * _BANDS, 9)) for share in shares)
    return [Band(band * 100 // _BANDS, counts[band]) for band in range(_BANDS + 1)]


def _natural_order(person: Person) -> str:
    """s2 before s10, and Émile among the Es, as the page's own sorting has it."""
    plain = (person.spelling or person.label).casefold()
    return re.sub(r"\d+", lambda number: number[0].zfill(20), plain)
