"""The worker's end of one guest: its socket, its limits and its folder."""

import contextlib
import socket
import time
from collections.abc import Callable, Collection
from typing import Any

from grader.sandbox.crossing.caller import Caller
from grader.sandbox.crossing.codec import CodecError, Parts
from grader.sandbox.crossing.endpoint import Reply
from grader.sandbox.crossing.wire import (
    Channel,
    Request,
    Response,
    Wire,
    channel_of,
    framed,
    read_frame,
    set_timeout,
)
from grader.sandbox.trusted.callbacks import call_back, with_readable
from grader.sandbox.trusted.scratch import Scratch, remove_folder
from grader.sandbox.trusted.watch import TICK_SECONDS, Budget, Cause, Stopped, Watch

_MOST_NOTES = 1000


class GuestProcess(Caller):
    """Whoever owns it sets `operate`, which is what using a handle does, and `expects_object`."""

    operate: Callable[..., Any]
    expects_object: Callable[..., Any]

    def __init__(
        self,
        connection: socket.socket,
        *,
        pid: int,
        scratch: Scratch,
        beside: "GuestProcess | None",
        memory_bytes: int,
        kill: Callable[[], None],
        given: Collection[str],
    ) -> None:
        super().__init__(self._exchange_messages)
        set_timeout(connection, TICK_SECONDS)
        self.scratch = scratch
        self.is_alive = True
        # What its replies have noted. Whoever owns the process may put a shared set here.
        self.notes: set[tuple[str, str]] = set()
        # Student code has not run for as long as this stays the same, but for its threads.
        self.exchanges = 0
        # If it runs imported tests: the student's guest, whose folder it shares.
        self._beside = beside
        self._connection = connection
        self._kill = kill
        # The handed-out files, which a test's functions may open for student code.
        self._given = given
        self.pid = pid
        self._watch = Watch(pid, scratch, memory_bytes)
        self._wire = Wire(connection, lambda: self._watch.look(waiting=True))
        # For each request in progress, what holds its callbacks to the limits once one has come.
        self._holds: list[contextlib.ExitStack | None] = []

    def request(
        self,
        operation: str,
        operands: tuple[Any, ...],
        budget: Budget,
        options: dict[str, int] | None = None,
        keywords: dict[str, Any] | None = None,
    ) -> Reply:
        """Raises Stopped, after ending the process, if it breaks a limit or the protocol."""
        self._start(budget)
        encoder, message = self.encode(operation, operands, keywords or {}, options or {})
        reply: Reply = self._talk(self.ask, encoder, message)
        if reply.observed.notes and len(self.notes) < _MOST_NOTES:
            self.notes.update((k, text[:300]) for k, text in reply.observed.notes[:_MOST_NOTES])
        return reply

    def pass_on(self, frame: memoryview, budget: Budget) -> memoryview:
        """Its answer to a frame from the guest beside it. Neither is read here."""
        self._start(budget)
        answer: memoryview = self._talk(self._answer_to, frame)
        return answer

    def _answer_to(self, frame: memoryview) -> memoryview:
        answer = self._exchange_frames([frame])
        # Meanwhile the guest may call the worker's functions, such as a stand-in.
        while channel_of(answer) == Channel.WORKER:
            request, buffer = read_frame(answer)
            if not isinstance(request, Request):
                raise CodecError
            answer = self._exchange_frames(framed(self.answer(request, buffer), Channel.WORKER))
        return answer

    def apply(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        options = {"exact": 1}
        reply = with_readable(
            None, self.request, operation, operands, self._watch.budget, options, keywords
        )
        return self.raise_or_give(reply)

    def use(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        # A callback may use student code in turn, and watching that code takes files.
        return with_readable(None, self.operator(), operation, *operands, **keywords)

    def answer(self, request: Request, buffer: memoryview) -> Parts:
        started = time.thread_time()
        if self._holds[-1] is None:
            self._holds[-1] = hold = contextlib.ExitStack()
            hold.enter_context(self._watch.holding_callbacks())
        try:
            return super().answer(request, buffer)
        finally:
            self._watch.budget.spent_seconds += time.thread_time() - started

    def call_back(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        return call_back(function, args, kwargs, self._given)

    def cpu_seconds(self) -> float:
        """All that it has used so far."""
        return self._watch.total_cpu_seconds()

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self.end_check()
            self._kill()
            self._connection.close()
            if not self._beside:
                remove_folder(self.scratch.path)

    def _start(self, budget: Budget) -> None:
        if not self.is_alive:
            raise Stopped(Cause.ENDED)
        if budget is not self._watch.budget:
            self._watch.start(budget)

    def _talk(self, talk: Callable[..., Any], *args: Any) -> Any:
        """A conversation that breaks off cannot go on, so the guest ends with it."""
        self._holds.append(None)
        try:
            try:
                return talk(*args)
            finally:
                if hold := self._holds.pop():
                    hold.close()
        except BaseException as error:
            self.close()
            if isinstance(error, CodecError | ConnectionError):
                cause = Cause.GARBLED if isinstance(error, CodecError) else Cause.ENDED
                raise Stopped(cause) from None
            raise

    def _exchange_frames(self, frame: Parts) -> memoryview:
        if not self.is_alive:
            raise Stopped(Cause.ENDED)
        self.exchanges += 1
        self._watch.look(waiting=False)
        self._wire.send(frame)
        return self._wire.receive()

    def _exchange_messages(self, parts: Parts) -> tuple[Request | Response, memoryview]:
        frame = self._exchange_frames(framed(parts, Channel.WORKER))
        while channel_of(frame) != Channel.WORKER:
            if self._beside is None:
                raise CodecError
            frame = self._exchange_frames([self._beside.pass_on(frame, self._watch.budget)])
        return read_frame(frame)
