"""Confines a whole grading, tests included, for when these come from a student's folder too.

The work runs in a fork that may start programs, all of which inherit its restrictions. It can
write only to a temporary folder, and has no network, no terminal and no signals. Linux only.
"""

import contextlib
import ctypes
import glob
import importlib.util
import os
import select
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from grader.sandbox.confining import landlock
from grader.sandbox.confining.limits import die_with_parent
from grader.sandbox.confining.readable import readable_paths
from grader.sandbox.confining.restrictions import load_filter
from grader.sandbox.policy import ARRAY_BYTES, SandboxError
from grader.sandbox.trusted.forking import KILL_REQUESTS
from grader.sandbox.trusted.launcher import FONT_CACHE, find_libraries
from grader.sandbox.trusted.scratch import remove_folder

# `ctypes` finds libseccomp by running ldconfig, which may be a shell script.
_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_KEPT_VARIABLES = ("PYTHON", "LD_LIBRARY_PATH", "LANG", "LC_", "HOME", "OPENBLAS_", "XDG_CACHE")
_CAPABILITIES_VERSION = 0x20080522
# DAC_OVERRIDE and DAC_READ_SEARCH, with which root reads a folder that a student owns.
_KEPT_CAPABILITIES = 0b110


def run_enclosed(
    work: Callable[[], bytes], *, folder: Path, libraries: Iterable[str], private: Iterable[Path]
) -> bytes:
    """What `work` returns, which is not to be trusted. It can read `folder` and the libraries."""
    _make_font_cache()
    place = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
    try:
        (place / "home").mkdir()
        os.mkfifo(place / "kill")
        granted = _grants(place, folder, libraries, private)
        answers, answering = os.pipe()
        if (child := os.fork()) == 0:
            _work_inside(work, place, granted, answering)
        os.close(answering)
        return _supervise(child, answers, os.open(place / "kill", os.O_RDWR))
    finally:
        remove_folder(place)


def _make_font_cache() -> None:
    """Nothing inside can save it, so every check would have to make it anew."""
    if importlib.util.find_spec("matplotlib") and not glob.glob("font*", root_dir=FONT_CACHE):
        command = [sys.executable, "-P", "-c", "import matplotlib.font_manager"]
        settings = {**os.environ, "MPLCONFIGDIR": FONT_CACHE}
        subprocess.run(command, cwd="/", env=settings, capture_output=True, check=False)


def _grants(
    place: Path, folder: Path, libraries: Iterable[str], private: Iterable[Path]
) -> list[landlock.Grant]:
    package = Path(__file__).parents[1]
    python = [sys.executable, f"{sys.prefix}/pyvenv.cfg", *_PROGRAMS]
    installed = readable_paths([*find_libraries(libraries).paths, *python], private)
    home = landlock.READ | landlock.WRITE_FILE | landlock.ARRANGE | landlock.MAKE_LINK
    return [
        *landlock.grants(installed, landlock.READ | landlock.EXECUTE),
        *landlock.grants([str(package), str(folder), FONT_CACHE, "/proc"], landlock.READ),
        # Python finds a module by listing the folder that it is in.
        *landlock.grants(filter(os.path.isdir, [*sys.path, str(package.parent)]), landlock.LIST),
        *landlock.grants([str(place / "home"), os.devnull], home),
        (str(place / "kill"), landlock.WRITE_FILE),
    ]


def _work_inside(
    work: Callable[[], bytes], place: Path, granted: list[landlock.Grant], answering: int
) -> NoReturn:
    try:
        with open(answering, "wb") as answer:
            try:
                _enter(place, granted, answering)
                answer.write(b"+" + work())
            except Exception as error:
                answer.write(traceback.format_exception_only(error)[-1].encode(errors="replace"))
    finally:
        os._exit(0)


def _enter(place: Path, granted: list[landlock.Grant], answering: int) -> None:
    from grader.sandbox.confining.syscalls import compile_filter

    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.closerange(3, answering)
    os.closerange(answering + 1, os.sysconf("SC_OPEN_MAX"))
    os.chdir(home := str(place / "home"))
    kept = {name: text for name, text in os.environ.items() if name.startswith(_KEPT_VARIABLES)}
    os.environ.clear()
    os.environ.update(kept, TMPDIR=home, MPLCONFIGDIR=FONT_CACHE)
    os.environ[KILL_REQUESTS] = str(place / "kill")
    tempfile.tempdir = home
    program = compile_filter(for_grading=True)
    _drop_capabilities()
    die_with_parent()
    landlock.restrict(granted, landlock.known_rights())
    load_filter(program)


def _drop_capabilities() -> None:
    """Some of root's open other processes' entries in /proc, in spite of Landlock."""
    libc = ctypes.CDLL(None, use_errno=True)
    header, held = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, held)
    kept = held[0] & _KEPT_CAPABILITIES
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")


def _supervise(child: int, answers: int, requests: int) -> bytes:
    """Sends the signals of those inside, since Landlock holds signals in only from ABI 6."""
    answer = bytearray()
    try:
        while len(answer) < ARRAY_BYTES:
            ready, _, _ = select.select([answers, requests], [], [])
            if requests in ready:
                pid = int.from_bytes(os.read(requests, 4), signed=True)
                with contextlib.suppress(OSError):
                    if pid > 0 and os.getsid(pid) == child:
                        os.kill(pid, signal.SIGKILL)
            elif chunk := os.read(answers, 2**16):
                answer += chunk
            else:
                break
    finally:
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(answers)
        os.close(requests)
    if not answer.startswith(b"+"):
        raise SandboxError(answer.decode(errors="replace").strip() or "its process ended")
    return bytes(answer[1:])
