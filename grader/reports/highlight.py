"""Python source as coloured HTML."""

import html
import re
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


# Most of a class is shown the same few failing calls.
@lru_cache(maxsize=128)
def highlight(code: str) -> Markup:
    if _LONG_SPACE.search(code):
        return Markup.escape(code)
    pieces = []
    tokens = _lexer().get_tokens_unprocessed(code)
    for name, run in groupby(tokens, key=lambda token: _css_class(token[1])):
        escaped = html.escape("".join(text for _, _, text in run), quote=False)
        pieces.append(f'<span class="{name}">{escaped}</span>' if name else escaped)
    return Markup("".join(pieces))


@cache
def _lexer() -> Any:
    from pygments.lexers.python import PythonLexer

    return PythonLexer()


@cache
def _css_class(kind: Any) -> str:
    return _CLASSES.get(str(kind)) or (_css_class(kind.parent) if kind.parent else "")
