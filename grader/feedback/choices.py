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
    """The text from the paragraph that begins with the name to the options that follow."""
    opening = re.compile(rf"(?:\A|\n\n)([^\n`a-zA-Z]*`{re.escape(name)}`.*)", re.DOTALL)
    for path, content in handout:
        for text in _prose(content, path):
            if (found := opening.search(text)) and (first := _OPTION.search(rest := found[1])):
                # A later question's options have the same letters.
                options = {key.casefold(): words for key, words in _OPTION.findall(rest)[::-1]}
                return rest[: first.start()].strip(), options
    return "", {}


def _prose(content: bytes, path: str) -> Iterator[str]:
    """Each text cell, and each block of comments."""
    for cell in read_document(content, path).cells:
        if cell.kind == "markdown":
            yield cell.text
        else:
            for block in re.findall(r"(?:^#(?! ?%%).*\n)+", cell.text, re.MULTILINE):
                yield re.sub(r"^# ?", "", block, flags=re.MULTILINE)
