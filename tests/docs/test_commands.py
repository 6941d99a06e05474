"""The reference of commands is complete, and the commands that concern no assignment work."""

import re
from importlib.metadata import version

import click
from docs.manual import PAGES
from support import grade

from grader.cli import main

REFERENCE = PAGES["commands.md"].read_text("utf-8")
OPTIONS = {
    name: {flag for p in command.params if isinstance(p, click.Option) for flag in p.opts}
    for name, command in main.commands.items()
}


def test_each_command_has_a_row_with_exactly_its_options():
    rows = re.findall(r"^\| `grade (\w+).*\|(.*)\|$", REFERENCE, re.MULTILINE)
    assert {name: set(re.findall(r"--[\w-]+", cell)) for name, cell in rows} == OPTIONS


def test_each_option_is_explained():
    explained = re.findall(r"^\| `(--[\w-]+)", REFERENCE, re.MULTILINE)
    assert explained == sorted(set().union(*OPTIONS.values()))


def test_version():
    done = grade("--version")
    assert (done.returncode, done.stdout) == (0, f"grade, version {version('grader')}\n")


def test_help_imports_nothing_slow():
    done = grade("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1].split(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert imported & {"click", "numpy", "pytest", "nbconvert"} == {"click"}


def test_the_doctor_passes_a_machine_that_can_confine(tmp_path):
    done = grade("doctor", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "This machine can confine student code." in done.stdout
