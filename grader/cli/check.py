"""`grade check`, for students."""

import sys
from pathlib import Path

import click

from grader.cli.terminal import no_sandbox_option
from grader.text import inert

_UNCONFINED = (
    "This machine cannot confine code, so the work and the tests beside it run with all your "
    "rights. That is fine for your own work.\n"
)


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))
@no_sandbox_option
def check(file: Path | None, no_sandbox: bool) -> None:
    """Students: run the public tests on your script or notebook."""
    from grader.sandbox import prerequisites
    from grader.student import check_file

    confined = not no_sandbox and all(finding.is_sound for finding in prerequisites())
    if not confined and not no_sandbox:
        click.echo(_UNCONFINED, err=True)
    text, has_passed = check_file(file, confined=confined)
    # A legacy console lacks the tick and the cross, which the words beside them repeat.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(inert(text).encode(encoding, "replace").decode(encoding))
    sys.exit(0 if has_passed else 1)
