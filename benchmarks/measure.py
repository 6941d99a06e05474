"""Times whole commands, and samples the memory of all their processes."""

import contextlib
import itertools
import math
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass

import psutil

GRADE = [sys.executable, "-m", "grader"]
# Python keeps its compiled modules on a user's machine, so it does here.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


@dataclass
class Measured:
    seconds: float = 0
    # Proportional set size, so that pages which forks share count once.
    megabytes: float = 0
    main_megabytes: float = 0


def measure(*commands, cwd=None, env=None):
    """Run the commands side by side. Status 1 is a result: some check or submission failed."""
    measured, done = Measured(), threading.Event()
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        options = {"cwd": cwd, "env": ENVIRONMENT | (env or {}), "stdout": log, "stderr": log}
        programs = [psutil.Popen(list(map(str, command)), **options) for command in commands]
        sampler = threading.Thread(target=_sample, args=(programs, measured, done))
        sampler.start()
        statuses = [os.waitstatus_to_exitcode(os.waitpid(p.pid, 0)[1]) for p in programs]
        measured.seconds = time.perf_counter() - started
        done.set()
        sampler.join()
        log.seek(0)
        said = log.read().decode(errors="replace")
        # Python itself ends with 1 too.
        has_crashed = 1 in statuses and "Traceback (most recent call last)" in said
        if has_crashed or not set(statuses) <= {0, 1}:
            raise subprocess.SubprocessError(said[-3000:])
    return measured


def _sample(programs, measured, done):
    for count in itertools.count(1):
        if done.wait(0.2):
            return
        with contextlib.suppress(psutil.Error):
            for program in programs:
                main = program.memory_info().rss / 2**20
                measured.main_megabytes = max(measured.main_megabytes, main)
            # Ever more rarely, since each look takes a core from the programs for 20 ms.
            if math.isqrt(count) ** 2 == count:
                measured.megabytes = max(measured.megabytes, sum(_megabytes(programs)))


def _megabytes(programs):
    for program in programs:
        for process in program, *program.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                yield process.memory_full_info().pss / 2**20


@contextlib.contextmanager
def busy_cores():
    command = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(command, start_new_session=True) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def machine():
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
