"""Where statements end, in text that Python's own tokenizer would give up on."""

import re

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
    | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    | "(?:[^"\\\n]++|\\.)*+"?
    | '(?:[^'\\\n]++|\\.)*+'?
    | \\\n
    | [][(){}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
# No bracket can stay open across these.
_KEYWORD_LINE = re.compile(r"(?:def|class|import|return|while|try)\b|from [\w.]+ import|# ?%%")
# Python refuses deeper brackets.
_MAX_DEPTH = 200


def physical_end(text: str, start: int) -> int:
    return text.find("\n", start) + 1 or len(text)


def logical_end(text: str, start: int, limit: int) -> int:
    """Just past the line that begins at `start`, with its continuation lines."""
    depth = 0
    for token in _TOKEN.finditer(text, start, limit):
        first = text[token.start()]
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
        elif first == "\n" and (
            not 0 < depth <= _MAX_DEPTH or _KEYWORD_LINE.match(text, token.end())
        ):
            return token.end()
    return limit
