"""`grade serve`."""

from pathlib import Path

import click

from grader.cli.results import out_option


@click.command(short_help="Mark by hand, and settle what needs you, in the browser.")
@out_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    show_default=True,
    help="The port on this machine. 0 picks a free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--url", help="The https:// address of a proxy that passes requests on to the port.")
def serve(out: Path | None, port: int, no_browser: bool, url: str | None) -> None:
    """Open the class in the browser, to mark by hand and to settle what needs you.

    The first line that is printed is your secret link. Only this machine can connect: markers
    elsewhere use an SSH tunnel, or a proxy that you name with --url.
    """
    from grader.serve.server import serve

    serve(out, port=port, url=url, browser=not no_browser, say=click.echo)
