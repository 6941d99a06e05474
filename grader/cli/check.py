"""`grade check`, for students."""

import sys
from pathlib import Path

import click

from grader.text import inert


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))
def check(file: Path | None) -> None:
    """Students: run the public tests on your script or notebook."""
    from grader.student import check_file

    text, has_passed = check_file(file)
    # A legacy console lacks the tick and the cross, which the words beside them repeat.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(inert(text).encode(encoding, "replace").decode(encoding))
    sys.exit(0 if has_passed else 1)
