"""Commands that work from the gradebook alone."""

from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.results import (
    out_option,
    publish_decision,
    student_argument,
    text_type,
    value_or_undo,
)
from grader.errors import GraderError
from grader.text import counted, inert

if TYPE_CHECKING:
    from grader.gradebook.model import Event


@click.command()
@out_option
def report(out: Path | None) -> None:
    """Write the reports, grades.csv and index.html again."""
    from grader.cli.summary import print_change
    from grader.gradebook import open_gradebook
    from grader.gradebook.publish import publish

    with open_gradebook(out, write=True) as book:
        summary = publish(book)
    print_change("The outputs are up to date.", summary)


@click.command(short_help="List earlier scores, and why they changed.")
@click.argument("who", metavar="[STUDENT]", type=text_type, required=False)
@out_option
def history(who: str | None, out: Path | None) -> None:
    """List all that happened to one student, or every score of the class that has moved."""
    from grader.cli.summary import print_history
    from grader.gradebook import open_gradebook

    with open_gradebook(out) as book:
        if who is None:
            events = _with_moves(book.store.history())
        else:
            events = book.store.history(who) or book.store.history(book.find(who).student)
    print_history(events)


def _with_moves(events: "list[Event]") -> "list[Event]":
    """Student by student, each different score of those who have had several."""
    kept = []
    for _, own in groupby(sorted(events, key=lambda e: e.student), key=lambda e: e.student):
        scores = [next(same) for _, same in groupby(own, key=lambda e: (e.status, e.score))]
        kept += scores if len(scores) > 1 else []
    return kept


@click.command(short_help="Write a submission as it was handed in, as a page.")
@student_argument
@out_option
def show(who: str, out: Path | None) -> None:
    """Write a student's files as a page, link to it from index.html, and print its path."""
    from grader.cli.summary import print_kept
    from grader.gradebook import open_gradebook
    from grader.gradebook.outputs import Outputs
    from grader.gradebook.publish import publish

    with open_gradebook(out, write=True) as book:
        path = Outputs(book).write_submission(book.find(who))
        print_kept(publish(book), stderr=True)
    click.echo(inert(str(path)))


@click.command(short_help="Change the class list without grading.")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--undo", is_flag=True, help="Go on without a roster.")
@out_option
def roster(file: Path | None, undo: bool, out: Path | None) -> None:
    """Use FILE as the roster from now on, as `grade run --roster` does."""
    from grader.cli.summary import print_change
    from grader.gradebook import open_gradebook
    from grader.intake import Roster, read_roster

    value_or_undo("FILE", file, undo)
    with open_gradebook(out, write=True) as book:
        if file is None:
            book.store.drop_setting(Roster)
        else:
            book.store.save_setting(read_roster(file))
        summary = publish_decision(book, cause="the roster changed")
    print_change(f"The class has {counted(len(summary.standings), 'student')}.", summary)


@click.command(short_help="Take submissions out of the class.")
@click.argument("names", metavar="STUDENT...", type=text_type, nargs=-1, required=True)
@out_option
def forget(names: tuple[str, ...], out: Path | None) -> None:
    """Take out submissions that were graded by mistake. STUDENT may be a pattern: 'sample_*'.

    Their history and your decisions stay on record, and grading them again brings them back.
    """
    from grader.cli.summary import print_change
    from grader.gradebook import open_gradebook

    with open_gradebook(out, write=True) as book:
        handed_in = [hand_in.student for hand_in in book.store.hand_ins()]
        chosen: set[str] = set()
        for name in names:
            matches = (
                [name] if name in handed_in else [s for s in handed_in if fnmatchcase(s, name)]
            )
            chosen.update(matches or [book.find(name).student])
        if only_listed := sorted(chosen.difference(handed_in)):
            if group := book.find(only_listed[0]).group:
                raise GraderError(f"That is the work of a group. Give its name: {group.name}.")
            raise GraderError(f"{only_listed[0]} is only on the roster. Use `grade roster`.")
        for student in chosen:
            book.store.drop_hand_in(student)
        summary = publish_decision(book, cause="the submission was taken out")
    print_change(f"Submissions taken out: {len(chosen)}.", summary)
