"""What a program printed, as a terminal would have left it."""

import re

from markupsafe import Markup

from grader.text import counted

_COLOUR_OR_MOVE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MAX_CHARACTERS = 4000
_MAX_LINES = 40
# Of what is folded away.
_MAX_FOLDED_CHARACTERS = 200_000


def capped(text: str) -> str:
    """The start and the end of a long output. An error's cause stands at the end."""
    start, middle, end = _split(text)
    return f"{start}\n… {counted(len(middle), 'character')} left out …\n{end}" if middle else text


def unfoldable(text: str) -> Markup:
    """A saved output. Of a long one the start and the end show, and the rest is a click away."""
    lines = _COLOUR_OR_MOVE.sub("", text).split("\n")
    start, middle, end = _split("\n".join(map(_overwritten, lines)).rstrip("\n"))
    if not middle:
        return Markup("<pre>{}</pre>").format(start)
    middle = middle.removeprefix("\n").removesuffix("\n")
    label = counted(middle.count("\n") + 1, "more line")
    if (excess := len(middle) - _MAX_FOLDED_CHARACTERS) > 0:
        middle = f"{middle[:-excess]}\n… {counted(excess, 'character')} left out …"
    folded = "<pre>{}</pre><details><summary>{}</summary><pre>{}</pre></details><pre>{}</pre>"
    return Markup(folded).format(start, label, middle, end)


def _split(text: str) -> tuple[str, str, str]:
    """The start, the middle and the end. A short text is all start."""
    if len(text) <= _MAX_CHARACTERS and text.count("\n") <= _MAX_LINES:
        return text, "", ""
    characters, lines = _MAX_CHARACTERS // 2, _MAX_LINES // 2
    start = "\n".join(text[:characters].split("\n")[:lines])
    end = "\n".join(text[-characters:].split("\n")[-lines:])
    return start, text[len(start) : len(text) - len(end)], end


def _overwritten(line: str) -> str:
    """A progress bar goes back with `\\r` or `\\b`, and writes over itself."""
    if "\r" not in line and "\b" not in line:
        return line
    shown: list[str] = []
    cursor = 0
    for piece in re.split("([\r\b])", line):
        if piece in ("\r", "\b"):
            cursor = 0 if piece == "\r" else max(cursor - 1, 0)
        else:
            shown[cursor : cursor + len(piece)] = piece
            cursor += len(piece)
    return "".join(shown)
