"""Who gets an answer: only a marker's secret link, on our own host name, from our own pages.

The secret is the first part of every path. Unlike a cookie, it is never sent to another port of
this machine, and no other site can make a browser add it to a request.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response

from grader.errors import GraderError
from grader.gradebook import open_gradebook
from grader.marking import team

MARKER, SECRET = "grader.marker", "grader.secret"

# Any port, since an SSH tunnel may use another.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Proxy(NamedTuple):
    """The public address under which a proxy passes requests on to us."""

    host: str
    prefix: str

    @classmethod
    def at(cls, url: str) -> "Proxy":
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme != "https" or not parts.hostname or parts.query or not url.isascii():
            raise GraderError(
                f"--url takes an address like https://example.edu/marking, not {url}. "
                "Grades must not cross a network in the clear."
            )
        return cls(parts.netloc.lower().removesuffix(":443"), parts.path.rstrip("/"))

    @property
    def origin(self) -> str:
        return f"https://{self.host}"


class Guard:
    def __init__(self, app: WSGIApplication, folder: Path, proxy: Proxy | None) -> None:
        self._app = app
        self._folder = folder
        self._proxy = proxy
        self.prefix = proxy.prefix if proxy else ""
        # Secrets that lead once to a link, and the link.
        self.tickets: dict[str, str] = {}

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def start_with_headers(
            status: str, headers: list[tuple[str, str]], error: object = None
        ) -> Callable[[bytes], object]:
            return start(status, [*headers, *_HEADERS.items()])

        return self._responder(environ)(environ, start_with_headers)

    def _responder(self, environ: WSGIEnvironment) -> WSGIApplication:
        if refusal := self._refusal(Request(environ)):
            return Response(refusal, 403)
        # A proxy may or may not take its prefix off.
        path = environ["PATH_INFO"].removeprefix(f"{self.prefix}/").lstrip("/")
        secret, slash, rest = path.partition("/")
        if link := self.tickets.pop(secret, None):
            return Response(status=303, headers={"Location": link})
        try:
            with open_gradebook(self._folder) as book:
                marker = team.marker_with(book.store.database, secret)
        except GraderError:
            return Response("The gradebook cannot be read. `grade report` will say why.", 503)
        if marker is None:
            return Response(
                "This link is incomplete or has been withdrawn. Use the one that `grade serve` "
                "printed, or ask your instructor for a new one.",
                403,
            )
        root = f"{self.prefix}/{secret}"
        if not slash:
            return Response(status=303, headers={"Location": f"{root}/"})
        environ |= {"SCRIPT_NAME": root, "PATH_INFO": f"/{rest}", MARKER: marker, SECRET: secret}
        return self._app

    def _refusal(self, request: Request) -> str | None:
        headers, proxy = request.headers, self._proxy
        host = headers.get("Host", "").lower()
        is_local = _LOOPBACK.fullmatch(host)
        is_forwarded = any(name.startswith(("X-Forwarded-", "Forwarded")) for name, _ in headers)
        if not (is_local or (proxy and host.removesuffix(":443") == proxy.host)):
            return "This server does not go by that name. Behind a proxy, start it with --url."
        if is_forwarded and not proxy:
            return "Behind a proxy, start this server with --url."
        if proxy and (is_forwarded or not is_local) and headers.get("X-Forwarded-Proto") != "https":
            return "Use HTTPS. The proxy must say so with `X-Forwarded-Proto: https`."
        origins = (None, proxy and proxy.origin, f"http://{host}" if is_local else None)
        is_from_us = headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
        # A marker may well click their link in a mail or a chat.
        is_opened = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        if headers.get("Origin") not in origins or not (is_from_us or is_opened):
            return "Requests from other sites are refused."
        return None
