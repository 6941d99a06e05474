"""What the commands that read a gradebook share."""

from pathlib import Path

import click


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
