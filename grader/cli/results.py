"""What the commands that read a gradebook share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.gradebook import Gradebook
    from grader.gradebook.publish import Summary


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


def publish_decision(book: "Gradebook", *, cause: str | None = None) -> "Summary":
    from grader.gradebook.publish import publish

    try:
        return publish(book, cause=cause)
    except GraderError as error:
        raise GraderError(f"{error} The decision is saved: finish with `grade report`.") from error
