"""Sends submissions to a Dask scheduler, and collects each result once."""

import contextlib
import copy
import queue
import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Self

import distributed

from grader.assignment import Assignment, bundle
from grader.cluster import remote
from grader.errors import GraderError
from grader.result import Outline, Status, SubmissionResult
from grader.run.work import Work, withheld

_QUEUED_PER_THREAD = 4
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_SETTINGS = "seed", "cpu_seconds", "memory_megabytes", "reveal"


class ClusterGraders:
    """Used like `Graders`. It connects when first needed."""

    def __init__(self, assignment: Assignment, address: str) -> None:
        self._assignment = assignment
        self._address = address
        self._run = uuid.uuid4().hex
        self._client: Any = None
        self._job: Any = None
        self._outline: Outline | None = None
        self._refusals: dict[str, str] = {}
        self._threads: dict[str, int] = {}
        self._pending: dict[Any, Work | None] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            # A scheduler that is gone has nothing left to clean up.
            with self._client, contextlib.suppress(Exception):
                self._client.cancel(list(self._pending))
                self._client.run(remote.release, self._run, on_error="ignore")

    def start(self) -> None:
        if self._client:
            return
        try:
            self._client = distributed.Client(  # type: ignore[no-untyped-call]
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise GraderError(f"No Dask scheduler answers at {self._address}: {error}") from error
        assignment = self._assignment
        job = remote.Job(
            run=self._run,
            name=assignment.name,
            files=bundle(assignment),
            settings={name: getattr(assignment, name) for name in _SETTINGS},
            libraries=assignment.libraries,
            versions=remote.versions(assignment.libraries),
        )
        # A task, not scattered data, so that the scheduler can make it again for a lost worker.
        self._job = self._client.submit(copy.copy, job, key=f"job-{self._run}")
        self._await_workers()

    def outline(self) -> Outline:
        if self._outline is None:
            self.start()
            self._submit(None)
            self._outline = self._next_answer()
        assert self._outline
        return self._outline

    def grade(self, works: Iterable[Work]) -> Iterator[SubmissionResult]:
        self.outline()
        for work in works:
            self._submit(work)
            while len(self._pending) >= _QUEUED_PER_THREAD * sum(self._threads.values()):
                yield self._next_answer()
        while self._pending:
            yield self._next_answer()

    def _submit(self, work: Work | None) -> None:
        willing = {"workers": list(self._threads), "allow_other_workers": True}
        future = self._client.submit(
            remote.perform,
            self._job,
            work,
            key=f"grade-{uuid.uuid4().hex}",
            **(willing if self._refusals else {}),
        )
        self._pending[future] = work
        future.add_done_callback(self._finished.put)

    def _next_answer(self) -> Any:
        while True:
            try:
                future = self._finished.get(timeout=_CONNECT_SECONDS)
            except queue.Empty:
                self._await_workers()
                continue
            work = self._pending.pop(future)
            try:
                answer = future.result()
            except distributed.KilledWorker:
                if work is None or self._outline is None:
                    raise GraderError("The cluster's workers die on loading the tests.") from None
                reason = "Several of the cluster's workers died while grading this submission."
                return withheld(work, self._outline, Status.GRADER_ERROR, reason)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}".partition("\n")[0]
                raise GraderError(f"The cluster at {self._address} failed: {cause}") from error
            if not isinstance(answer, remote.Refusal):
                return answer
            self._refusals[answer.worker] = answer.reason
            self._await_workers()
            self._submit(work)

    def _await_workers(self) -> None:
        """Note the workers that have not refused, waiting a while if there is none at all."""
        deadline = time.monotonic() + _WORKER_SECONDS
        try:
            while not (threads := self._client.nthreads()) and time.monotonic() < deadline:
                time.sleep(0.2)
        except Exception as error:
            raise GraderError(f"The scheduler at {self._address} no longer answers.") from error
        self._threads = {worker: threads[worker] for worker in threads.keys() - self._refusals}
        if not threads:
            raise GraderError(f"The scheduler at {self._address} has no workers.")
        if not self._threads:
            worker = next(iter(threads))
            raise GraderError(f"Every worker refuses. {worker}: {self._refusals[worker]}")
