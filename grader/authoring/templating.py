"""Fills the templates of handouts and of new assignments, none of which is HTML."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.files import TEMPLATES

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


def render(template: str, **values: object) -> bytes:
    return _ENVIRONMENT.get_template(f"{template}.j2").render(values).encode()
