"""The manual's pages, and a shell in which to follow them."""

import os
import subprocess
import sysconfig

from markdown_it import MarkdownIt
from support import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
ACTIVATED = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def tokens(path):
    return MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))


def blocks(page):
    """Each block's language and text. One that names no language counts as shell commands."""
    found = [token for token in tokens(PAGES[page]) if token.type in ("fence", "code_block")]
    return [(token.info or "sh", token.content) for token in found]


def shell(script, folder):
    """Run commands that must all succeed, and return what they printed."""
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=ACTIVATED,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
