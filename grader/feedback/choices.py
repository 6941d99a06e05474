"""For a wrong choice: the question as the handout puts it, and the option that was chosen."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.feedback.judged import CheckFailedError, Verdict
from grader.result import CheckResult
from grader.source import read_document

_MAX_OPTION_CHARACTERS = 40
# A question's paragraph begins with its variable's name in backticks.
_OPENING = r"[^\n`a-zA-Z]*`\w+`"
_BEFORE_QUESTION = re.compile(rf"\n\n(?={_OPENING})")
# Such as `- (a) text`, `a) text` and `* **b.** text`, with any lines that continue it.
_OPTION = re.compile(r"^(?:[-*+] +)?\**\(?(\w)[.)]\** +(.+(?:\n +\S.*)*)", re.MULTILINE)


def with_choice(check: CheckResult, verdict: Verdict, assignment: Assignment) -> CheckResult:
    """A choice is a short text in a variable, which is all that a check read before its hint."""
    if not (isinstance(verdict.error, CheckFailedError) and verdict.error.hint):
        return check
    if len(verdict.calls) != 1 or (read := verdict.calls[0]).is_called or read.owner:
        return check
    answer = read.reply and read.reply.value
    if not isinstance(answer, str) or len(answer) > _MAX_OPTION_CHARACTERS:
        return check
    option = "".join(answer.split()).casefold()
    question, options = _question(read.name, tuple(assignment.stub.items()))
    chosen = f"({option}) {options[option]}" if option in options else f"`{option}`"
    return replace(check, mistake=option, question=question, chosen=chosen)


@lru_cache(maxsize=128)
def _question(name: str, handout: tuple[tuple[str, bytes], ...]) -> tuple[str, dict[str, str]]:
    """The question's text, and its options unless it shares those of another."""
    for path, content in handout:
        for text in _prose(content, path):
            for part in _BEFORE_QUESTION.split(text):
                if (opening := re.match(_OPENING, part)) and opening[0].endswith(f"`{name}`"):
                    options = {key.casefold(): words for key, words in _OPTION.findall(part)}
                    return _OPTION.split(part)[0].strip(), options
    return "", {}


def _prose(content: bytes, path: str) -> Iterator[str]:
    """Each text cell, and each block of comments."""
    for cell in read_document(content, path).cells:
        if cell.kind == "markdown":
            yield cell.text
        else:
            for block in re.findall(r"(?:^#(?! ?%%).*\n)+", cell.text, re.MULTILINE):
                yield re.sub(r"^# ?", "", block, flags=re.MULTILINE)
