"""A notebook's cells in the percent format of a plain script."""

import ast
import re

_MAGIC = r"(?:%%?[a-z]\w*|![a-z]\w*)(?: .*)?$"


def markdown_lines(text: str) -> list[str]:
    return ["# %% [markdown]", *(f"# {line}" if line else "#" for line in _lines(text))]


def code_lines(text: str) -> list[str]:
    """IPython's commands wait in comments until the script is a notebook again."""
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        text = re.sub(f"(?m)^(?={_MAGIC})", "# ", text)
    return ["# %%", *_lines(text)]


def restore_magics(code: str) -> str:
    return re.sub(f"(?m)^# (?={_MAGIC})", "", code)


def _lines(text: str) -> list[str]:
    return text.rstrip().split("\n")
