"""What the commands that read a gradebook share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.errors import GraderError
from grader.text import inert

if TYPE_CHECKING:
    from grader.gradebook import Gradebook


class _Text(click.types.StringParamType):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """Bytes that a legacy locale could not decode are read as UTF-8."""
        return value.encode(errors="surrogateescape").decode(errors="replace")


text_type = _Text()
student_argument = click.argument("who", metavar="STUDENT", type=text_type)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The folder that `grade run` wrote, or the assignment's name. "
    "Default: this folder, or the only one in results/.",
)


def value_or_undo(name: str, value: object, undo: bool) -> None:
    if (value is not None) == undo:
        raise GraderError(f"Give either {name} or --undo.")


def decide(
    out: Path | None, decision: "Callable[[Gradebook], str]", *, about: str | None = None
) -> None:
    """Save a decision, bring the outputs up to date, and say what has changed."""
    from grader.cli.summary import print_change
    from grader.gradebook import open_gradebook
    from grader.outputs import publish

    with open_gradebook(out, write=True) as book:
        student = None if about is None else book.find(about).student
        message = decision(book)
    if not book.is_complete:
        click.echo(inert(message))
        click.echo("The pages and grades.csv will show it when `grade run` has finished.")
        return
    try:
        summary = publish(book.folder, book.moves)
    except GraderError as error:
        raise GraderError(f"{error} The decision is saved: finish with `grade report`.") from error
    print_change(message, summary, about=student)
