"""What all commands share: one-line errors, safe text and common options."""

import re
from pathlib import Path
from typing import Any

import click

from grader.errors import GraderError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

course_option = click.option(
    "--course",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder that has solutions/. Default: the nearest one from here upward.",
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run the code unconfined. Only for code that you trust."
)


def inert(text: str) -> str:
    """Spell out the characters that a terminal would act on."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraderError as error:
            click.echo(f"Error: {inert(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
