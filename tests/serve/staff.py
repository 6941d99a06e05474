"""A real `grade serve`, and a member of staff who uses its pages as plain forms and links."""

import http.client
import subprocess
from functools import cached_property
from urllib.parse import urlencode, urljoin, urlsplit

from bs4 import BeautifulSoup
from support import GRADE

import grader


class Server:
    def __init__(self, course, *options, port=0, browser=False):
        self.course = course
        self._log = course.folder / "serve.log"
        command = [
            *GRADE,
            "serve",
            "--port",
            str(port),
            *options,
            *["--no-browser"] * (not browser),
        ]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=course.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.link = self.process.stdout.readline().strip()
        assert self.link, self._log.read_text()
        self.port = urlsplit(self.link).port

    def stop(self):
        """When this returns, the files beside the gradebook have every change."""
        self.process.terminate()
        self.process.communicate()
        assert "Traceback" not in self._log.read_text()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def open(self, path=""):
        return fetch(self.link + path)

    def invite(self, name):
        """Returns the new marker's link."""
        return self.open("team").submit("form.inline", name=name).one("#link")["value"]

    def answer(self, student, exercise="why"):
        return self.open("mark/find?" + urlencode({"exercise": exercise, "student": student}))

    def results(self):
        return {s.student: s for s in grader.read_results(self.course.out).submissions}

    def scores(self, exercise="why"):
        results = self.results().items()
        return {name: e.score for name, s in results for e in s.exercises if e.name == exercise}


def fetch(url, data=None, headers=None):
    """GET, or POST of `data`. Follows redirections."""
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    try:
        connection.request(
            "GET" if data is None else "POST",
            parts._replace(scheme="", netloc="", fragment="").geturl(),
            None if data is None else urlencode(data, doseq=True),
            {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})},
        )
        response = connection.getresponse()
        content = response.read()
    finally:
        connection.close()
    if response.status == 303:
        return fetch(urljoin(url, response.headers["Location"]), headers=headers)
    return Page(url, response.status, response.headers, content)


class Page:
    def __init__(self, url, status, headers, content):
        self.url, self.status, self.headers, self.content = url, status, headers, content

    @cached_property
    def soup(self):
        return BeautifulSoup(self.content.decode(), "html.parser")

    def all(self, selector):
        return self.soup.select(selector)

    def one(self, selector):
        assert self.all(selector), f"No {selector} in: {self.text()}"
        return self.all(selector)[0]

    def text(self, selector=""):
        parts = self.all(selector) if selector else [self.soup]
        return " ".join(" ".join(part.get_text() for part in parts).split())

    def follow(self, text):
        link = next(link for link in self.all("a") if link.get_text().startswith(text))
        return fetch(urljoin(self.url, link["href"]))

    def form(self, selector, /, **changes):
        """The address and the fields that a browser would send, with these changes."""
        form, fields = self.one(selector), {}
        for field in form.select("input[name], textarea[name], select[name]"):
            if field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
                chosen = field.select_one("[selected]") or field.select_one("option") or field
                value = chosen.get("value", "on" if field.has_attr("checked") else chosen.text)
                fields.setdefault(field["name"], []).append(value)
        return urljoin(self.url, form["action"]), fields | changes

    def submit(self, selector, /, **changes):
        return fetch(*self.form(selector, **changes))

    def mark(self, **changes):
        return self.submit("#mark", **changes)

    def undo(self):
        return self.submit("form:has(#undo)", change=self.one("#undo")["value"])
