"""Commands that work from the gradebook alone."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.results import (
    out_option,
    student_argument,
    text_type,
)
from grader.text import inert

if TYPE_CHECKING:
    from grader.gradebook.model import Event


@click.command()
@out_option
def report(out: Path | None) -> None:
    """Write the reports, grades.csv and index.html again."""
    from grader.cli.summary import print_change
    from grader.gradebook.database import find_results
    from grader.outputs import publish

    print_change("The outputs are up to date.", publish(find_results(out)))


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
    from grader.gradebook.database import find_results
    from grader.outputs import Outputs

    outputs = Outputs(find_results(out))
    path = outputs.write_submission(who)
    print_kept(outputs.publish(), stderr=True)
    click.echo(inert(str(path)))
