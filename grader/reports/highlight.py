"""Python source as coloured HTML, with or without line numbers.

A report needs five colours. Pygments tells far more apart, and takes longer than all the rest of
a report. No cache helps, since each student's code differs.
"""

import html
import keyword
import re
from collections.abc import Mapping, Sequence

from markupsafe import Markup

# Each group is named for its CSS class. An unclosed string counts too, which keeps the scan linear.
_TOKEN = re.compile(
    rf"""
    (?= [\#'"] | \b\w )  # Rules out most places in one step, which nearly halves the time.
    (?: (?P<comment> \#.* )
    | (?P<string> (?:\b[bfrtuBFRTU]{{1,2}})?
        (?: (?P<triple>'{{3}}|"{{3}}) (?:[^\\'"]++|\\[\s\S]|(?!(?P=triple))['"])*+ (?P=triple)?
          | (?P<quote>['"]) (?:[^\\'"\n]++|\\[\s\S]|(?!(?P=quote))['"])*+ (?P=quote)? ) )
    | \b (?: (?P<keyword> {"|".join(keyword.kwlist)} ) \b
           | (?P<literal> \d (?:[eE][-+]\d|[\w.])*+ )
           | (?P<defined> (?:(?<=\bdef\ )|(?<=\bclass\ )) \w+ ) ) )
    """,
    re.VERBOSE,
)


def highlight(code: str) -> Markup:
    # Quotes need no escape between tags, and &amp; &lt; &gt; hold nothing that looks like a token.
    return Markup(_TOKEN.sub(_coloured, html.escape(code, quote=False)))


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


def _coloured(token: re.Match[str]) -> str:
    text, start = token[0], f'<span class="{token.lastgroup}">'
    if token.lastgroup == "comment" and not text.isascii():
        # Hebrew or Arabic runs from right to left, and the `#` stays in front of it.
        text = re.sub(r"[^#\s].*", r"<bdi>\g<0></bdi>", text)
    # No span goes past the end of a line, so that the result can be cut into lines.
    return start + text.replace("\n", f"</span>\n{start}") + "</span>"
