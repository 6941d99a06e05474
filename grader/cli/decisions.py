"""The instructor's decisions, one command each. All of them bring the outputs up to date."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import click

from grader.cli.results import (
    decide,
    out_option,
    student_argument,
    text_type,
    value_or_undo,
)
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.gradebook import Gradebook, Student

Details = ParamSpec("Details")

undo_option = click.option("--undo", is_flag=True, help="Take the decision back.")


class Number(click.FloatRange):
    """Also takes a decimal comma, and a percent sign where it stands for percent."""

    def __init__(self, highest: float, *, unit: str = "") -> None:
        super().__init__(0, highest)
        self._unit = unit

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = str(value).strip().removesuffix(self._unit).replace(",", ".")
        if not text.strip().removeprefix("-").replace(".", "", 1).isdecimal():
            self.fail(f"{value!r} is not a number.", param, ctx)
        return super().convert(float(text), param, ctx)


@click.command(short_help="Set a student's score by hand.")
@student_argument
@click.argument("score", type=Number(1e9), required=False)
@click.option("--reason", type=text_type, default="", help="Why. The student sees it.")
@click.option("--exercise", help="Set this exercise's score, and not the total.")
@click.option("--bonus", is_flag=True, help="Allow a score above the maximum.")
@undo_option
@out_option
def overrule(
    who: str,
    score: float | None,
    reason: str,
    exercise: str | None,
    bonus: bool,
    undo: bool,
    out: Path | None,
) -> None:
    """Set a student's total, or one exercise, to SCORE. No late penalty is taken off a total."""
    from grader.gradebook import decisions

    value_or_undo("SCORE", score, undo)
    if score is None:
        _decide(out, who, decisions.undo_overrule, exercise=exercise)
    else:
        _decide(out, who, decisions.overrule, score, reason=reason, exercise=exercise, bonus=bonus)


@click.command(short_help="Add a comment to a student's report.")
@student_argument
@click.argument("text", type=text_type, required=False)
@undo_option
@out_option
def comment(who: str, text: str | None, undo: bool, out: Path | None) -> None:
    """Add TEXT to a student's report. --undo removes the last comment."""
    from grader.gradebook import decisions

    value_or_undo("TEXT", text, undo)
    if text is None:
        _decide(out, who, decisions.undo_comment)
    else:
        _decide(out, who, decisions.comment, text)


@click.command()
@student_argument
@click.option("--reason", type=text_type, default="", help="Why. The student sees it.")
@undo_option
@out_option
def excuse(who: str, reason: str, undo: bool, out: Path | None) -> None:
    """Excuse a student from the assignment."""
    from grader.gradebook import decisions

    if undo:
        _decide(out, who, decisions.undo_excuse)
    else:
        _decide(out, who, decisions.excuse, reason=reason)


@click.command(short_help="Set the deadline and the late policy.")
@click.argument("when", nargs=-1)
@click.option("--zone", help="The deadline's time zone, such as Europe/Zurich.")
@click.option(
    "--penalty",
    type=Number(100, unit="%"),
    metavar="PERCENT",
    help="Of the maximum score, for each day or hour begun. At first 0.",
)
@click.option("--per", type=click.Choice(["day", "hour"]), help="At first a day.")
@click.option(
    "--at-most", type=Number(100, unit="%"), metavar="PERCENT", help="The highest penalty."
)
@click.option("--grace-minutes", type=click.IntRange(0, 10**6), help="A delay that costs nothing.")
@undo_option
@out_option
def deadline(
    when: tuple[str, ...],
    zone: str | None,
    penalty: float | None,
    per: str | None,
    at_most: float | None,
    grace_minutes: int | None,
    undo: bool,
    out: Path | None,
) -> None:
    """Set the deadline to WHEN, such as '2027-03-04 23:59'. What you leave out stays as it was."""
    from grader.gradebook import decisions
    from grader.gradebook.model import Period

    if undo:
        value_or_undo("WHEN", when or None, undo)
        decide(out, decisions.undo_deadline)
        return
    decision = partial(
        decisions.set_deadline,
        when=" ".join(when) or None,
        zone=zone,
        penalty_percent=penalty,
        per=Period(per) if per else None,
        limit_percent=at_most,
        grace_minutes=grace_minutes,
    )
    decide(out, decision)


@click.command(short_help="Give one student a later deadline.")
@student_argument
@click.argument("when", nargs=-1)
@click.option("--days", type=Number(3650), help="In place of WHEN: this long after the deadline.")
@undo_option
@out_option
def extend(
    who: str, when: tuple[str, ...], days: float | None, undo: bool, out: Path | None
) -> None:
    """Move one student's deadline to WHEN, in the deadline's time zone."""
    from grader.gradebook import decisions

    if when and days is not None:
        raise GraderError("Give WHEN or --days, not both.")
    until = (" ".join(when) or None) if days is None else timedelta(days=days)
    value_or_undo("WHEN or --days", until, undo)
    if until is None:
        _decide(out, who, decisions.undo_extend)
    else:
        _decide(out, who, decisions.extend, until)


@click.command(short_help="Enter a time of hand-in that the download lacks.")
@student_argument
@click.argument("when", nargs=-1)
@undo_option
@out_option
def received(who: str, when: tuple[str, ...], undo: bool, out: Path | None) -> None:
    """Record that a student's present work came in at WHEN, as the platform shows it."""
    from grader.gradebook import decisions

    value_or_undo("WHEN", when or None, undo)
    if undo:
        _decide(out, who, decisions.undo_received)
    else:
        _decide(out, who, decisions.received, " ".join(when))


@click.command(short_help="Change the class list without grading.")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--undo", is_flag=True, help="Go on without a roster.")
@out_option
def roster(file: Path | None, undo: bool, out: Path | None) -> None:
    """Use FILE as the roster from now on, as `grade run --roster` does."""
    from grader.gradebook import decisions
    from grader.intake import read_roster

    value_or_undo("FILE", file, undo)
    decide(out, partial(decisions.set_roster, roster=None if file is None else read_roster(file)))


@click.command(short_help="Take submissions out of the class.")
@click.argument("names", metavar="STUDENT...", type=text_type, nargs=-1, required=True)
@out_option
def forget(names: tuple[str, ...], out: Path | None) -> None:
    """Take out submissions that were graded by mistake. STUDENT may be a pattern: 'sample_*'.

    Their history and your decisions stay on record, and grading them again brings them back.
    """
    from grader.gradebook import decisions

    decide(out, partial(decisions.forget, names=names))


def _decide(
    out: Path | None,
    who: str,
    decision: "Callable[Concatenate[Gradebook, Student, Details], str]",
    *details: Details.args,
    **named_details: Details.kwargs,
) -> None:
    decide(out, lambda book: decision(book, book.find(who), *details, **named_details), about=who)
