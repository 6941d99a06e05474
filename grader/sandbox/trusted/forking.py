"""The trusted end of a fork server."""

import marshal
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Sequence

from grader.sandbox.policy import SandboxError
from grader.sandbox.trusted.scratch import Scratch

START_SECONDS = 300
# In an enclosure, this variable names the pipe on which its supervisor takes the ids to kill.
KILL_REQUESTS = "GRADER_KILL_REQUESTS"

# The channel to a new process, its id, and what ends it.
Started = tuple[socket.socket, int, Callable[[], None]]


class ForkServer:
    def __init__(self, program: subprocess.Popen[bytes], control: socket.socket) -> None:
        self.program = program
        self.running: set[int] = set()
        self._control = control
        # The killed processes, which the server is yet to reap.
        self._ended: list[int] = []

    def fork(self, scratch: Scratch, memory_bytes: int, watched: Sequence[str]) -> Started:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                message = marshal.dumps((str(scratch.path), memory_bytes, self._ended, [*watched]))
                socket.send_fds(self._control, [message], [theirs.fileno()])
            self._ended = []
            pid = await_start(ours)
        except BaseException:
            ours.close()
            raise
        self.running.add(pid)

        def kill() -> None:
            self.running.discard(pid)
            if self.program.poll() is not None:
                raise SandboxError("the fork server ended")
            _kill(pid)
            self._ended.append(pid)

        return ours, pid, kill

    def close(self) -> None:
        self._control.close()
        end(self.program)


def _kill(pid: int) -> None:
    if requests := os.environ.get(KILL_REQUESTS):
        with open(requests, "wb") as pipe:
            pipe.write(pid.to_bytes(4))
    else:
        os.kill(pid, signal.SIGKILL)


def await_start(connection: socket.socket) -> int:
    connection.settimeout(START_SECONDS)
    greeting = connection.recv(4096)
    if not greeting.isdigit():
        raise SandboxError(greeting.decode(errors="replace").partition("\n")[0])
    return int(greeting)


def end(program: subprocess.Popen[bytes]) -> None:
    if KILL_REQUESTS in os.environ:
        _kill(program.pid)
    else:
        program.kill()
    program.communicate()
