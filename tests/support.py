"""What many tests share."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
GRADE = [sys.executable, "-m", "grader"]


def grade(*arguments, cwd=ROOT, env=None):
    """Run the command as a user would."""
    return subprocess.run(
        [*GRADE, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def write_tree(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def unavailable(reason):
    """Skip on a machine that lacks something, except in CI, which must run everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_library(name):
    """Without importing it, which would slow every guest that this process starts later."""
    if importlib.util.find_spec(name) is None:
        unavailable(f"{name} is not installed")
