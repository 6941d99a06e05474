"""What the commands that read a gradebook share."""

from pathlib import Path

import click

out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The folder that `grade run` wrote, or the assignment's name. "
    "Default: this folder, or the only one in results/.",
)
