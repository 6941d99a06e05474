"""The `grade` command. Commands import their work when called, so that `--help` stays quick."""

import click

from grader import __version__
from grader.cli import (
    authoring,
    check,
    decisions,
    doctor,
    export,
    gradescope,
    importing,
    records,
    run,
    serve,
    similar,
)
from grader.cli.terminal import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grade")
def main() -> None:
    """Grade numerical and machine-learning assignments."""


main.add_command(authoring.new)
main.add_command(importing.import_)
main.add_command(authoring.build)
main.add_command(authoring.verify)
main.add_command(authoring.pack)
main.add_command(run.run)
main.add_command(serve.serve)
main.add_command(decisions.overrule)
main.add_command(decisions.comment)
main.add_command(decisions.excuse)
main.add_command(decisions.deadline)
main.add_command(decisions.extend)
main.add_command(decisions.received)
main.add_command(records.report)
main.add_command(records.history)
main.add_command(records.show)
main.add_command(decisions.roster)
main.add_command(decisions.forget)
main.add_command(similar.similar)
main.add_command(similar.dismiss)
main.add_command(export.export)
main.add_command(gradescope.gradescope)
main.add_command(check.check)
main.add_command(doctor.doctor)
