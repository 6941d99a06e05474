"""Python source as coloured HTML, with or without line numbers."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from markupsafe import Markup

# The CSS class for each kind of token that has a colour. A kind includes those below it.
_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "literal",
    "Token.Name.Function": "defined",
    "Token.Name.Class": "defined",
}
# Pygments takes quadratic time on a long stretch of white space. Such code stays uncoloured.
_LONG_SPACE = re.compile(r"\s{400}")
_LINE = re.compile(".+")
# A line, with the further ones that a string in triple quotes or a backslash joins to it.
_STRETCH = re.compile(r"""(?:"{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)|\\\n|.)+\n?|\n""")


def highlight(code: str) -> Markup:
    return Markup("".join(map(_coloured, _STRETCH.findall(code))))


# Most lines stand in many students' reports, and to colour one takes longer than all else about it.
@lru_cache(maxsize=4096)
def _coloured(code: str) -> str:
    if _LONG_SPACE.search(code):
        return html.escape(code, quote=False)
    pieces = []
    tokens = _lexer().get_tokens_unprocessed(code)
    for name, run in groupby(tokens, key=lambda token: _css_class(token[1])):
        escaped = html.escape("".join(text for _, _, text in run), quote=False)
        if name == "comment" and not escaped.isascii():
            # Hebrew or Arabic runs from right to left, and the `#` stays in front of it.
            escaped = re.sub(r"[^#\s].*", r"<bdi>\g<0></bdi>", escaped)
        # No span goes past the end of a line, so that the result can be cut into lines.
        pieces.append(
            _LINE.sub(rf'<span class="{name}">\g<0></span>', escaped) if name else escaped
        )
    return "".join(pieces)


def listing(
    code: str,
    *,
    first: int = 1,
    marked: int | None = None,
    comments: Mapping[int, Sequence[str]] = {},
    anchor: str = "",
) -> Markup:
    """Numbered lines. `comments` are by line number, and a line's id is `anchor-number`."""
    lines = str(highlight(code.removesuffix("\n")))
    rows = []
    for number, line in enumerate(lines.split("\n"), first):
        tag = "mark" if number == marked else "span"
        name = f' id="{html.escape(anchor)}-{number}"' if anchor else ""
        rows.append(f'<{tag} class="line" data-line="{number}"{name}>{line}\n</{tag}>')
        for comment in comments.get(number, ()):
            rows.append(f'<span class="line-comment text">{html.escape(comment)}</span>')
    return Markup(f'<pre class="code listing">{"".join(rows)}</pre>')


@cache
def _lexer() -> Any:
    from pygments.lexers.python import PythonLexer

    return PythonLexer()


@cache
def _css_class(kind: Any) -> str:
    return _CLASSES.get(str(kind)) or (_css_class(kind.parent) if kind.parent else "")
