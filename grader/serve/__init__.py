"""`grade serve`: the class page and marking by hand, in the browser."""

from grader.serve.server import serve

__all__ = ["serve"]
