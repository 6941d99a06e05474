"""Starts workers, hands them submissions, and replaces any that dies."""

import contextlib
import itertools
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.result import Outline, Status, SubmissionResult
from grader.run.work import Survey, Work, withheld
from grader.sandbox import Confinement

# One at work and one waiting, so that no worker idles while the caller writes a report.
_QUEUED_PER_WORKER = 2
_GRACE_SECONDS = 5
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def usable_cores() -> int:
    return len(_core_numbers()) or os.cpu_count() or 1


def _core_numbers() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class _Worker:
    def __init__(self, events: "queue.SimpleQueue[tuple[_Worker, Any]]", core: int | None) -> None:
        self.core = core
        self.held: deque[Work] = deque()
        self._folder = tempfile.mkdtemp(prefix="grader-")
        # An unprivileged guest must be able to reach its own folder below this one.
        os.chmod(self._folder, 0o711)
        self._program = subprocess.Popen(
            [sys.executable, "-P", "-m", "grader.run.worker", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A fixed hash seed, so that a test that walks a set draws the same data everywhere.
            env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
            | {"TMPDIR": self._folder, "MPLBACKEND": "Agg"},
            # Ctrl-C goes to the pool alone, which then ends its workers in good order.
            start_new_session=True,
        )
        if core is not None:
            # It takes turns with its guests, and waking a process on another core is slow.
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._program.pid, [core])
        self._listener = threading.Thread(target=self._listen, args=(events,), daemon=True)
        self._listener.start()

    def _listen(self, events: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        assert self._program.stdout
        with self._program.stdout, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                events.put((self, pickle.load(self._program.stdout)))
        events.put((self, None))

    def send(self, request: Any) -> None:
        assert self._program.stdin
        # If it has died, the listener says so.
        with contextlib.suppress(OSError):
            pickle.dump(request, self._program.stdin)
            self._program.stdin.flush()

    def dismiss(self) -> None:
        assert self._program.stdin
        with contextlib.suppress(OSError):
            self._program.stdin.close()

    def end(self) -> None:
        self.dismiss()
        self._listener.join(_GRACE_SECONDS)
        self._program.kill()
        self._program.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


class Graders:
    """Worker processes for one assignment. They start when first needed."""

    def __init__(
        self,
        assignment: Assignment,
        *,
        jobs: int | None = None,
        confinement: Confinement = Confinement.LANDLOCK,
        private: Iterable[Path] = (),
    ) -> None:
        course = [assignment.course, assignment.folder.parent] if assignment.course else []
        secrets = [*private, *course, assignment.folder, Path(tempfile.gettempdir())]
        self._settings = assignment, confinement, [path.resolve() for path in secrets]
        self._jobs = jobs or usable_cores()
        self._events: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
        self._workers: list[_Worker] = []
        self._proven: tuple[Outline, bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.dismiss()
        while self._workers:
            self._workers.pop().end()

    def start(self) -> None:
        """Start the workers without waiting for them. The first grades the reference."""
        if not self._workers:
            cores = _core_numbers()
            # With cores to spare, only the system knows which of them are free.
            for core in cores if len(cores) == self._jobs else [None] * self._jobs:
                self._start_worker(core)
            self._workers[0].send(("prove", None))

    def outline(self) -> Outline:
        """Raises GraderError if a test is broken or this machine cannot confine code."""
        if self._proven is None:
            self.start()
            _, answer = self._events.get()
            if not isinstance(answer, tuple):
                raise answer or GraderError("A worker process ended while loading the tests.")
            self._proven = answer
            for worker in self._workers[1:]:
                worker.send(("adopt", answer[1]))
        return self._proven[0]

    def survey(self) -> Survey:
        """For an imported assignment whose reference may fail tests. Use it alone."""
        self._start_worker(None).send(("survey", None))
        _, answer = self._events.get()
        if not isinstance(answer, Survey):
            raise answer or GraderError("A worker process ended while running the solution.")
        return answer

    def grade(self, works: Iterable[Work]) -> Iterator[SubmissionResult]:
        """The results in the order in which they are finished."""
        outline = self.outline()
        waiting = iter(works)
        again: deque[Work] = deque()
        suspects: list[Work] = []
        while True:
            while len((worker := min(self._workers, key=_load)).held) < _QUEUED_PER_WORKER:
                work = again.popleft() if again else next(waiting, None)
                if work is None:
                    break
                worker.held.append(work)
                worker.send(("grade", work))
            if not any(map(_load, self._workers)):
                return
            worker, answer = self._events.get()
            if isinstance(answer, SubmissionResult):
                worker.held.popleft()
                yield answer
            elif answer is not None:
                raise answer
            else:
                self._replace(worker)
                # Something else may have killed it, so its submission gets a second try.
                for work in itertools.islice(worker.held, 1):
                    if any(work is suspect for suspect in suspects):
                        reason = "The worker process ended twice while grading this submission."
                        yield withheld(worker.held.popleft(), outline, Status.GRADER_ERROR, reason)
                        break
                    suspects.append(work)
                again += worker.held

    def _start_worker(self, core: int | None) -> _Worker:
        self._workers.append(_Worker(self._events, core))
        self._workers[-1].send(self._settings)
        return self._workers[-1]

    def _replace(self, worker: _Worker) -> None:
        assert self._proven
        self._workers.remove(worker)
        worker.end()
        self._start_worker(worker.core).send(("adopt", self._proven[1]))


def _load(worker: _Worker) -> int:
    return len(worker.held)
