"""Fills the templates. Every page is one file that loads nothing and keeps text as text."""

import base64
import hashlib
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup, escape

from grader.files import TEMPLATES
from grader.reports.highlight import highlight
from grader.text import counted, inert, with_plain_newlines

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = TEMPLATES / "reports"

_BACKTICKED = re.compile("`([^`\n]+)`")
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])|(?<=_)")
_MAX_OUTPUT_CHARACTERS = 4000
_MAX_OUTPUT_LINES = 40


class Inline(NamedTuple):
    """A style sheet or script, and the hash by which the page's policy admits it."""

    text: Markup
    source: Markup


def render(template: str, **values: object) -> str:
    page = _environment().get_template(template).render(values)
    # Control characters are spelt out on the finished page, so that no field can be forgotten.
    return inert(with_plain_newlines(page))


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(inline=_inline)
    environment.filters.update(FILTERS)
    return environment


@cache
def _inline(*names: str) -> Inline:
    text = "".join((FOLDER / name).read_text(encoding="utf-8") for name in names)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Inline(Markup(text), Markup(f"'sha256-{digest}'"))


def _points(value: float) -> str:
    # Two decimals, unless they would turn a score that is just short of a whole number into it.
    decimals = 4 if round(value, 2) % 1 == 0 else 2
    return f"{value:z.{decimals}f}".rstrip("0").rstrip(".").replace("-", "−")


def _capped(text: str) -> str:
    """The start and the end of a long output. An error's cause stands at the end."""
    characters, lines = _MAX_OUTPUT_CHARACTERS // 2, _MAX_OUTPUT_LINES // 2
    if len(text) <= _MAX_OUTPUT_CHARACTERS and text.count("\n") <= _MAX_OUTPUT_LINES:
        return text
    start = "\n".join(text[:characters].split("\n")[:lines])
    end = "\n".join(text[-characters:].split("\n")[-lines:])
    return f"{start}\n… {counted(len(text) - len(start) - len(end), 'character')} left out …\n{end}"


def _breakable(name: str) -> Markup:
    """A name in camelCase or snake_case that may wrap between its words."""
    return Markup("<wbr>").join(_WORD_START.split(name))


def _with_code(hint: str) -> Markup:
    """A hint in which the parts between backticks are set as code."""
    return Markup(_BACKTICKED.sub(r"<code>\1</code>", str(escape(hint))))


FILTERS: dict[str, Callable[..., str]] = {
    "breakable": _breakable,
    "capped": _capped,
    "counted": counted,
    "highlight": highlight,
    "points": _points,
    "with_code": _with_code,
}
