"""Python source as coloured HTML.

A report needs five colours. Pygments tells far more apart, and takes ten times as long as all
the rest of a report. No cache helps, since each student's code differs.
"""

import html
import keyword
import re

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
    escaped = html.escape(code, quote=False)
    return Markup(_TOKEN.sub(lambda m: f'<span class="{m.lastgroup}">{m[0]}</span>', escaped))
