"""Python source as coloured HTML."""

from functools import lru_cache

from markupsafe import Markup


@lru_cache(maxsize=1024)
def highlight(code: str) -> Markup:
    import pygments
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return Markup(pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))
