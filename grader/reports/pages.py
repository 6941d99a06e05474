"""Fills the templates. Every page is one file that loads nothing and keeps text as text."""

import base64
import hashlib
import re
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup, escape

from grader.files import TEMPLATES
from grader.reports.highlight import highlight, listing
from grader.reports.markup import markdown, picture
from grader.reports.names import place_anchor
from grader.reports.printed import capped, unfoldable
from grader.result import format_points
from grader.text import counted, inert, with_plain_newlines

if TYPE_CHECKING:
    from jinja2 import Environment

# The served pages name their own templates as `serve/x.html`.
_FOLDERS = (TEMPLATES / "reports", TEMPLATES)

_BACKTICKED = re.compile("`([^`\n]+)`")
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])|(?<=_)")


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

    from grader.reports.compiled import CompiledTemplates

    options: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDERS),
        bytecode_cache=CompiledTemplates(options),
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        **options,
    )
    environment.globals.update(
        inline=_inline, picture=picture, place_anchor=place_anchor, reused=_reused
    )
    environment.filters.update(_FILTERS)
    return environment


@cache
def _inline(*names: str) -> Inline:
    paths = (folder / name for name in names for folder in _FOLDERS)
    text = "".join(path.read_text(encoding="utf-8") for path in paths if path.is_file())
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Inline(Markup(text), Markup(f"'sha256-{digest}'"))


@lru_cache(maxsize=512)
def _reused(macro: Callable[..., str], *arguments: Hashable) -> str:
    """What a macro makes of its arguments alone. Most of a class has the same checks passed."""
    return macro(*arguments)


def points(value: float) -> str:
    return format_points(value).replace("-", "−")


# Every report has the same questions.
@lru_cache(maxsize=64)
def _markdown(text: str) -> Markup:
    return _prose(markdown(text))


def _prose(content: Markup, kind: str = "") -> Markup:
    """A box for Markdown or an output. What may be too wide can be scrolled by keyboard."""
    focus = Markup(' tabindex="0"' if "<table" in content or "<math" in content else "")
    return Markup('<div class="prose {}"{}>{}</div>').format(kind, focus, content)


@lru_cache(maxsize=256)
def _breakable(name: str) -> Markup:
    """A name in camelCase or snake_case that may wrap between its words."""
    return Markup("<wbr>").join(_WORD_START.split(name))


def _with_code(hint: str) -> Markup:
    """A hint in which the parts between backticks are set as code."""
    return Markup(_BACKTICKED.sub(r"<code>\1</code>", str(escape(hint))))


_FILTERS: dict[str, Callable[..., str]] = {
    "breakable": _breakable,
    "capped": capped,
    "counted": counted,
    "highlight": highlight,
    "listing": listing,
    "markdown": _markdown,
    "prose": _prose,
    "signed": lambda value: f"{'+' if value > 0 else ''}{points(value)}",
    "unfoldable": unfoldable,
    "points": points,
    "with_code": _with_code,
}
