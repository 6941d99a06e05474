"""Starts the web server, on this machine's loopback address only."""

import logging
import os
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from waitress.server import create_server

from grader.errors import GraderError
from grader.gradebook import Gradebook, open_gradebook
from grader.marking import team
from grader.marking.answers import record_answers, recorded_students
from grader.serve.app import create_app
from grader.serve.guard import Guard, Proxy
from grader.serve.publisher import Publisher
from grader.serve.visit import Site

_ADDRESS = "127.0.0.1"
_THREADS = 8
_LARGEST_REQUEST_BYTES = 2**21


def serve(
    out: Path | None, *, port: int, url: str | None, browser: bool, say: Callable[[str], None]
) -> None:
    """Runs until Ctrl-C or SIGTERM. The first line that `say` gets has the instructor's link."""
    proxy = Proxy.at(url) if url else None
    listener = _listen(port)
    with open_gradebook(out, write=True) as book:
        _record_old_answers(book)
        secret = team.add_link(book.store.database)
    with closing(Publisher(book.folder)) as publisher, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        site = Site(book.folder, publisher.wake, proxy and proxy.origin + proxy.prefix)
        guard = Guard(create_app(site), book.folder, proxy)
        # Waitress warns whenever two requests come at once.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            guard,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=_LARGEST_REQUEST_BYTES,
            clear_untrusted_proxy_headers=False,
        )
        local = f"http://{_ADDRESS}:{listener.getsockname()[1]}{guard.prefix}"
        say(f"{local}/{secret}/")
        if site.url:
            say(f"Through the proxy: {site.url}/{secret}/")
        say("This link opens all grades: keep it to yourself. Ctrl-C stops the server.")
        if browser:
            # Other users can read a browser's command line, so it gets a link for one use.
            ticket = secrets.token_hex(16)
            guard.tickets[ticket] = f"{local}/{secret}/"
            threading.Thread(
                target=webbrowser.open, args=[f"{local}/{ticket}"], daemon=True
            ).start()
        server.run()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise GraderError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from error


def _record_old_answers(book: Gradebook) -> None:
    """A gradebook from before marking has results whose answers are in no group yet."""
    database = book.store.database
    recorded = recorded_students(database)
    for attempt in book.store.attempts():
        if attempt.student not in recorded and (result := book.store.result(attempt.student)):
            record_answers(database, result, attempt.work)
