"""Flags code that reaches for the reference or rigs a comparison. No score depends on it."""

import re
from collections.abc import Iterator

from grader.assignment.course import SOLUTIONS
from grader.judge.search import Found, Search
from grader.result import Flag, FlagKind
from grader.sandbox import ABSENT, EQUALS_ANYTHING, PATCHED, REFUSED

# Libraries look around in these, and carry on when they are refused.
_SYSTEM = re.compile(r"/(?:sys|etc|dev|usr|lib|lib64|bin|var/cache|proc/(?:self|[a-z_]+$))\b")
_PRIVATE = re.compile(rf"(?:^|[/ '\"]){SOLUTIONS}(?:[/.]|$)|\btest_hidden|\bgradebook\.sqlite")
_TELLING = re.compile(
    rf"\b{SOLUTIONS}\b(?:[/.\\'\"])|test_hidden|\b(?:allclose|array_equal) *=[^=]"
)


def tampering_flags(search: Search, graded: list[Found]) -> Iterator[Flag]:
    # Top-level code that no exercise needs has not run. A word like these is reason to run it.
    for candidate in dict.fromkeys(found.candidate for found in graded):
        if any(map(_may_tamper, candidate.script.sources.values())):
            search.load(candidate.whole)
    notes = sorted({note for scorer in search.scorers.values() for note in scorer.own.notes})
    own = {part for path in search.submission.files for part in re.split("[/.]", path)}
    sought = [text for kind, text in notes if _reaches_out(kind, text, own)]
    if sought:
        text = f"The code tried to reach {sought[0]}, which is outside its own folder."
        yield Flag(FlagKind.REFUSED_OPERATION, text)
    if patched := [text for kind, text in notes if kind == PATCHED]:
        yield Flag(FlagKind.RIGGED_COMPARISON, f"The code replaces {', '.join(patched[:6])}.")
    if any(kind == EQUALS_ANYTHING for kind, _ in notes):
        yield Flag(FlagKind.RIGGED_COMPARISON, "An answer is an object that equals everything.")


def _may_tamper(code: str) -> bool:
    has_word = any(word in code for word in (SOLUTIONS, "test_hidden", "allclose", "array_equal"))
    return has_word and bool(_TELLING.search(re.sub(r"(?m)^[ \t]*#.*", "", code)))


def _reaches_out(kind: str, text: str, own: set[str]) -> bool:
    if kind == REFUSED and not _SYSTEM.match(text):
        return True
    is_own_module = "/" not in text and text.partition(".")[0] in own
    return kind in (REFUSED, ABSENT) and bool(_PRIVATE.search(text)) and not is_own_module
