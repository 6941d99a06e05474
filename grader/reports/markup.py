"""A student's Markdown and HTML, as Jupyter shows them. Nothing in the result runs or loads."""

import base64
import html
import re
import secrets
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from markupsafe import Markup

from grader.reports import formulas

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# From a picture's address in the text to a `data:` address, or None if there is no such picture.
FindPicture = Callable[[str], str | None]

# The parsers take quadratic time on some inputs. Anything longer is shown as it is written.
_MAX_MARKDOWN_CHARACTERS = 20_000
_MAX_HTML_TAGS = 20_000

_CODE_OR_FORMULA = re.compile(
    r"""
      ^[ ]{0,3}(?P<fence>```|~~~) .*? (?:^[ ]{0,3}(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++) (?:(?!\n\n).)+? (?<!`)(?P=ticks)(?!`)
    | \$\$ (?P<block>.+?) \$\$
    | \\\\\[ (?P<bracketed>.+?) \\\\\]
    | (?P<environment> \\begin\{(?P<name>[a-zA-Z]+\*?)\} .*? \\end\{(?P=name)\} )
    | \$ (?P<inline>(?:\\.|(?!\n[ ]*\n)[^$\\`])++) \$
    | \\\\\( (?P<parenthesized>.+?) \\\\\)
    | \\[$`]
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_IMAGE = re.compile(r'<img(?: \w+="[^"]*")*>')


def markdown(source: str, find_picture: FindPicture = lambda _: None) -> Markup:
    """As in Jupyter, formulas are taken out first, so that Markdown leaves their `_` and `*`."""
    if len(source) > _MAX_MARKDOWN_CHARACTERS:
        return _as_written(source)
    found: list[re.Match[str]] = []
    # A word that no text holds, and that Markdown leaves alone.
    word = f"x{secrets.token_hex(8)}x"
    placeholder = re.compile(rf"{word}(\d+)x")

    def take_out(match: re.Match[str]) -> str:
        if match.lastgroup in (None, "fence", "ticks"):
            return match[0]
        found.append(match)
        return f"{word}{len(found) - 1}x"

    def put_back(match: re.Match[str]) -> str:
        if match["literal"]:
            return placeholder.sub(lambda inner: html.escape(found[int(inner[1])][0]), match[0])
        return _formula(found[int(match[2])])

    rendered = _parser().render(_CODE_OR_FORMULA.sub(take_out, source))
    in_code_or_tag = r"(?P<literal><code>[^<]*|<[^<>]*>)"
    return sanitized(
        re.sub(f"{in_code_or_tag}|{placeholder.pattern}", put_back, rendered), find_picture
    )


def sanitized(source: str, find_picture: FindPicture = lambda _: None) -> Markup:
    """Pictures come only from within the submission, and links lead only to the web."""
    import nh3

    if source.count("<") > _MAX_HTML_TAGS:
        return _as_written(source)

    def harmless(_tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else find_picture(unquote(value))
        return None if attribute == "href" and not re.match("https?://", value) else value

    cleaned = nh3.clean(
        source,
        tags=nh3.ALLOWED_TAGS - {"header", "footer", "nav", "aside", "map", "area"} | formulas.TAGS,
        attributes={
            "a": {"href"},
            "img": {"src", "alt", "width"},
            "ol": {"start"},
            **dict.fromkeys(("td", "th"), frozenset({"colspan", "rowspan"})),
            **dict.fromkeys(formulas.TAGS, formulas.ATTRIBUTES),
        },
        # In the page's outline, a student's headings stand below ours.
        set_tag_attribute_values={f"h{level}": {"aria-level": "3"} for level in range(1, 7)},
        url_schemes={"attachment", "data", "http", "https"},
        attribute_filter=harmless,
    )
    return Markup(_IMAGE.sub(_described, cleaned))


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture(media_type: str, encoded: str) -> Markup:
    """`encoded` is base64. Inside an <img>, even an SVG can neither run a script nor load."""
    return Markup('<img alt="A saved figure" src="data:{};base64,{}">').format(media_type, encoded)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _formula(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    math = formulas.typeset(match[kind], is_block=kind not in ("inline", "parenthesized"))
    return math or f"<code>{html.escape(match[0])}</code>"


def _described(image: re.Match[str]) -> str:
    if ' src="' not in image[0]:
        return '<span class="tag">A picture that is not in the submission</span>'
    return image[0] if ' alt="' in image[0] else f'<img alt="A picture"{image[0][4:]}'


def _as_written(source: str) -> Markup:
    return Markup("<pre>{}</pre>").format(source)
