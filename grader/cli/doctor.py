"""`grade doctor`: whether this machine can confine student code."""

import sys

import click


@click.command()
def doctor() -> None:
    """Say whether this machine can confine student code, and what to do if not."""
    from grader.sandbox import examine

    findings = examine()
    for finding in findings:
        click.echo(f"{'ok     ' if finding.is_sound else 'PROBLEM'}  {finding.text}")
    if all(finding.is_sound for finding in findings):
        click.echo("\nThis machine can confine student code.")
        return
    click.echo(
        "\nThis machine cannot confine student code, so `grade run` refuses. For code that you "
        "trust, --no-sandbox keeps only the time limits. `grade check` runs unconfined."
    )
    sys.exit(1)
