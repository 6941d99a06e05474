"""A student's notebook as sanitized HTML. Slow to import."""

import base64
import warnings
from collections.abc import Mapping
from functools import cache
from typing import Any

import nbformat
import nh3
from markupsafe import Markup
from nbconvert import TemplateExporter
from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer, MarkdownWithMath

from grader.reports.pages import FILTERS, FOLDER

# Both parsers take quadratic time on some inputs. Anything longer is shown as it is written.
_MAX_MARKDOWN_CHARACTERS = 20_000
_MAX_HTML_TAGS = 10_000


def render_notebook(text: str) -> Markup:
    """Raises whatever nbformat and nbconvert raise for a broken notebook."""
    with warnings.catch_warnings(action="ignore"):
        # Not nbformat.reads, which logs complaints about notebooks that display well.
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            # Metadata can tell nbconvert to leave a cell out, and the instructor must see them all.
            cell.metadata = {}
        html, _ = _exporter().from_notebook_node(notebook)
    return Markup(html)


@cache
def _exporter() -> TemplateExporter:
    exporter = TemplateExporter(  # type: ignore[no-untyped-call]
        raw_template=(FOLDER / "notebook.html").read_text(encoding="utf-8"),
        default_preprocessors=[],
        filters={**FILTERS, "sanitized": _sanitized, "markdown": _markdown, "base64": _base64},
    )
    exporter.environment.autoescape = True
    return exporter


def _markdown(source: str, attachments: Mapping[str, Any]) -> Markup:
    if len(source) > _MAX_MARKDOWN_CHARACTERS:
        return _as_written(source)
    renderer = IPythonRenderer(
        escape=False, attachments=dict(attachments), exclude_anchor_links=True
    )
    try:
        return _sanitized(MarkdownWithMath(renderer=renderer).render(source))
    except InvalidNotebook:
        # An image's attachment is gone, as happens when a cell's text is copied.
        return _as_written(source)


def _sanitized(html: str) -> Markup:
    if html.count("<") > _MAX_HTML_TAGS:
        return _as_written(html)
    return Markup(
        nh3.clean(
            html,
            attributes={
                "a": {"href"},
                "img": {"src", "alt", "width"},
                "ol": {"start"},
                **{cell: {"colspan", "rowspan"} for cell in ("td", "th")},
            },
            url_schemes={"data", "http", "https"},
            attribute_filter=_harmless,
        )
    )


def _harmless(_tag: str, attribute: str, value: str) -> str | None:
    """Images only from within the file, and links only to the web."""
    starts = {"src": ("data:image/",), "href": ("http://", "https://")}
    return value if value.startswith(starts.get(attribute, "")) else None


def _as_written(source: str) -> Markup:
    return Markup("<pre>{}</pre>").format(source)


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()
