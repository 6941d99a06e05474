"""Where statements end, in text that Python's own tokenizer would give up on."""

import re
from itertools import pairwise

from grader.source.reading import magics

NO_CODE = re.compile(r"[ \t\f]*+(?:#|\n|\Z)")
RETURN = re.compile(r"^[ \t]*+return\b", re.MULTILINE)
_CONTINUES = re.compile(r"[ \t]|(?:else|elif|except|finally)\b")
_FRESH_START = re.compile(
    r"^(?:(?:async +)?def |class |import |from [\w.]+ import |@\w|\w+ *=(?!=))", re.MULTILINE
)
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


def _logical_end(text: str, start: int, limit: int) -> int:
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


def statement_lines(text: str, start: int, limit: int) -> tuple[list[str], list[int]]:
    """The logical lines of one top-level statement, as Python, and where each ends."""
    lines: list[str] = []
    ends: list[int] = []
    decorating = True
    while start < limit:
        has_code = not NO_CODE.match(text, start)
        if has_code and not decorating and not _CONTINUES.match(text, start):
            break
        if has_code:
            decorating = text[start] == "@"
        magic = magics.MAGIC_LINE.match(text, start)
        end = magic.end() if magic else _logical_end(text, start, limit)
        lines.append(magics.plain_line(magic) if magic else text[start:end])
        ends.append(start := end)
    while len(lines) > 1 and NO_CODE.match(lines[-1]):
        del lines[-1], ends[-1]
    return lines, ends


def next_start(text: str, start: int, end: int) -> int:
    while text.startswith("@", start):
        start = physical_end(text, start)
    found = _FRESH_START.search(text, physical_end(text, start), end)
    return found.start() if found else end


def lines_before_stray_indent(lines: list[str]) -> int:
    """How many lines form a whole statement that wrongly indented ones merely follow."""
    code = [
        (number, len(line) - len(line.lstrip()))
        for number, line in enumerate(lines)
        if not NO_CODE.match(line)
    ]
    if len(code) < 2:
        return 0
    if not re.match(r"(?:def|class|async|if|for|while|with|try|match)\b|@", lines[0]):
        return 1
    for (previous, _), (number, indent) in pairwise(code):
        if 0 < indent < code[1][1] and RETURN.match(lines[previous]):
            return number
    return 0
